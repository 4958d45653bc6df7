; A resource is shown whole, as a function is.
(config_file (body
  (block (identifier) . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name)
    . (block_start) @body) @function))
(config_file (body
  (block (identifier) @owner . (string_lit (template_literal) @name) . (block_start) @body
    (#any-of? @owner "module" "variable" "output")) @function))
(config_file (body (block (identifier) @owner (body (attribute . (identifier) @name) @value) (#eq? @owner "locals"))))
(config_file (body (block . (identifier) @name (#not-match? @name "^(locals|resource|data|ephemeral|module|variable|output)$")) @block))
(comment) @preface
