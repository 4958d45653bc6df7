"""Where a stored finding's code is now. Reviews, fixes, lists and reports all ask here, so that they agree."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple

from clawsweep.changes.target import Target
from clawsweep.changes.units import WHOLE_FUNCTION
from clawsweep.findings.applied import patch_is_present
from clawsweep.findings.quotes import relocate, span_of
from clawsweep.repo.paths import name_of
from clawsweep.repo.snapshots import Revision, Snapshot, WorkTree
from clawsweep.secrets import MASK
from clawsweep.source.excerpts import Span
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.findings import Evidence, Finding, Sighting, code_digest
from clawsweep.text import compact, decode
from clawsweep.workspace import Workspace

# here:      the cited code is in these files, perhaps on other lines or in another file.
# edited:    the cited lines were changed, and the code around them is still there.
# elsewhere: it belongs to another branch, or to a change that is not applied here.
# gone:      its code was deleted or taken back.
Presence = Literal["here", "edited", "elsewhere", "gone"]
Origin = Literal["own", "other", "deleted"]
_MOST_FILES = 30
_TELLING = 20  # a quote of this many characters is in another file by no chance
_AROUND = 20  # lines


class Location(NamedTuple):
    """The lines that a finding is about now."""

    file: SourceFile
    span: Span
    cited: Evidence | None  # None where the cited lines were edited, and `span` is what stands in their place


class Locator:
    """Finds findings in the work tree or, given a review's target, in the code under review."""

    def __init__(self, workspace: Workspace, index: Index | None = None, target: Target | None = None) -> None:
        self.index = index or Index(workspace, workspace.files())
        self.store = workspace.store
        self._git, self._target = workspace.git, target
        self._places: dict[str, Evidence | None] = {}
        self._renames = cache(self._renames_since)
        self._revision = cache(self._files_of)
        self._origin = cache(self._origin_of)
        self._former_paths = cache(self._ask_former_paths)
        self._compacted = cache(lambda file: compact(file.text))
        self._digest = cache(lambda path: file_digest(self.index.snapshot, path))

    def presence(self, finding: Finding) -> Presence:
        """Returns what has become of the finding's code."""
        if self.place(finding):
            return "elsewhere" if self._lacks_cause(finding) else "here"
        if self._is_patched(finding):
            return "edited"
        origin = self.origin(finding)
        if origin == "other":
            return "elsewhere"
        is_taken_back = finding.place and self._is_as_before(finding, finding.place.path)
        return "gone" if origin == "deleted" or is_taken_back or not self._stand_in(finding) else "edited"

    def lacks(self, finding: Finding) -> bool:
        """Returns whether the finding is open, and its code is on another branch or gone."""
        # clawpatch stored quotes that need not be exact, so a missing one says nothing of its findings.
        is_known = finding.status in UNRESOLVED and finding.last_seen is not None
        return is_known and self.presence(finding) in ("elsewhere", "gone")

    def place(self, finding: Finding) -> Evidence | None:
        """Returns the finding's place with its present path and lines, or None where the cited code is not here."""
        if finding.id not in self._places:
            old = finding.place
            self._places[finding.id] = old and (self._in_own_file(finding, old) or self._in_other_file(finding, old))
        return self._places[finding.id]

    def evidence(self, finding: Finding) -> list[Evidence]:
        """Returns all the finding's evidence at its present lines. Code that is not here keeps its last known place."""
        if finding.place is None:
            return []
        first = self.place(finding) or self._nearest_line(finding, finding.place)
        return [first, *(self._in_own_file(finding, each) or each for each in finding.evidence[1:])]

    def find(self, finding: Finding) -> Location | None:
        """Returns the code to show a model, or None where it is elsewhere, gone, or in a file that may not be shown."""
        if self.presence(finding) not in ("here", "edited"):
            return None
        if not (cited := self.place(finding)):
            return self._stand_in(finding)
        file = self.index.file(cited.path)
        if not file or not file.lines:
            return None
        span = span_of(cited) if cited.start_line else _symbol_span(file, cited) or (1, 2 * WHOLE_FUNCTION)
        return Location(file, span, cited)

    def origin(self, finding: Finding) -> Origin:
        """Returns on which branch it was found: this one or its history, another one, or one that no longer exists."""
        seen = finding.last_seen or Sighting()
        return self._origin(seen.branch, seen.commit, seen.checked_out)

    def prepare(self, findings: Iterable[Finding]) -> None:
        """Searches once for all the findings whose code has left its file, so that none needs a search of its own."""
        lost = (each.place for each in findings if self._may_have_moved(each) and not self._is_at_home(each))
        self.index.mentions({word for place in lost if place for word in _search_words(place)})

    def _is_at_home(self, finding: Finding) -> bool:
        if finding.place and (found := self._in_own_file(finding, finding.place)):
            self._places[finding.id] = found
        return finding.id in self._places

    def _in_own_file(self, finding: Finding, old: Evidence) -> Evidence | None:
        """Returns the evidence at its present lines in its own file, under the name that the file has now."""
        path = self._path_now(finding, old.path)
        if not old.quote:  # a deletion or a secret file, which has no code to look for
            exists = path in self.index.snapshot.paths
            return old.model_copy(update={"path": path}) if exists or self.origin(finding) == "own" else None
        if not (file := self.index.file(path)):
            return old if old.path in self.index.snapshot.paths else None  # excluded since: it cannot be checked
        is_in_place = path == old.path and file.raw_lines(*span_of(old)) == old.quote
        if is_in_place and (file.text.count(old.quote) == 1 or self._has_same_files(finding)):
            return old  # the common case, which needs no parsing
        # clawpatch stored the model's own quote, which may be part of a line.
        return self._relocated(file, old, whole_lines=finding.last_seen is not None)

    def _has_same_files(self, finding: Finding) -> bool:
        then = finding.last_seen and finding.last_seen.digests.get("files")
        return bool(then) and then == cited_files_digest(finding.evidence, self.index)

    def _in_other_file(self, finding: Finding, old: Evidence) -> Evidence | None:
        """Returns the place to which the cited code was moved. An equal line that was always there is not it."""
        for file in self._likely_files(old) if old.quote and self._may_have_moved(finding) else ():
            if not (found := self._relocated(file, old)):
                continue
            before = self._earlier(finding, file.path)
            is_same = found.symbol == old.symbol or (_is_telling(old) and before is None)
            if is_same and (not (before and relocate(before, old)) or self._was_renamed(finding, old, file.path)):
                return found
        return None

    def _stand_in(self, finding: Finding) -> Location | None:
        """Returns what stands where edited code stood: its symbol, wherever that is now, or else the lines near by."""
        if not (old := finding.place):
            return None
        if not old.symbol and (before := self._earlier(finding, old.path)):  # clawpatch and linters may name none
            old = relocate(before, old) or old
        home = self.index.file(self._path_now(finding, old.path))
        if home and (span := _symbol_span(home, old)):
            return Location(home, span, None)
        moved = [
            Location(file, span, None)
            for file in (self._likely_files(old) if old.symbol else ())
            if (span := _symbol_span(file, old))
            and not ((before := self._earlier(finding, file.path)) and _symbol_span(before, old))
        ]
        if len(moved) == 1:
            return moved[0]
        line = min(old.start_line or 1, len(home.lines)) if home else 0
        return Location(home, (max(line - _AROUND, 1), line + _AROUND), None) if home and line else None

    def _nearest_line(self, finding: Finding, old: Evidence) -> Evidence:
        """Returns the old quote at the nearest line of the code that replaced it."""
        if finding.status == "fixed" or not (now := self.find(finding)):
            return old
        line = old.start_line and max(now.span[0], min(old.start_line, now.span[1], len(now.file.lines)))
        return old.model_copy(update={"path": now.file.path, "start_line": line, "end_line": line})

    def _relocated(self, file: SourceFile, old: Evidence, *, whole_lines: bool = True) -> Evidence | None:
        is_there = all(piece in self._compacted(file) for piece in compact(old.quote or "").split(MASK))
        return relocate(file, old, whole_lines=whole_lines) if is_there else None

    def _may_have_moved(self, finding: Finding) -> bool:
        return finding.status != "fixed" and self.origin(finding) != "other"

    def _likely_files(self, old: Evidence) -> Iterator[SourceFile]:
        """Yields the other files that may hold the code: those that name its symbol, and new or changed ones."""
        named = [hit.path for hits in self.index.mentions(_search_words(old)).values() for hit in hits]
        paths = sorted(dict.fromkeys([*named, *self._new_paths]), key=lambda path: not path.endswith(name_of(old.path)))
        return filter(None, (self.index.file(path) for path in paths[:_MOST_FILES] if path != old.path))

    @cached_property
    def _new_paths(self) -> Collection[str]:
        if self._target and self._target.change:
            return [file.path for file in self._target.files]
        return sorted(self.index.snapshot.untracked) if isinstance(self.index.snapshot, WorkTree) else ()

    def _path_now(self, finding: Finding, path: str) -> str:
        if path in self.index.snapshot.paths:
            return path
        return self._renames(self._since(finding)).get(path, path)

    def _earlier(self, finding: Finding, path: str) -> SourceFile | None:
        """Returns a file as it was when the finding was made, as far as git can tell."""
        files = self._revision(self._since(finding))
        text = files.text(path) if files else None
        return None if text is None else SourceFile(path, text)

    def _was_renamed(self, finding: Finding, old: Evidence, path: str) -> bool:
        """Returns whether `path` is the cited file's new name, for a record with no commit to compare with."""
        commit = finding.last_seen and finding.last_seen.commit
        if self._revision(commit) or old.path in self.index.snapshot.paths:
            return False
        former = None if commit else self._former_paths(path)  # a lost commit was squashed, with its renames
        return bool(old.symbol) and _is_telling(old) if former is None else old.path in former

    def _lacks_cause(self, finding: Finding) -> bool:
        """Returns whether the cited lines are here without the change that broke them."""
        seen = finding.last_seen
        if not seen or not seen.broken_by_change:
            return False
        undone = {path: self._is_as_before(finding, path) for path in seen.before}
        if self.origin(finding) == "own" or not finding.place:
            return bool(undone) and all(undone.values())
        cited = [undone[each.path] for each in finding.evidence if each.path in undone]
        is_missing = (each.quote and not self._in_own_file(finding, each) for each in finding.evidence[1:])
        return any(cited or undone.values()) or any(is_missing) or (not undone and self.origin(finding) == "other")

    def _is_as_before(self, finding: Finding, path: str) -> bool:
        """Returns whether a file is as it was before the change in which the finding was made."""
        before = finding.last_seen.before.get(path) if finding.last_seen else None
        return before == self._digest(self._path_now(finding, path) if self.origin(finding) == "own" else path)

    def _is_patched(self, finding: Finding) -> bool:
        return finding.status == "uncertain" and bool(patch_is_present(finding, self.store, self.index))

    def _since(self, finding: Finding) -> str | None:
        """Returns the commit to compare with, to see what has moved since the finding was made."""
        change = self._target and self._target.change
        recorded = finding.last_seen and finding.last_seen.commit
        return recorded if recorded and self._revision(recorded) else change.before.sha if change else self._head

    def _origin_of(self, branch: str | None, commit: str | None, checked_out: bool) -> Origin:
        git = self._git
        if not git or not (branch or commit) or (branch and branch == self._branch):
            return "own"
        if commit and self._head and git.is_ancestor(commit, self._head):
            return "own"
        return "deleted" if branch and checked_out and not git.commit(f"refs/heads/{branch}") else "other"

    def _renames_since(self, commit: str | None) -> dict[str, str]:
        files = self.index.snapshot
        until = [files.sha] if isinstance(files, Revision) else []
        return self._git.renames(commit, *until) if self._git and commit else {}

    def _files_of(self, commit: str | None) -> Revision | None:
        """Returns None for a commit that this clone lacks."""
        sha = self._git.commit(commit) if self._git and commit else None
        return Revision(self._git, sha) if self._git and sha else None

    def _ask_former_paths(self, path: str) -> list[str] | None:
        """Returns None where the history cannot tell, as in a shallow clone."""
        git = self._git
        return git.former_paths(self._head, path) if git and self._head and not git.is_shallow() else None

    @cached_property
    def _head(self) -> str | None:
        return self._target.head if self._target else self._git.commit("HEAD") if self._git else None

    @cached_property
    def _branch(self) -> str | None:
        return self._target.branch if self._target else self._git.branch() if self._git else None


