(function_declarator declarator: (_) @name parameters: (_) @parameters)
((parameter_declaration) @ignored (#eq? @ignored "void"))
(parameter_declaration) @required

(call_expression function: (identifier) @name arguments: (_) @arguments)
; A macro can stand for several arguments.
((argument_list [(identifier) (call_expression)] @spread) (#match? @spread "^[A-Z][A-Z0-9_]*(ARGS?|PARAMS?|_CC)\\b"))
(argument_list (identifier) @name)

[(declaration type: (_) @type declarator: (_) @declarator) (parameter_declaration type: (_) @type declarator: (_) @declarator)
 (field_declaration type: (_) @type declarator: (_) @declarator) (function_definition type: (_) @type declarator: (_) @declarator)]
(init_declarator declarator: (identifier) @variable value: (_) @value)
(type_definition type: [(type_identifier) @base (struct_specifier name: (_) @base) (union_specifier name: (_) @base)])
[(enumerator name: (_) @unscoped) (type_definition type: (_ name: (_) @unscoped))]
