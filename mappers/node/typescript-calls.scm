(_ name: (_) @name parameters: (formal_parameters) @parameters)
(_ name: (_) @name !type value: (_ parameters: (formal_parameters) @parameters))
(required_parameter pattern: (this)) @ignored
(required_parameter pattern: (rest_pattern)) @rest
[(optional_parameter) (required_parameter value: (_))] @optional
((required_parameter type: (_) @type) @optional (#match? @type "\\bvoid\\s*(\\||$)") (#not-match? @type "=>"))
(required_parameter) @required
(extends_clause value: (_) @base)
(extends_type_clause type: (_) @base)
(implements_clause (_) @base)
(type_alias_declaration value: [(type_identifier) @base (generic_type) @base (intersection_type (_) @base)])

[(required_parameter pattern: (identifier) @variable type: (_)? @type) (optional_parameter pattern: (identifier) @variable type: (_)? @type)]
; The first parameter of an array's callback is an element.
((call_expression
  function: (member_expression object: (_) @items property: (_) @method)
  arguments: (arguments . (arrow_function parameters: (_ . (required_parameter pattern: (identifier) @variable)))))
  (#match? @method "^(map|flatMap|forEach|filter|find|findIndex|findLast|some|every)$"))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_) @type)
(variable_declarator name: (identifier) @variable type: (_) @type)
(public_field_definition name: (_) @variable type: (_)? @type value: (_)? @value)
(property_signature name: (_) @variable type: (_) @type)
(type_parameter name: (_) @variable)
(_ name: (_) @function return_type: (_) @returns)
(variable_declarator name: (_) @function value: (arrow_function return_type: (_) @returns))
