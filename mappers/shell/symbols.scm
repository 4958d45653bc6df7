(function_definition name: (word) @name) @function
(program (variable_assignment name: (variable_name) @name) @value)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @value)
((command name: (command_name) @_command) @import (#any-of? @_command "source" "."))
((comment) @preface (#not-match? @preface "^#!"))
