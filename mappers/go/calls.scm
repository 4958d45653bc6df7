(_ name: (_) @name parameters: (parameter_list) @parameters)
(variadic_parameter_declaration) @rest
(parameter_declaration (identifier) @key) @required
(parameter_declaration !name) @required

(call_expression function: (identifier) @name arguments: (_) @arguments)
(call_expression function: (selector_expression operand: (_) @qualifier field: (_) @name) arguments: (_) @arguments)
(selector_expression operand: (_) @qualifier field: (_) @name)
(argument_list (identifier) @name)
(keyed_element (_) (literal_element (identifier) @name))
(variadic_argument) @spread
; A lone call may return several values.
(argument_list (call_expression) @tuple)
(field_declaration !name type: (_) @base)
(interface_type (type_elem) @base)
(type_alias type: (_) @base)

[(parameter_declaration (identifier) @variable type: (_) @type) (var_spec (identifier) @variable type: (_) @type)]
(field_declaration (field_identifier) @variable type: (_) @type)
(field_declaration !name type: [(type_identifier) @field @type (qualified_type name: (_) @field) @type])
(var_spec . (identifier) @variable value: (expression_list . (_) @value))
(short_var_declaration left: (expression_list . (identifier) @variable) right: (expression_list . (_) @value))
(short_var_declaration left: (expression_list . (identifier) @variable)
  right: (expression_list . [(type_assertion_expression type: (_) @type)
                             (composite_literal type: [(slice_type) (map_type)] @type)
                             (call_expression arguments: (argument_list . [(slice_type) (map_type)] @type))]))
(range_clause left: (expression_list (_) . (identifier) @variable) right: (_) @items)
[(var_spec (identifier) @variable) (const_spec (identifier) @variable) (variadic_parameter_declaration name: (_) @variable)]
[(short_var_declaration left: (_ (identifier) @variable)) (range_clause left: (_ (identifier) @variable))
 (receive_statement left: (_ (identifier) @variable)) (type_switch_statement alias: (_ (identifier) @variable))]
(_ name: (_) @function result: (_) @returns)
(composite_literal type: [(type_identifier) (qualified_type)] @qualifier
  body: (literal_value (keyed_element . (literal_element (identifier) @name))))
[(keyed_element . (literal_element (identifier) @label)) (package_clause (_) @label)]
