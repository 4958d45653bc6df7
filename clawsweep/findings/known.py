"""The findings and dismissals that a review starts from, placed in the code as it is now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from clawsweep.changes.target import Target
from clawsweep.changes.units import Unit
from clawsweep.findings.locate import Locator
from clawsweep.findings.quotes import lines_of
from clawsweep.findings.status import reopened
from clawsweep.repo.paths import name_of
from clawsweep.repo.snapshots import Folder
from clawsweep.secrets import mask
from clawsweep.state import dismissals
from clawsweep.state.dismissals import apply_dismissals, parse_dismissals, stored_dismissals
from clawsweep.state.enums import DISMISSED
from clawsweep.state.findings import Evidence, Finding
from clawsweep.text import squeeze

_MOST_LINES = 100_000  # of one finding: a stored record may claim any number


class Known(NamedTuple):
    """A stored finding, and its place in the code under review."""

    finding: Finding
    place: Evidence


class KnownFindings:
    """The stored findings and the dismissals that count for one review, looked up by file and line."""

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
        self.locator = Locator(target.workspace, target.index, target)
        self._by_line: dict[str, dict[int, list[Known]]] = {}
        self._by_path: dict[str, list[Finding]] = defaultdict(list)
        self.moved_to = self._index_by_path()  # the files that now hold the findings of shrunk or missing files

    @cached_property
    def work_tree(self) -> Locator:
        """The locator for the files on disk, which a review of commits does not read."""
        is_on_disk = isinstance(self._target.index.snapshot, Folder)
        return self.locator if is_on_disk else Locator(self._target.workspace)

    def in_file(self, path: str) -> list[Known]:
        """Returns the findings whose cited code is in this file now."""
        places = ((finding, self.locator.place(finding)) for finding in self._by_path.get(path, ()))
        return [Known(finding, place) for finding, place in places if place and place.path == path]

    def in_units(self, units: Iterable[Unit]) -> list[Known]:
        """Returns the findings on the lines that these units show."""
        near = (known for unit in units for known in self.on_lines(unit.file.path, sorted(unit.shown)))
        return list({known.finding.id: known for known in near}.values())

    def on_lines(self, path: str, lines: Iterable[int]) -> list[Known]:
        """Returns the findings on these lines and those of the file that name no line, some of them repeatedly."""
        if path not in self._by_line:
            self._by_line[path] = defaultdict(list)
            for known in self.in_file(path):
                for line in lines_of(known.place)[:_MOST_LINES] if known.place.start_line else [0]:
                    self._by_line[path][line].append(known)
        return [known for line in (0, *lines) for known in self._by_line[path].get(line, ())]

    def is_excused(self, finding: Finding) -> bool:
        """Returns whether it is dismissed. Under a gate only the team's dismissals count: authors can edit records."""
        return finding.status in DISMISSED and (not self._gated or finding.id in self._binding)

    def as_judged(self, finding: Finding) -> Finding:
        """Returns the finding, or an open copy where its fix is missing or its dismissal does not count."""
        if finding.status in DISMISSED and not self.is_excused(finding):
            return finding.model_copy(update={"status": "open"})
        return reopened(finding, self.locator)

    def prompt_lines(self, units: Sequence[Unit]) -> list[str]:
        """Returns a line for each of a model's earlier findings in these units, for the prompt."""
        lines = []
        for finding, place in self.in_units(units):
            if not (finding.check or finding.linter) and self.as_judged(finding).status != "fixed":
                line = f"{finding.id} {place.location} [{finding.category}] {finding.title}"
                if self.is_excused(finding):
                    agreed = self._binding.get(finding.id)
                    decisions = (entry.note for entry in finding.history if entry.note and entry.kind != "dispute")
                    notes = [agreed.note] if agreed else list(decisions)
                    line += f" (dismissed as {finding.status}: {notes[-1] if notes and notes[-1] else 'no note'})"
                lines.append(mask(squeeze(line))[:600])
        return lines

    def _index_by_path(self) -> set[str]:
        """Files each finding under its present path. Returns the paths to which some have moved."""
        files, locator = self._target.index.snapshot, self.locator
        shrunk = {file.path for file in self._target.files if file.removed}
        cited = [(finding, finding.place.path) for finding in self.findings.values() if finding.place]
        unsure = {each.id: each for each, path in cited if path in shrunk or path not in files.paths}
        locator.prepare(unsure.values())
        moved: set[str] = set()
        for finding, path in cited:
            place = locator.place(finding) if finding.id in unsure else None
            self._by_path[place.path if place else path].append(finding)
            moved |= {place.path} if place else set()
        return moved

    def _tracked_ids(self) -> set[str]:
        """Returns the ids of the records that are committed, which a gate ignores."""
        workspace = self._target.workspace
        if not workspace.git or not workspace.relative(workspace.store.folder):
            return set()
        paths = workspace.git.fields("ls-files", "-z", "--", f":(literal){workspace.state_folder}/{Finding.FOLDER}")
        return {name_of(path).removesuffix(".json") for path in paths}
