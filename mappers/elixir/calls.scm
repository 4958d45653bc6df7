((call target: (identifier) @definer
  (arguments . [
    (call target: (identifier) @name (arguments) @parameters)
    (binary_operator left: (call target: (identifier) @name (arguments) @parameters) operator: "when")]))
  (#any-of? @definer "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate"))
((call target: (identifier) @definer (arguments . (identifier) @name @parameters)) (#any-of? @definer "def" "defp"))
(arguments (binary_operator operator: "\\\\") @optional)
(arguments (_) @required)

; In a quote, this is how code names the module that holds the quote.
((binary_operator
  operator: "|>"
  right: (call
    target: (dot left: (call target: (identifier) @macro (arguments . (identifier) @qualifier .)) right: (identifier) @name)
    (arguments) @arguments) @piped)
  (#eq? @macro "unquote") (#eq? @qualifier "__MODULE__"))
((call
  target: (dot left: (call target: (identifier) @macro (arguments . (identifier) @qualifier .)) right: (identifier) @name)
  (arguments) @arguments)
  (#eq? @macro "unquote") (#eq? @qualifier "__MODULE__"))
(binary_operator
  operator: "|>"
  right: (call target: [(identifier) @name (dot left: (_) @qualifier right: (identifier) @name)] (arguments) @arguments) @piped)
(call target: [(identifier) @name (dot left: (_) @qualifier right: (identifier) @name)] (do_block))
(call target: [(identifier) @name (dot left: (_) @qualifier right: (identifier) @name)] (arguments) @arguments)
((call target: (identifier) @macro (do_block) @foreign) (#eq? @macro "quote"))
((unary_operator operator: "@" operand: (call target: (identifier) @attribute) @foreign) (#any-of? @attribute "spec" "type" "callback"))
((call target: (identifier) @macro (arguments . (alias) @base)) (#eq? @macro "use"))
((unary_operator operator: "@" operand: (call target: (identifier) @attribute (arguments . (alias) @contract)))
  (#eq? @attribute "behaviour"))
(binary_operator operator: "|>" right: (identifier) @name)
(unary_operator operator: "&" operand: (binary_operator left: [(identifier) @name (call target: (dot left: (_) @qualifier right: (identifier) @name))] operator: "/"))

; A word without brackets is a variable, unless it is an attribute.
([(arguments (identifier) @label) (pair value: (identifier) @label) (tuple (identifier) @label) (list (identifier) @label)
  (binary_operator (identifier) @label) (do_block (identifier) @label) (body (identifier) @label) (dot left: (identifier) @label)])
