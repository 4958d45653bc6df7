(_ name: (_) @name parameters: (parameters) @parameters)
[(self_parameter) (parameter pattern: (self))] @receiver
(variadic_parameter) @rest
(parameters (attribute_item) @rest)
(parameter) @required

(call_expression
  function: [
    (identifier) @name
    (scoped_identifier path: (_) @qualifier name: (_) @name)
    (field_expression value: (_) @qualifier field: (_) @name)]
  arguments: (_) @arguments)
(arguments (attribute_item) @spread)
(token_tree (identifier) @name . (token_tree . "("))
(arguments [(identifier) @name (scoped_identifier path: (_) @qualifier name: (_) @name)])
(trait_item bounds: (trait_bounds (_) @base))
(impl_item trait: (_) @base)
(type_item type: (_) @base)

(parameter pattern: (identifier) @variable type: (_) @type)
(let_declaration pattern: (identifier) @variable type: (_)? @type value: (_)? @value)
(field_declaration name: (_) @variable type: (_) @type)
[(const_item name: (_) @variable type: (_) @type) (static_item name: (_) @variable type: (_) @type)]
(for_expression pattern: (identifier) @variable value: (_) @items)
([(closure_parameters (identifier) @variable) (tuple_pattern (identifier) @variable) (ref_pattern (identifier) @variable)
  (tuple_struct_pattern "(" (identifier) @variable) (mut_pattern (identifier) @variable) (match_pattern . (identifier) @variable)
  (reference_pattern (identifier) @variable) (field_pattern pattern: (identifier) @variable) (shorthand_field_identifier) @variable]
  (#match? @variable "^[a-z_]"))
(_ name: (_) @function return_type: (_) @returns)
(struct_expression name: (_) @qualifier body: (_ (field_initializer field: (_) @name)))
(attribute_item) @label
