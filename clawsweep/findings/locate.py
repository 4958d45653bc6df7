"""Where a finding's code is now, after edits, renames and moves, and the finding as prompt text."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from clawsweep.changes.units import WHOLE_FUNCTION
from clawsweep.findings.quotes import locate, relocate, span_of
from clawsweep.repo.paths import name_of
from clawsweep.source.excerpts import Span, quoted, show_path
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.state.findings import Evidence, Finding
from clawsweep.workspace import Workspace

_MOST_FILES = 30
_FIELD_CHARACTERS = 1_500


class Whereabouts(NamedTuple):
    file: SourceFile
    span: Span
    cited: Evidence | None  # None where the cited lines were changed, and `span` is what stands in their place


class Finder:
    def __init__(self, workspace: Workspace, index: Index) -> None:
        self.index = index
        self._git = workspace.git
        self._renames = cache(lambda commit: workspace.git.renames(commit) if workspace.git else {})

    def find(self, finding: Finding) -> Whereabouts | None:
        """None where nothing is left of its file or symbol, or the file may not be shown."""
        if not (place := finding.place):
            return None
        if cited := locate(finding, self.index):
            return self._exactly(cited)
        commit = (finding.last_seen and finding.last_seen.commit) or "HEAD"
        home = self.index.file(place.path) or self.index.file(self._renames(commit).get(place.path, ""))
        if home and (cited := relocate(home, place)):
            return self._exactly(cited)
        if home and (span := _symbol_span(home, place)):
            return Whereabouts(home, span, None)
        others = list(self._namesakes(place))
        for file in others:
            if (cited := relocate(file, place)) and cited.quote and cited.symbol == place.symbol:
                return self._exactly(cited)
        spans = [Whereabouts(file, span, None) for file in others if (span := _symbol_span(file, place))]
        if len(spans) == 1:
            return spans[0]
        line = min(place.start_line or 1, len(home.lines)) if home else 0
        return Whereabouts(home, (max(line - 20, 1), line + 20), None) if home and line else None

    def is_from_another_branch(self, finding: Finding) -> bool:
        """Then cited code that is missing here has not been fixed. A branch that is gone may have been squashed in."""
        git, last = self._git, finding.last_seen
        if not (git and last and last.branch) or last.branch == git.branch():
            return False
        tip = git.commit(f"refs/heads/{last.branch}")
        return tip is not None and not git.is_ancestor(last.commit or tip, "HEAD")

    def _exactly(self, cited: Evidence) -> Whereabouts | None:
        file = self.index.file(cited.path)
        if not file or not file.lines:
            return None
        span = span_of(cited) if cited.start_line else _symbol_span(file, cited) or (1, 2 * WHOLE_FUNCTION)
        return Whereabouts(file, span, cited)

    def _namesakes(self, place: Evidence) -> Iterator[SourceFile]:
        """Other files that hold the symbol's name or, failing one, the longest word of the quote."""
        words = WORD.findall(place.symbol or "")[-1:] or sorted(WORD.findall(place.quote or ""), key=len)[-1:]
        paths = {hit.path: None for hits in self.index.mentions(words).values() for hit in hits}
        name = name_of(place.path)
        likely = sorted(paths, key=lambda path: not path.endswith(name))[:_MOST_FILES]
        return filter(None, (self.index.file(path) for path in likely if path != place.path))


def describe(finding: Finding, now: Whereabouts | None) -> str:
    """Of the history only the last note is given, so that a long one costs nothing."""
    notes = [entry.note for entry in finding.history if entry.kind == "triage" and entry.note]
    fields = {
        "Title": finding.title,
        "Reasoning": finding.reasoning,
        "Reproduction": finding.reproduction,
        "Recommendation": finding.recommendation,
        "Smallest scope": finding.minimum_fix_scope,
        "Suggested test": finding.suggested_regression_test,
        "A maintainer's note": notes[-1] if notes else None,
    }
    lines = [f"## Finding {finding.id}"]
    lines += [quoted(f"{label}: {text[:_FIELD_CHARACTERS]}") for label, text in fields.items() if text]
    if now and finding.place:
        line = now.span[0] if now.cited else max(now.span[0], min(finding.place.start_line or 1, now.span[1]))
        state = "now at" if now.cited else "no longer there as written; see"
        lines.append(f"Cited code, {state} {show_path(now.file.path)}:{line}")
        lines.append(quoted(((now.cited or finding.place).quote or "(not quoted)")[:_FIELD_CHARACTERS]))
    return "\n".join(lines)


def _symbol_span(file: SourceFile, place: Evidence) -> Span | None:
    symbol = next((each for each in file.outline.symbols if place.symbol in (each.qualified, each.name)), None)
    if symbol is None:
        return None
    if symbol.end - symbol.start <= WHOLE_FUNCTION:
        return symbol.start, symbol.end
    line = max(symbol.start, min(place.start_line or 1, symbol.end))
    return max(symbol.start, line - WHOLE_FUNCTION // 2), min(symbol.end, line + WHOLE_FUNCTION // 2)
