"""Comments that are written once and found again by a hidden marker on their first line."""

from collections.abc import Callable

from clawsweep.forge.github.client import GitHub, GitHubError, Json
from clawsweep.forge.markers import marker, marker_name, marker_time

MAX_BODY = 65_536


def author_of(entry: Json) -> str:
    """Returns the author's login, which is `ghost` for a deleted account."""
    return str((entry.get("user") or {}).get("login", "ghost"))


def is_from_app(entry: Json) -> bool:
    return (entry.get("user") or {}).get("type") == "Bot"


def is_own(github: GitHub, entry: Json) -> bool:
    return author_of(entry).lower() == github.login.lower()


def find_comment(github: GitHub, number: int, name: str) -> Json | None:
    comments = github.pages(f"issues/{number}/comments")
    return next((each for each in comments if marker_name(each) == name and is_own(github, each)), None)


def post_or_edit(
    github: GitHub, number: int, name: str, body: str, as_of: str = "", *, recheck: Callable[[], None] | None = None
) -> Json:
    """Posts the comment with this marker name, or edits the one that is there.

    `as_of` is the UTC time that the content describes, in ISO form, so that a slow job never replaces newer content.
    """
    text = f"{marker(name, as_of)}\n{body.strip()}"[:MAX_BODY]
    comment = find_comment(github, number, name)
    if comment is None:
        return _create(github, number, name, text, recheck)
    if comment["body"] == text or (as_of and marker_time(comment) > as_of):
        return comment
    edited: Json = github.patch(f"issues/comments/{comment['id']}", {"body": text}, recheck=recheck)
    return edited


def _create(github: GitHub, number: int, name: str, text: str, recheck: Callable[[], None] | None) -> Json:
    path = f"issues/{number}/comments"
    comment: Json = github.post(
        path, {"body": text}, already=lambda: find_comment(github, number, name), recheck=recheck
    )
    if not is_own(github, comment):
        # Left there, it would not be recognised, and every later run would add another.
        github.delete(f"issues/comments/{comment['id']}")
        message = f"the token writes as {author_of(comment)}, not as {github.login}"
        raise GitHubError(message, hint=f"Set CLAWSWEEPER_BOT_LOGIN to {author_of(comment)}.")
    return comment
