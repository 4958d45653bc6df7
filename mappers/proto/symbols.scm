(message (message_name) @name (message_body) @body) @type
(enum (enum_name) @name (enum_body) @body) @type
(service (service_name) @name) @type
(rpc (rpc_name) @name) @function
(field (identifier) @name) @value
(map_field (identifier) @name) @value
(oneof_field (identifier) @name) @value
(enum_field (identifier) @name) @value
(import) @import
(comment) @preface
