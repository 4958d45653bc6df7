"""Pull request reviews and their threads, with the refusals that GitHub is known for."""

import re

from tests.support.github.routes import PULL, REPO, checked_body
from tests.support.github.server import Refusal, route


def _hunks(fake, number, path):
    patch = next((file["patch"] for file in fake.files[number] if file["filename"] == path), "")
    hunks = []
    for row in patch.split("\n"):
        if header := re.match(r"@@ \S+ \+(\d+)", row):
            hunks.append(range(int(header[1]), int(header[1])))
        elif row[:1] in ("+", " "):
            hunks[-1] = range(hunks[-1].start, hunks[-1].stop + 1)
    return hunks


@route("POST", PULL + "/reviews")
def create_review(fake, request, pull_number):
    fake.pull(pull_number)
    comments = request.body.get("comments", [])
    for comment in comments:
        first, last = comment.get("start_line", comment["line"]), comment["line"]
        in_one_hunk = any(first in hunk and last in hunk for hunk in _hunks(fake, pull_number, comment["path"]))
        if not in_one_hunk or comment.get("start_line") == last or len(comment["body"]) > 65_536:
            raise Refusal(422, "Unprocessable Entity: Line could not be resolved")
    review = fake.add_review(pull_number, checked_body(request), author=fake.login, sha=request.body["commit_id"])
    for comment in comments:
        fake.add_review_comment(pull_number, author=fake.login, **comment)
    return review


@route("PATCH", REPO + "/pulls/comments/{comment_id}")
def edit_review_comment(fake, request, comment_id):
    [comment] = [each for entries in fake.review_comments.values() for each in entries if each["id"] == comment_id]
    comment["body"] = checked_body(request)
    return comment
