(variable_declarator
  name: (identifier) @router
  value: [(call_expression) (new_expression)] @_made
  (#match? @_made "^(new )?(require\\(.(express|fastify).\\)|express|[Ff]astify|\\w*Hono|Router)(\\.Router)?[(<]")) @_whole
(variable_declarator
  name: (identifier) @client
  value: (call_expression function: (_) @_maker)
  (#match? @_maker "^(axios|ky|got|supertest|request)\\b"))

; A call's span starts where its chain starts, which tells what a chained call belongs to.
(call_expression
  function: (member_expression
    object: [(identifier) @receiver (member_expression property: (_) @field) (new_expression) (call_expression)]
    property: (property_identifier) @method)
  arguments: (arguments) @arguments
  (#any-of? @method "get" "post" "put" "patch" "delete" "head" "options" "all" "on" "use" "route" "register" "basePath")) @_call
