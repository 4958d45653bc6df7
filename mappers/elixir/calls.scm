((_ target: (identifier) @definer
  (arguments . [
    (_ target: (identifier) @name (arguments) @parameters)
    (_ left: (_ target: (identifier) @name (arguments) @parameters) operator: "when")]))
  (#any-of? @definer "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate"))
((_ target: (identifier) @definer (arguments . (identifier) @name @parameters)) (#any-of? @definer "def" "defp"))
(arguments (_ operator: "\\\\") @optional)
(arguments (_) @required)

; In a quote, `unquote(__MODULE__)` names the module that holds the quote.
((_
  operator: "|>"
  right: (_
    target: (_ left: (_ target: (identifier) @macro (arguments . (identifier) @qualifier .)) right: (identifier) @name)
    (arguments) @arguments) @piped)
  (#eq? @macro "unquote") (#eq? @qualifier "__MODULE__"))
((_
  target: (_ left: (_ target: (identifier) @macro (arguments . (identifier) @qualifier .)) right: (identifier) @name)
  (arguments) @arguments)
  (#eq? @macro "unquote") (#eq? @qualifier "__MODULE__"))
(_
  operator: "|>"
  right: (_ target: [(identifier) @name (_ left: (_) @qualifier right: (identifier) @name)] (arguments) @arguments) @piped)
(_ target: [(identifier) @name (_ left: (_) @qualifier right: (identifier) @name)] (do_block))
(_ target: [(identifier) @name (_ left: (_) @qualifier right: (identifier) @name)] (arguments) @arguments)
((_ target: (identifier) @macro (do_block) @foreign) (#eq? @macro "quote"))
((_ operator: "@" operand: (_ target: (identifier) @attribute) @foreign) (#any-of? @attribute "spec" "type" "callback"))
((_ target: (identifier) @macro (arguments . (alias) @base)) (#eq? @macro "use"))
((_ operator: "@" operand: (_ target: (identifier) @attribute (arguments . (alias) @contract))) (#eq? @attribute "behaviour"))
(_ operator: "|>" right: (identifier) @name)
(_ operator: "&" operand: (_ left: [(identifier) @name (_ target: (_ left: (_) @qualifier right: (identifier) @name))] operator: "/"))

; A word without brackets is a variable, unless it is an attribute.
(arguments (identifier) @label)
(tuple (identifier) @label)
(list (identifier) @label)
(do_block (identifier) @label)
(body (identifier) @label)
(_ value: (identifier) @label)
(_ left: (identifier) @label)
(binary_operator right: (identifier) @label)
