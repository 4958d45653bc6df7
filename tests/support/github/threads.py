"""The part of GitHub's GraphQL API that knows of review threads."""

import re

from tests.support.github.server import Refusal


def review_threads(fake, request):
    """Lists, resolves and reopens review threads, one on each page. `fake.resolved` holds their first comments' ids."""
    if request.headers.get("authorization") != f"Bearer {fake.token}":
        raise Refusal(401, "Bad credentials")
    query, variables = request.body["query"], request.body["variables"]
    if mutation := re.search(r"\b(un)?resolveReviewThread\(input: \{threadId: \$id\}\)", query):
        if not fake.may_resolve:
            return {
                "data": None,
                "errors": [{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}],
            }
        (fake.resolved.discard if mutation[1] else fake.resolved.add)(int(variables["id"].removeprefix("PRRT_")))
        return {"data": {mutation[0].partition("(")[0]: {"thread": {"id": variables["id"]}}}}
    assert f"{variables['owner']}/{variables['name']}" == fake.repo
    comments, start = fake.review_comments[variables["number"]], int(variables["after"] or 0)
    nodes = [
        {"id": f"PRRT_{each['id']}", "isResolved": each["id"] in fake.resolved}
        | {"comments": {"nodes": [{"id": each["node_id"]}]}}
        for each in comments[start : start + 1]
    ]
    page = {"nodes": nodes, "pageInfo": {"hasNextPage": start + 1 < len(comments), "endCursor": str(start + 1)}}
    return {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}