def file_digest(files: Snapshot, path: str) -> str:
    """Returns the digest of a file's text, which is the same for a missing file and an empty one."""
    return code_digest(decode(files.content(path) or b""))


def cited_files_digest(evidence: Iterable[Evidence], index: Index) -> str:
    """Returns one digest of the files in which the evidence names lines."""
    return code_digest("\0".join(file.text for each in evidence if each.start_line and (file := index.file(each.path))))


def _is_telling(place: Evidence) -> bool:
    return len(compact(place.quote or "")) >= _TELLING


def _search_words(place: Evidence) -> list[str]:
    """Returns the name of the place's symbol or, failing one, the longest word of its quote."""
    return WORD.findall(place.symbol or "")[-1:] or sorted(WORD.findall(place.quote or ""), key=len)[-1:]


def _symbol_span(file: SourceFile, place: Evidence) -> Span | None:
    symbol = next((each for each in file.outline.symbols if place.symbol in (each.qualified, each.name)), None)
    if symbol is None:
        return None
    if symbol.end - symbol.start <= WHOLE_FUNCTION:
        return symbol.start, symbol.end
    line = max(symbol.start, min(place.start_line or 1, symbol.end))
    return max(symbol.start, line - WHOLE_FUNCTION // 2), min(symbol.end, line + WHOLE_FUNCTION // 2)
