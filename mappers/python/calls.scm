(function_definition name: (_) @name parameters: (_) @parameters)
((decorated_definition (decorator) @decorator definition: (function_definition name: (_) @opaque))
  (#not-match? @decorator "^@(\\w+\\.)?(staticmethod|classmethod|abstractmethod|override|overload|final)\\s*$"))
((module (function_definition name: (_) @opaque parameters: (parameters "(" . (comment)* . (_) @first)))
  (#match? @first "^(self|cls|mcs)\\b"))
(parameters [(list_splat_pattern) (typed_parameter (list_splat_pattern))] @rest)
(parameters [(dictionary_splat_pattern) (typed_parameter (dictionary_splat_pattern))] @keyword_rest)
(keyword_separator) @keywords_follow
(positional_separator) @positions_end
((parameters [(identifier) @key (typed_parameter . (identifier) @key)] @receiver) (#eq? @key "self"))
((parameters "(" . (comment)* . [(identifier) @key (typed_parameter . (identifier) @key)] @ignored) (#any-of? @key "cls" "mcs"))
(parameters [(identifier) @key (typed_parameter . (identifier) @key)] @required)
[(default_parameter name: (_) @key) (typed_default_parameter name: (_) @key)] @optional

(call function: (identifier) @name arguments: (argument_list) @arguments)
(call function: (attribute object: (_) @qualifier attribute: (_) @name) arguments: (argument_list) @arguments)
(attribute object: (_) @qualifier attribute: (_) @name)
(call function: (identifier) @name)
(argument_list (identifier) @name)
(keyword_argument value: (identifier) @name)
(decorator (identifier) @name)
(keyword_argument name: (_) @key) @keyword
[(list_splat) (dictionary_splat)] @spread
(class_definition superclasses: (argument_list [(identifier) (attribute) (call)] @base))
(class_definition superclasses: (argument_list (subscript value: (_) @base)))

(typed_parameter . (identifier) @variable type: (_) @type)
(typed_default_parameter name: (_) @variable type: (_) @type)
(default_parameter name: (_) @variable)
[(parameters (identifier) @variable) (lambda_parameters (identifier) @variable)]
[(list_splat_pattern (identifier) @variable) (dictionary_splat_pattern (identifier) @variable)]
(assignment left: (identifier) @variable type: (_)? @type right: (_)? @value)
((assignment left: (attribute object: (identifier) @self attribute: (_) @field) type: (_)? @type right: (_)? @value)
  (#eq? @self "self"))
(named_expression name: (_) @variable value: (_) @value)
[(for_statement left: (identifier) @variable right: (_) @items) (for_in_clause left: (identifier) @variable right: (_) @items)]
(with_item value: (as_pattern . (_) @entered alias: (_) @variable))
[(pattern_list (identifier) @variable) (tuple_pattern (identifier) @variable) (as_pattern_target) @variable]
(function_definition name: (_) @function return_type: (_) @returns)
(return_statement (_) @returned)
(block . (string) @prose)
