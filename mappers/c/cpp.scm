(class_specifier name: (_) @name body: (_)) @type
; An export macro between `class` and the name makes the class parse as a function.
(function_definition type: [(class_specifier) (struct_specifier)] declarator: (identifier) @name) @type
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
(namespace_definition name: (_) @name) @block
(using_declaration) @import
(lambda_expression) @closure
(template_declaration "template" @preface parameters: (_) @preface)
; A macro that opens a body, as test frameworks have them.
(function_definition !type declarator: (_ declarator: (identifier) @name parameters: (_) @label)
  (#match? @name "^[A-Z][A-Z0-9_]{3,}$")) @block
