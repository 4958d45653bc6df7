(function_declaration (simple_identifier) @name (function_body)? @body) @function
(secondary_constructor "constructor" @name "{"? @body) @function
(anonymous_initializer "init" @name "{" @body) @function
(class_declaration (type_identifier) @name [(class_body) (enum_class_body)]? @body) @type
(object_declaration (type_identifier) @name (class_body)? @body) @type
(type_alias (type_identifier) @name) @type
(property_declaration (variable_declaration (simple_identifier) @name)) @value
(class_parameter (binding_pattern_kind) (simple_identifier) @name) @value
(enum_entry (simple_identifier) @name) @value
(call_expression
  (call_expression . (simple_identifier) @name (call_suffix (value_arguments . (value_argument . (string_literal) @label))))
  (call_suffix (annotated_lambda))) @block
(import_header (identifier) @last [(import_alias) (wildcard_import)]? @last) @import
[(lambda_literal) (getter) (setter)] @closure
[(line_comment) (multiline_comment)] @preface
