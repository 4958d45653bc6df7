(_ name: (_) @name parameters: (method_parameters) @parameters)
[(method name: (_) @name !parameters) (singleton_method name: (_) @name !parameters)] @parameters
[(splat_parameter) (forward_parameter)] @rest
(hash_splat_parameter) @keyword_rest
(optional_parameter) @optional
(keyword_parameter name: (_) @key value: (_)) @optional_keyword
(keyword_parameter name: (_) @key) @required_keyword
(method_parameters [(identifier) (destructured_parameter)] @required)

((_ receiver: (constant) @name method: (_) @method arguments: (_) @arguments) (#eq? @method "new"))
(_ receiver: (_) @qualifier method: (_) @name arguments: (_) @arguments)
(_ !receiver method: (_) @name arguments: (_) @arguments)
(_ receiver: (_) @qualifier method: (_) @name !arguments) @bare
(_ !receiver method: (_) @name !arguments) @bare
[(body_statement (identifier) @name) (argument_list (identifier) @name) (_ receiver: (identifier) @name)] @bare
(argument_list (pair key: (hash_key_symbol) @key) @keyword)
[(splat_argument) (hash_splat_argument) (forward_argument) (pair)] @spread
(block_argument) @ignored
; A block may be run with another `self`.
[(do_block) (block)] @foreign
(superclass (_) @base)
((_ method: (_) @method arguments: (argument_list (_) @base)) (#any-of? @method "include" "extend" "prepend"))

(assignment left: [(identifier) (constant)] @variable right: (_) @value)
[(assignment left: (instance_variable) @field right: (_) @value) (operator_assignment left: (instance_variable) @field right: (_) @value)]
[(method_parameters (identifier) @variable) (block_parameters (identifier) @variable) (lambda_parameters (identifier) @variable)
 (optional_parameter name: (_) @variable) (keyword_parameter name: (_) @variable) (splat_parameter name: (_) @variable)
 (hash_splat_parameter name: (_) @variable) (block_parameter name: (_) @variable) (left_assignment_list (identifier) @variable)
 (operator_assignment left: (identifier) @variable) (exception_variable (identifier) @variable)]
