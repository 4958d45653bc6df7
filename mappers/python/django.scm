([(assignment left: (identifier) @list right: [(list) (tuple) (binary_operator) (call) (attribute)])
  (augmented_assignment left: (identifier) @list)] @_whole)

(call
  function: (identifier) @function
  arguments: (argument_list) @arguments
  (#any-of? @function "path" "re_path" "url" "include"))

; The routers of Django REST framework.
(call
  function: (attribute object: (identifier) @router attribute: (identifier) @_method)
  arguments: (argument_list) @arguments
  (#eq? @_method "register")
  (#match? @router "[Rr]outer"))
((attribute object: (identifier)) @urls (#match? @urls "[Rr]outer[A-Za-z0-9_]*[.]urls$"))
