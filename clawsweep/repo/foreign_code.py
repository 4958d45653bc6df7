"""Recognises code that the project's authors did not write: vendored packages and generated files.

A name or a word is not enough, since a wrong guess hides hand-written code from the review.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from posixpath import splitext

from clawsweep.repo.paths import folder_of

_PACKAGE_FOLDER = re.compile(
    r"(?<![^/])(?:(?P<certain>node_modules|bower_components|site-packages|\.venv)|vendor|third[_-]party|Pods)/"
)
# The package managers of these manifests fill the folder beside them with folders of such files.
_MANIFESTS: dict[str, dict[str, tuple[str, ...]]] = {
    "vendor/": {
        "go.mod": (".go",),
        "composer.json": (".php",),
        "Gemfile": (".rb", ".gem", ".js"),
        "Cargo.toml": (".rs",),
    },
    "Pods/": {"Podfile": (".h", ".m", ".swift")},
}
_PACKAGE_LISTS = ("modules.txt", "vendor.txt", "autoload.php", "Manifest.lock")
_LICENCE = re.compile(r"/(?:LICEN[CS]E|COPYING)(?:-\w+)?(?:\.(?:md|txt|rst))?\Z", re.IGNORECASE)
_HOST = re.compile(r"[\w.-]+\.(?:com|org|in|io|net|dev)/")

_OPENING_COMMENTS = re.compile(
    r"(?:\s+|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|<\?(?:php|xml[^>]*>)|(?://|#|--|;|'(?!'))[^\n]*)*+", re.DOTALL
)
_LEAD = r"^[^\w\n\"`]*+(?:(?:warning|note|notice|important|caution|do not (?:edit|modify)(?: this file)?)\W++)*"
_GENERATED = r"(?:auto[- ]?|automatically |machine[- ])?generated"
_TAG = re.compile(
    rf"{_LEAD}(?:(?<=@)generated\b|(?<=<)auto-generated|this file is [\w ]{{0,20}}@generated)", re.I | re.M
)
_SAYS_GENERATED = re.compile(
    rf"{_LEAD}(?:(?:this (?:file|code) (?:is|was|has been)|this is an?) {_GENERATED}"
    rf"|(?:code |file )?{_GENERATED}(?: (?:code|file))?"
    r"(?: (?:by|from|with|using|via|on|automatically)\b| ?[-.,:;!]|$))",
    re.IGNORECASE | re.MULTILINE,
)
_FORBIDS_EDITS = re.compile(
    r"(?:(?:not|n't|never) (?:be |manually |make direct )?|instead of )(?:edit|modif|change)"
    r"|will be (?:lost|overwritten)",
    re.IGNORECASE,
)


def has_generated_header(text: str) -> bool:
    """Return whether the comments that open a file say that this file is generated and must not be edited."""
    opening = _OPENING_COMMENTS.match(text, 0, 2000)
    header = opening[0] if opening else ""
    if "generated" not in header.lower():
        return False
    return bool(_TAG.search(header) or (_SAYS_GENERATED.search(header) and _FORBIDS_EDITS.search(header)))


class VendorFolders:
    """Finds the folders of one snapshot that hold other people's packages."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths
        self._outermost = cache(self._find_outermost)

    def holding(self, path: str) -> str | None:
        """Return the outermost such folder above the path, with a closing slash."""
        return self._outermost(path[: path.rfind("/") + 1])

    def _find_outermost(self, path: str) -> str | None:
        for match in _PACKAGE_FOLDER.finditer(path):
            if match["certain"] or self._holds_packages(path[: match.start()], match[0], path[match.end() :]):
                return path[: match.end()]
        return None

    def exists(self, folder: str) -> bool:
        """Return whether the snapshot has any file in a folder that `holding` gave."""
        return folder in self._folders

    def _holds_packages(self, parent: str, name: str, rest: str) -> bool:
        if any(parent + name + each in self._paths for each in _PACKAGE_LISTS) or _HOST.match(rest):
            return True
        for manifest, suffixes in _MANIFESTS.get(name, {}).items():
            if parent + manifest in self._paths and not self._folders.get(parent + name, set()).isdisjoint(suffixes):
                return True
        return any(parent + name + below in self._licensed for below in _folders_above(rest))

    @cached_property
    def _licensed(self) -> set[str]:
        return {f"{folder_of(path)}/" for path in self._paths if _LICENCE.search(path)}

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        """Each folder that may hold packages, with the suffixes of the files in its subfolders."""
        folders: dict[str, set[str]] = {}
        for path in self._paths:
            for match in _PACKAGE_FOLDER.finditer(path):
                suffixes = folders.setdefault(path[: match.end()], set())
                suffixes.update([splitext(path)[1]] if "/" in path[match.end() :] else [])
        return folders


def _folders_above(path: str) -> Iterator[str]:
    yield ""
    yield from (path[: slash.end()] for slash in re.finditer("/", path))
