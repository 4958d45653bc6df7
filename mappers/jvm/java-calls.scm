(_ name: (_) @name parameters: (formal_parameters) @parameters)
(spread_parameter) @rest
(formal_parameter) @required

(method_invocation object: (_) @qualifier name: (_) @name arguments: (_) @arguments)
(method_invocation !object name: (_) @name arguments: (_) @arguments)
(object_creation_expression type: [(type_identifier) @name (generic_type (type_identifier) @name)] arguments: (_) @arguments)
(explicit_constructor_invocation constructor: (_) @name arguments: (_) @arguments)
(object_creation_expression (class_body) @foreign)
(superclass (_) @base)
(type_list (_) @base)
(method_reference . (_) @qualifier (identifier) @name .)

[(formal_parameter type: (_) @type name: (_) @variable) (enhanced_for_statement type: (_) @type name: (_) @variable)
 (resource type: (_) @type name: (_) @variable) (instanceof_expression right: (_) @type name: (_) @variable)]
(_ type: (_) @type declarator: (variable_declarator name: (_) @variable value: (_)? @value))
[(catch_formal_parameter name: (_) @variable) (lambda_expression parameters: (identifier) @variable)
 (inferred_parameters (identifier) @variable) (spread_parameter (variable_declarator name: (_) @variable))]
(method_declaration type: (_) @returns name: (_) @function)
(object_creation_expression (class_body) @anonymous)
(element_value_pair key: (_) @label)
