"""A cache of GitHub's answers, with their ETags. GitHub does not count a request that it answers with 304."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from clawsweep.secrets import mask
from clawsweep.state.cache import Cache


class Page(NamedTuple):
    content: Any
    following: str | None  # the next page's address
    etag: str | None


class KnownPages:
    def __init__(self) -> None:
        self._cache = Cache("github")

    def get(self, url: str) -> Page | None:
        return Page(*row) if (row := self._cache.get(f"page {url}")) else None

    def put(self, url: str, page: Page) -> None:
        if page.etag and not _holds_credential(page.content):
            self._cache.put(f"page {url}", page)


def _holds_credential(content: Any) -> bool:
    """Whether any string in the answer holds a credential. JSON's escapes would hide one in the raw text."""
    text = "\n".join(set(_assignments("", content)))
    return mask(text) != text


def _assignments(key: str, value: Any) -> Iterator[str]:
    """Yields each string in the value. One under a key such as `temp_clone_token` comes with that key."""
    if isinstance(value, dict):
        for name, entry in value.items():
            yield from _assignments(name, entry)
    elif isinstance(value, list):
        for entry in value:
            yield from _assignments(key, entry)
    elif isinstance(value, str):
        yield f'{key}="{value}"' if key.endswith("token") else value
