"""Carrying findings from the reviewed commit to another, as from a test merge to the pull request's own head."""

from collections.abc import Sequence

from clawsweep.repo.git import Git
from clawsweep.repo.hunks import Hunk, diff_texts
from clawsweep.repo.snapshots import Revision
from clawsweep.state.findings import Evidence, Finding


def as_on(git: Git, findings: Sequence[Finding], reviewed: str, shown: str) -> list[Finding]:
    """Returns the findings with the paths and lines of the commit `shown`. Code that it lacks loses its lines."""
    source, target = Revision(git, reviewed), Revision(git, shown)
    cited = {evidence.path for finding in findings for evidence in finding.evidence}
    moved = {path: path for path in cited if source.blobs.get(path) != target.blobs.get(path)}
    if not moved.keys() <= target.blobs.keys():
        moved |= {old: new for old, new in git.renames(reviewed, shown).items() if old in moved}
    texts = [(source.text(old) or "", target.text(new) or "") for old, new in moved.items()]
    hunks = dict(zip(moved, diff_texts(texts), strict=True))

    def carried(evidence: Evidence) -> Evidence:
        if evidence.path not in moved:
            return evidence
        start = evidence.start_line
        span = range(start, (evidence.end_line or start) + 1) if start else ()
        lines = [line for number in span if (line := _line_after(hunks[evidence.path], number))]
        place = {"start_line": min(lines, default=None), "end_line": max(lines, default=None)}
        return evidence.model_copy(update={"path": moved[evidence.path], **place})

    return [finding.model_copy(update={"evidence": list(map(carried, finding.evidence))}) for finding in findings]


def _line_after(hunks: Sequence[Hunk], line: int) -> int | None:
    if any(line in hunk.old for hunk in hunks):
        return None
    return line + sum(len(hunk.new) - len(hunk.old) for hunk in hunks if hunk.old.stop <= line)
