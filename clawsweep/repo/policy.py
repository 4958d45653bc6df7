"""Decides which files may be shown to a model, and gives the reason for each one that may not."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.file_kinds import is_other_code, may_hold_rows
from clawsweep.repo.file_kinds import is_secret_file as is_secret_file
from clawsweep.repo.foreign_code import VendorFolders, has_generated_header
from clawsweep.repo.paths import name_of
from clawsweep.repo.patterns import Matcher, configured_patterns, git_patterns
from clawsweep.repo.snapshots import MAX_FILE_BYTES, Snapshot, WorkTree, is_binary, is_too_large
from clawsweep.text import decode, split_lines


class Skip(StrEnum):
    """The reason that a file is not reviewed."""

    BINARY = "binary"
    GENERATED = "generated"
    VENDORED = "vendored"
    LOCK_FILE = "lock file"
    SECRET = "secret"
    EXCLUDED = "excluded"
    IGNORED = "deleted and now ignored"
    STATE = "review state"
    NOT_A_FILE = "link or submodule"
    UNTRACKED = "untracked and not source; `git add` it to have it reviewed"
    TOO_LARGE = f"over the limit of {MAX_FILE_BYTES // 1_000_000} MB a file"


_LOCK_NAME = re.compile(
    r".*\.lock(b|file|\.json|\.yaml|\.hcl)?|(package|pnpm|conda)-lock\.(json|ya?ml)"
    r"|npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved"
)
_GENERATED_NAME = re.compile(
    r"(\.min\.(js|mjs|css)|\.(js|mjs|css)\.map|\.pb\.(go|cc|h|swift)|_pb2(_grpc)?\.pyi?|\.(g|Designer)\.cs)\Z"
)
_BUNDLE = re.compile(r"dist/.*\.(?:[cm]?js|css|html|d\.[cm]?ts)")
_OUTPUT_FOLDERS = ("build/", ".build/", "dist/", "target/")
_STATE_FILE = (
    r"(?:(?:features|findings|patches|runs|locks)/[^/]+\.json|reports/[^/]+\.md"
    r"|(?:project|dismissals)\.json|\.git(?:ignore|attributes))"
)
_MARKS_FILE = ".gitattributes"
_ATTRIBUTES = {"filter": Skip.SECRET, "linguist-generated": Skip.GENERATED, "linguist-vendored": Skip.VENDORED}
_TEST_FOLDER = re.compile(r"/(tests?|specs?|__tests__|e2e|testdata|src/[a-z]+Test)/|/test[_-]|[/.a-z]Tests/")
_TEST_NAME = re.compile(r"test[_-]|conftest\.py$|.*([._-](test|spec)s?|[a-z]Tests?)\.\w+$")
_SPEC = re.compile(r"(?!(.*/)?src/(main|[a-z]+Main)/).*[a-z]Spec\.\w+$")


def is_test(path: str) -> bool:
    """Return whether the path is that of a test."""
    folder, _, name = path.rpartition("/")
    return _holds_tests(folder) or (
        ("est" in name or "pec" in name) and bool(_TEST_NAME.match(name) or _SPEC.match(path))
    )


@lru_cache(4096)
def _holds_tests(folder: str) -> bool:
    return bool(_TEST_FOLDER.search(f"/{folder}/"))


class ConfiguredPaths:
    """The paths that one config's `include` and `exclude` allow."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str], state_folder: str) -> None:
        self._include = None if "**/*" in include else configured_patterns(include, "include")
        # A change may not hide code by putting it into the state folder.
        self._exclude = configured_patterns((line for line in exclude if line != f"{state_folder}/**"), "exclude")

    def excludes(self, path: str) -> bool:
        return self._exclude(path) or (self._include is not None and not self._include(path))

    def includes_none_of(self, paths: Iterable[str]) -> bool:
        return self._include is not None and not any(map(self._include, paths))


class _Mark(NamedTuple):
    """One attribute of a `.gitattributes` file that is above the root (`way_down`) or in a `folder` below it."""

    way_down: str
    folder: str
    pattern: Matcher
    reason: Skip
    is_set: bool

    def matches(self, path: str) -> bool:
        return path.startswith(self.folder) and self.pattern(self.way_down + path.removeprefix(self.folder))


