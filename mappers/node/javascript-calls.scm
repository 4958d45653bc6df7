(class_heritage (_) @base)
(formal_parameters (identifier) @variable)
(field_definition property: (_) @variable value: (_) @value)
