((_
  target: (identifier) @callee
  (arguments . [
    (identifier) @name
    (_ target: (identifier) @name)
    (_ left: [(identifier) @name (_ target: (identifier) @name)] operator: "when")]
    (keywords)? @body)
  (do_block)? @body) @function
  (#any-of? @callee "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate"))
((_ target: (identifier) @callee (arguments . (alias) @name)) @type (#any-of? @callee "defmodule" "defprotocol"))
((_ target: (identifier) @callee (arguments . (alias) @name)) @block (#eq? @callee "defimpl"))
((_ target: (identifier) @name (arguments . (string) @label) (do_block)) @block)
((_ operator: "@" operand: (_ target: (identifier) @callee
  (arguments (_ left: [(identifier) @name (_ target: (identifier) @name)])))) @type
  (#any-of? @callee "type" "typep" "opaque"))
((_ operator: "@" operand: (_ target: (identifier) @callee
  (arguments (_ left: (_ target: (identifier) @name))))) @function
  (#any-of? @callee "callback" "macrocallback"))
((_ operator: "@" operand: (_ target: (identifier) @callee)) @preface
  (#any-of? @callee "doc" "spec" "impl" "typedoc" "tag" "deprecated"))
((_ operator: "@" operand: (_ target: (identifier) @name)) @value
  (#not-match? @name "^(.*doc|spec|impl|.*tag|deprecated|typep?|opaque|.*callback|behaviour|derive|compile)$"))
((_ target: (identifier) @callee) @import (#any-of? @callee "alias" "import" "require" "use"))
((_ target: (identifier) @callee (do_block)) @template (#eq? @callee "quote"))
(comment) @preface