class Policy:
    """Decides which files of one snapshot may be shown. `hidden` matches paths to exclude besides the config's."""

    def __init__(
        self,
        snapshot: Snapshot,
        is_source: Callable[[str, bytes], bool],
        include: Sequence[str],
        exclude: Sequence[str],
        state_folder: str,
        hidden: Sequence[Matcher] = (),
    ) -> None:
        self.snapshot = snapshot
        self.configured = ConfiguredPaths(include, exclude, state_folder)
        self._is_source = is_source
        self.hidden = hidden
        self._state = re.compile(f"{re.escape(state_folder)}/{_STATE_FILE}")

    def skip_by_name(self, path: str) -> Skip | None:
        """Return the reason to skip a file that its path alone gives, for callers that must not read every file."""
        name = name_of(path)
        if is_secret_file(path) and not self._is_script_named_credentials(path):
            return Skip.SECRET
        if self._state.fullmatch(path):
            return Skip.STATE
        if self.excludes(path):
            return Skip.EXCLUDED
        if _LOCK_NAME.fullmatch(name):
            return Skip.LOCK_FILE
        if marked := self.marked(path):
            return marked
        if self.vendor_folders.holding(path) and self._attributes(path).get(Skip.VENDORED, True):
            return Skip.VENDORED
        is_bundle = _BUNDLE.fullmatch(path) and "package.json" in self.snapshot.paths
        if is_bundle and self._attributes(path).get(Skip.GENERATED, True):
            return Skip.GENERATED
        is_output = path.startswith(_OUTPUT_FOLDERS) and path.startswith(self._output_folders)
        return Skip.GENERATED if is_output or _GENERATED_NAME.search(name) else None

    def excludes(self, path: str) -> bool:
        """Return whether the config, or the other side of the change under review, excludes the path."""
        return self.configured.excludes(path) or (bool(self.hidden) and any(each(path) for each in self.hidden))

    def is_code(self, path: str, data: bytes = b"") -> bool:
        """Return whether the file is source, a script, a build or deployment file, or SQL that holds no data."""
        return (self._is_source(path, data) or is_other_code(path, data)) and not may_hold_rows(path, data)

    @cached_property
    def vendor_folders(self) -> VendorFolders:
        return VendorFolders(self.snapshot.paths)

    @cached_property
    def _output_folders(self) -> tuple[str, ...]:
        """The usual folders of build output, unless git tracks a file in them: then they hold source."""
        files = self.snapshot
        return tuple(
            folder
            for folder in _OUTPUT_FOLDERS
            if not any(path.startswith(folder) and files.tracks(path) for path in files.paths)
        )

    def _is_script_named_credentials(self, path: str) -> bool:
        return name_of(path).lower() == "credentials" and (self.snapshot.read(path) or b"").startswith(b"#!")

    def read(self, path: str) -> str | Skip:
        """Return the file's text, with secrets not yet masked, or the reason that it may not be shown."""
        return self.skip_by_name(path) or self.read_content(path)

    def read_content(self, path: str, *, trust_marks: bool = True) -> str | Skip:
        """Return the file's text, or the reason to skip it that its content gives. The path is not judged."""
        data = self.snapshot.content(path)
        if data is None:
            return Skip.NOT_A_FILE
        text = decode(data)
        if is_binary(text):
            return Skip.BINARY
        if isinstance(self.snapshot, WorkTree) and path in self.snapshot.untracked and not self.is_code(path, data):
            return Skip.UNTRACKED
        if trust_marks and has_generated_header(text) and self._attributes(path).get(Skip.GENERATED, True):
            return Skip.GENERATED
        return Skip.TOO_LARGE if is_too_large(path, data) else text

    def marked(self, path: str) -> Skip | None:
        """Return the reason to skip a file that `.gitattributes` gives."""
        if not self._marks:
            return None
        attributes = self._attributes(path)
        return next((reason for reason in _ATTRIBUTES.values() if attributes.get(reason)), None)

    def _attributes(self, path: str) -> dict[Skip, bool]:
        """Return whether each attribute is set. As in git, the last matching line of the nearest file decides."""
        return {mark.reason: mark.is_set for mark in self._marks if mark.matches(path)}

    @cached_property
    def mark_files(self) -> list[tuple[str, str, str]]:
        """The `.gitattributes` files that matter here, outermost first, each as `way_down`, `folder` and its text."""
        files = [(way, "", text) for way, text in self.snapshot.above(_MARKS_FILE)]
        for file in sorted([path for path in self.snapshot.paths if path.endswith(_MARKS_FILE)], key=len):
            if name_of(file) == _MARKS_FILE:
                files.append(("", file.removesuffix(_MARKS_FILE), self.snapshot.text(file) or ""))
        return [file for file in files if any(name in file[2] for name in _ATTRIBUTES)]

    @cached_property
    def _marks(self) -> list[_Mark]:
        return [mark for file in self.mark_files for mark in _parse_marks(*file)]


def _parse_marks(way_down: str, folder: str, text: str) -> Iterator[_Mark]:
    for line in split_lines(text):
        pattern, *attributes = line.split() or ["#"]
        for attribute in attributes:
            name, _, value = attribute.lstrip("-!").partition("=")
            if name in _ATTRIBUTES and pattern[0] not in "#!":
                is_set = "crypt" in value if name == "filter" else attribute[0] not in "-!" and value != "false"
                yield _Mark(way_down, folder, git_patterns([pattern]), _ATTRIBUTES[name], is_set)


def require_included(*policies: Policy) -> None:
    """Refuse an `include` that matches no file, since it would leave nothing to review and pass every gate."""
    is_mistyped = all(policy.configured.includes_none_of(policy.snapshot.paths) for policy in policies)
    if is_mistyped and any(policy.snapshot.paths for policy in policies):
        raise nothing_included()


def nothing_included() -> ClawsweepError:
    return ClawsweepError("include in the config matches no file", Exit.USAGE, "Write it as in .gitignore.")
