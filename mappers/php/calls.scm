(_ name: (_) @name parameters: (formal_parameters) @parameters)
(variadic_parameter) @rest
(formal_parameters (_ name: (variable_name (name) @key) default_value: (_)) @optional)
(formal_parameters (_ name: (variable_name (name) @key)) @required)

(function_call_expression function: (name) @name arguments: (_) @arguments)
(member_call_expression object: (_) @qualifier name: (name) @name arguments: (_) @arguments)
(scoped_call_expression scope: (_) @qualifier name: (name) @name arguments: (_) @arguments)
(object_creation_expression (name) @name (arguments) @arguments)
(argument name: (_) @key) @keyword
[(argument (variadic_unpacking)) (variadic_placeholder)] @spread
(anonymous_class) @foreign
(base_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)
(nullsafe_member_call_expression object: (_) @qualifier name: (name) @name arguments: (_) @arguments)
(class_interface_clause (_) @base)
(anonymous_class) @anonymous

[(simple_parameter type: (_)? @type name: (_) @variable) (property_promotion_parameter type: (_)? @type name: (_) @variable)]
(property_promotion_parameter type: (_)? @type name: (variable_name (name) @field))
(property_declaration type: (_) @type (property_element name: (variable_name (name) @field)))
(assignment_expression left: (variable_name) @variable right: (_) @value)
((assignment_expression left: (member_access_expression object: (_) @self name: (name) @field) right: (_) @value)
  (#eq? @self "$this"))
(foreach_statement . (_) @items [(variable_name) @variable (pair (variable_name) @variable .)])
[(list_literal (variable_name) @variable) (variadic_parameter name: (_) @variable)]
(catch_clause type: (_) @type name: (_) @variable)
(_ name: (_) @function return_type: (_) @returns)
(return_statement (_) @returned)
