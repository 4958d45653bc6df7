(function_declaration receiver: (_) (simple_identifier) @opaque)
(function_declaration (simple_identifier) @name (function_value_parameters) @parameters)
((function_value_parameters (parameter_modifiers) @modifiers . (parameter . (_) @key) @rest) (#match? @modifiers "vararg"))
(function_value_parameters (parameter . (_) @key) @optional . "=")
(parameter . (_) @key) @required

(call_expression
  (call_expression . [(simple_identifier) @name (navigation_expression . (_) @qualifier (navigation_suffix (_) @name))])
  (call_suffix . (annotated_lambda)))
(call_expression
  . [(simple_identifier) @name (navigation_expression . (_) @qualifier (navigation_suffix (_) @name))]
  (call_suffix (annotated_lambda)))
(call_expression
  . [(simple_identifier) @name (navigation_expression . (_) @qualifier (navigation_suffix (_) @name))]
  (call_suffix (value_arguments) @arguments))
(value_argument (simple_identifier) @key . "=") @keyword
(value_argument (spread_expression)) @spread
; A lambda or an extension can have any receiver.
[(lambda_literal) (object_literal) (function_declaration receiver: (_))] @foreign
(delegation_specifier) @base
(object_literal) @anonymous

[(parameter . (simple_identifier) @variable . (_) @type) (class_parameter (simple_identifier) @variable . (_) @type)]
(variable_declaration (simple_identifier) @variable (_)? @type)
(property_declaration (variable_declaration (simple_identifier) @variable) "=" . (_) @value)
(function_declaration (simple_identifier) @function (function_value_parameters) . [(user_type) (nullable_type)] @returns)
(function_declaration receiver: (_) @extends (simple_identifier) @function)
(function_body "=" . (_) @returned)
