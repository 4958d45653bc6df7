"""The findings and dismissals that a review starts from, placed in the code as it is now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from clawsweep.changes.diff import FileDiff
from clawsweep.changes.target import Target
from clawsweep.changes.units import Unit
from clawsweep.findings.quotes import lines_of, locate, relocate
from clawsweep.repo.paths import name_of
from clawsweep.repo.snapshots import Revision
from clawsweep.secrets import mask
from clawsweep.source.index import SourceFile
from clawsweep.state import dismissals
from clawsweep.state.dismissals import apply_dismissals, parse_dismissals, stored_dismissals
from clawsweep.state.enums import DISMISSED
from clawsweep.state.findings import Evidence, Finding
from clawsweep.text import compact, squeeze

_TELLING = 20  # characters
_MOST_LINES = 100_000  # of one finding: a stored record may claim any number


class Known(NamedTuple):
    finding: Finding
    place: Evidence


def _unquoted(finding: Finding) -> Evidence | None:
    """The place of a finding in a secret file or about a deletion, which has no code to look for."""
    return finding.place if finding.place and not finding.place.quote else None


class KnownFindings:
    def __init__(self, target: Target, *, gated: bool, accept_new_dismissals: bool) -> None:
        self._target = target
        self._gated = gated
        store = target.workspace.store
        path = f"{target.workspace.state_folder}/{dismissals.FILE}"
        current = stored_dismissals(store)
        agreed = current
        if target.change:
            agreed = parse_dismissals(target.change.before.read_whole(path), f"{path} in the base revision")
        self.new_dismissals = {name: each for name, each in current.items() if name not in agreed}
        self._binding = current if not self._gated or accept_new_dismissals else agreed
        stored = {finding.id: finding for finding in store.all(Finding)}
        self.stored_ids = set(store.ids(Finding))
        if self._gated:
            tracked = self._tracked_ids() if stored else set()
            stored = {name: finding for name, finding in stored.items() if name not in tracked}
            self.stored_ids -= tracked
        self.findings = {name: each.as_finding(name) for name, each in self._binding.items()} | stored
        apply_dismissals(self.findings.values(), self._binding)
        self._by_path: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.findings.values():
            if finding.place:
                self._by_path[finding.place.path].append(finding)
        self._cited = set(self._by_path)
        self._located: dict[str, list[Known]] = defaultdict(list)
        self._by_line: dict[str, dict[int, list[Known]]] = {}
        self._strays: dict[str | None, list[Finding]] = defaultdict(list)  # by symbol, those whose file is gone
        self.followed_to: set[str] = set()  # where those of shrunk or missing files are now
        git, files = target.workspace.git, target.index.snapshot
        until = [files.sha] if isinstance(files, Revision) else []
        self._renames_since = cache(lambda commit: git.renames(commit, *until) if git else {})
        self._former_paths = cache(self._ask_former_paths)
        self._follow_moves()
        for file in target.files if self._strays else ():
            self._take_in_strays(file.new)

    def in_file(self, path: str) -> list[Known]:
        for finding in self._by_path.pop(path, ()):
            if place := locate(finding, self._target.index) or _unquoted(finding):
                self._located[path].append(Known(finding, place))
        return self._located[path]

    def cites(self, path: str) -> bool:
        return path in self._cited or path in self.followed_to

    def in_units(self, units: Iterable[Unit]) -> list[Known]:
        near = (known for unit in units for known in self.on_lines(unit.file.path, sorted(unit.shown)))
        return list({known.finding.id: known for known in near}.values())

    def on_lines(self, path: str, lines: Iterable[int]) -> list[Known]:
        """With those of the file that name no line. One may be listed several times."""
        if path not in self._by_line:
            self._by_line[path] = defaultdict(list)
            for known in self.in_file(path):
                for line in lines_of(known.place)[:_MOST_LINES] if known.place.start_line else [0]:
                    self._by_line[path][line].append(known)
        return [known for line in (0, *lines) for known in self._by_line[path].get(line, ())]

    def is_excused(self, finding: Finding) -> bool:
        """Under a gate, a record's own status excuses nothing: the author of the change can write it."""
        return finding.status in DISMISSED and (not self._gated or finding.id in self._binding)

    def prompt_lines(self, units: Sequence[Unit]) -> list[str]:
        lines = []
        for finding, place in self.in_units(units):
            if finding.status != "fixed" and not finding.check:
                line = f"{finding.id} {place.location} [{finding.category}] {finding.title}"
                if self.is_excused(finding):
                    agreed = self._binding.get(finding.id)
                    notes = [agreed.note] if agreed else [entry.note for entry in finding.history if entry.note]
                    line += f" (dismissed as {finding.status}: {notes[-1] if notes and notes[-1] else 'no note'})"
                lines.append(mask(squeeze(line))[:600])
        return lines

    def _follow_moves(self) -> None:
        """Findings follow a rename, or their code from a changed or missing file into another changed one."""
        files, index = self._target.files, self._target.index
        renames = {file.renamed_from: file.path for file in files if file.renamed_from}
        shrunk = {file.path for file in files if file.removed}
        for path in [path for path in self._by_path if path in shrunk or path not in index.snapshot.paths]:
            for finding in self._by_path.pop(path):
                new_path = renames.get(path) or self._renamed_since_seen(finding, path)
                place = locate(finding, index, [new_path] if new_path else []) or self._moved(finding)
                if place := place or _unquoted(finding):
                    self._located[place.path].append(Known(finding, place))
                    self.followed_to.add(place.path)
                elif finding.place and path not in index.snapshot.paths:
                    self._strays[finding.place.symbol].append(finding)

    def _renamed_since_seen(self, finding: Finding, path: str) -> str | None:
        commit = finding.last_seen and finding.last_seen.commit
        is_lost = finding.status != "fixed" and path not in self._target.index.snapshot.paths
        return self._renames_since(commit).get(path) if commit and is_lost else None

    def _take_in_strays(self, file: SourceFile | None) -> None:
        """For those that name no commit, as a team's dismissals do. A shallow clone may lack the rename itself."""
        if file is None:
            return
        for symbol in filter(self._strays.__contains__, [None, *file.symbols_named]):
            for finding in list(self._strays[symbol]):
                old = finding.evidence[0]
                if (place := relocate(file, old)) and place.symbol == symbol and self._was_renamed(old, file.path):
                    self._strays[symbol].remove(finding)
                    self._located[file.path].append(Known(finding, place))

    def _was_renamed(self, old: Evidence, path: str) -> bool:
        if (former := self._former_paths(path)) is not None:
            return old.path in former
        return bool(old.symbol) and len(compact(old.quote or "")) >= _TELLING

    def _ask_former_paths(self, path: str) -> list[str] | None:
        """None where the history cannot tell."""
        git, head = self._target.workspace.git, self._target.head
        return git.former_paths(head, path) if git and head and not git.is_shallow() else None

    def _moved(self, finding: Finding) -> Evidence | None:
        """Without git's word for a rename, a short equal line in another symbol could be chance."""
        old = finding.place
        if not old or not old.quote:
            return None
        quote = compact(old.quote)
        for file, added in self._additions:
            if file.path != old.path and quote in added and file.new and (place := relocate(file.new, old)):
                return place if place.symbol == old.symbol or (len(quote) >= _TELLING and not file.old) else None
        return None

    @cached_property
    def _additions(self) -> list[tuple[FileDiff, str]]:
        changed = [(file, file.new) for file in self._target.files if file.new and not file.audited]
        return [(file, compact("".join(new.lines[line - 1] for line in sorted(file.added)))) for file, new in changed]

    def _tracked_ids(self) -> set[str]:
        workspace = self._target.workspace
        if not workspace.git or not workspace.relative(workspace.store.folder):
            return set()
        paths = workspace.git.fields("ls-files", "-z", "--", f":(literal){workspace.state_folder}/{Finding.FOLDER}")
        return {name_of(path).removesuffix(".json") for path in paths}
