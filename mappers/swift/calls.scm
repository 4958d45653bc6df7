(function_declaration name: (simple_identifier) @name) @parameters
(protocol_function_declaration name: (simple_identifier) @name) @parameters
(parameter "...") @rest
((_ (parameter . (simple_identifier) @label) @optional . "=") (#eq? @label "_"))
(_ (parameter . (simple_identifier) @key) @optional_keyword . "=")
((parameter . (simple_identifier) @label) @required (#eq? @label "_"))
(parameter . (simple_identifier) @key) @required_keyword

(call_expression
  . [(simple_identifier) @name (navigation_expression target: (_) @qualifier (navigation_suffix (simple_identifier) @name))]
  (call_suffix (lambda_literal)))
(call_expression
  . [(simple_identifier) @name (navigation_expression target: (_) @qualifier (navigation_suffix (simple_identifier) @name))]
  (call_suffix (value_arguments) @arguments))
(value_argument name: (_) @key) @keyword
(inheritance_specifier) @base

(parameter (simple_identifier) @variable . ":" . (_) @type)
(_ name: (pattern (simple_identifier) @variable) (type_annotation)? @type value: (_)? @value)
(protocol_property_declaration (pattern (simple_identifier) @variable) (type_annotation) @type)
(for_statement item: (pattern (simple_identifier) @variable) collection: (_) @items)
(_ bound_identifier: (_) @variable . "=" . (_) @value)
[(lambda_parameter (simple_identifier) @variable) (pattern bound_identifier: (_) @variable)]
(_ name: (simple_identifier) @function "->" . (_) @returns)
