"""Comments that are written once and found again by a hidden marker on their first line."""

import re
from collections.abc import Callable

from clawsweep.forge.github.client import GitHub, GitHubError, Json

MAX_BODY = 65_536
_NAME = r"[\w.:/-]+"
_MARKER = re.compile(rf"<!-- clawsweep:({_NAME})(?: as-of=(\S+))? -->")


def marker(name: str, as_of: str = "") -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError(f"not a marker name: {name!r}")
    return f"<!-- clawsweep:{name}{f' as-of={as_of}' if as_of else ''} -->"


def marker_name(comment: Json) -> str | None:
    """Only a marker that opens the body counts, so one in quoted text is nothing."""
    found = _MARKER.match(comment.get("body") or "")
    return found[1] if found else None


def marker_time(comment: Json) -> str:
    found = _MARKER.match(comment.get("body") or "")
    return (found[2] or "") if found else ""


def author_of(entry: Json) -> str:
    """A deleted account has no user."""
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
    """`as_of` is the UTC time that the content describes, in ISO form: a slow job never replaces newer content."""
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
