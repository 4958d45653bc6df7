(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(public_field_definition name: (_) @name value: (_)? @content) @value
(interface_body (property_signature name: (_) @name) @value)
(type_alias_declaration value: (object_type (property_signature name: (_) @name) @value))
(enum_body name: (_) @name @value)
(enum_assignment name: (_) @name) @value
(internal_module name: (_) @name) @block
(module name: (_) @name) @block
