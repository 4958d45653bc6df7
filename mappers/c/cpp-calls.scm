(function_declarator declarator: (qualified_identifier name: (identifier) @name) parameters: (_) @parameters)
(parameter_list ["..." (variadic_parameter_declaration)] @rest)
(optional_parameter_declaration) @optional

(call_expression
  function: [
    (field_expression argument: (_) @qualifier field: (_) @name)
    (qualified_identifier scope: (_) @qualifier name: (identifier) @name)]
  arguments: (_) @arguments)
(parameter_pack_expansion) @spread
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(for_range_loop type: (_) @type declarator: (_) @declarator right: (_) @items)
(optional_parameter_declaration type: (_) @type declarator: (_) @declarator)
(alias_declaration type: (_) @base)
