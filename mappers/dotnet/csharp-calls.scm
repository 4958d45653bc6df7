(method_declaration name: (_) @opaque parameters: (parameter_list . (parameter (modifier) @modifier)) (#eq? @modifier "this"))
(_ name: (_) @name parameters: (parameter_list) @parameters)
(parameter_list "params" @rest)
((parameter) @rest (#match? @rest "\\bparams\\b"))
(parameter name: (_) @key "=") @optional
(parameter (attribute_list) name: (_) @key) @optional
(parameter name: (_) @key) @required

(invocation_expression
  function: [(identifier) @name (member_access_expression expression: _ @qualifier name: (identifier) @name)]
  arguments: (_) @arguments)
(object_creation_expression type: (identifier) @name arguments: (_) @arguments)
(constructor_initializer ["base" "this"] @name (argument_list) @arguments)
(argument name: (_) @key) @keyword
(base_list (_) @base)
(invocation_expression function: [(generic_name (identifier) @name) (member_access_expression expression: _ @qualifier name: (generic_name (identifier) @name))] arguments: (_) @arguments)
(conditional_access_expression
  condition: (_) @qualifier
  (invocation_expression function: (member_binding_expression name: (identifier) @name) arguments: (_) @arguments))
(object_creation_expression type: (_) @qualifier (initializer_expression (assignment_expression left: (identifier) @name)))

[(parameter type: (_)? @type name: (_) @variable) (property_declaration type: (_) @type name: (_) @variable)
 (declaration_expression type: (_) @type name: (_) @variable) (declaration_pattern type: (_) @type name: (_) @variable)]
(variable_declaration type: (_) @type (variable_declarator name: (_) @variable))
(variable_declarator name: (_) @variable "=" . (_) @value)
(foreach_statement type: (_) @type left: (identifier) @variable right: (_) @items)
(implicit_parameter) @variable
(method_declaration returns: (_) @returns name: (_) @function)
(method_declaration name: (_) @function parameters: (parameter_list . (parameter (modifier) @modifier type: (_) @extends))
  (#eq? @modifier "this"))
