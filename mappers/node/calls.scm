(call_expression function: [(identifier) (super)] @name arguments: (arguments) @arguments)
(new_expression constructor: (identifier) @name arguments: (arguments) @arguments)
(call_expression
  function: (member_expression object: (_) @qualifier property: (_) @name)
  arguments: (arguments) @arguments)
(arguments (identifier) @name)
(spread_element) @spread

(variable_declarator name: (identifier) @variable value: (_)? @value)
(assignment_expression left: (member_expression object: (this) property: (_) @field) right: (_) @value)
(for_in_statement left: (identifier) @variable right: (_) @items)
; The first parameter of an array's callback is an element.
((call_expression
  function: (member_expression object: (_) @items property: (_) @method)
  arguments: (arguments . (arrow_function parameter: (_) @variable)))
  (#match? @method "^(map|flatMap|forEach|filter|find|findIndex|findLast|some|every)$"))
[(arrow_function parameter: (_) @variable) (catch_clause parameter: (identifier) @variable)]
[(array_pattern (identifier) @variable) (rest_pattern (identifier) @variable) (pair_pattern value: (identifier) @variable)]
[(shorthand_property_identifier_pattern) @variable (assignment_pattern left: (identifier) @variable)]
(return_statement (_) @returned)
(object [(method_definition name: (_) @member) (pair key: (_) @member)])
[(function_expression) @anonymous (object (method_definition) @anonymous)]
