"""Which open findings a run shows to be fixed. A model's silence closes none."""

from collections.abc import Container, Iterator
from functools import cache

from clawsweep.changes.target import Target
from clawsweep.findings.claim import Observations
from clawsweep.findings.known import KnownFindings
from clawsweep.findings.query import CODE_IS_GONE, absent_ids
from clawsweep.repo.git import Git
from clawsweep.repo.snapshots import read_plain_file
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.findings import Finding
from clawsweep.text import decode

_is_ancestor = cache(Git.is_ancestor)  # of commit ids, so the answer never changes


def fixed_findings(
    target: Target, observed: Observations, memory: KnownFindings, seen: Container[str]
) -> Iterator[tuple[Finding, str]]:
    """Each with the reason. `seen` are those that this run reported."""
    others = [each for each in memory.findings.values() if each.id not in seen and each.status in UNRESOLVED]
    if not others:
        return
    mended = _mended_ids(observed, memory)
    absent = absent_ids(target.workspace, others)
    on_disk = {
        file.path
        for file in target.files
        if file.new and memory.cites(file.path) and _is_on_disk(target, file.path, file.new.text)
    }
    cited = {finding.place.path for finding in others if finding.place and finding.id in absent}
    paths = cited.union(memory.followed_to, (file.path for file in target.files))
    located = {known.finding.id for path in paths for known in memory.in_file(path)}
    for finding in others:
        gone = finding.id not in located and (finding.id in absent or (finding.place and finding.place.path in on_disk))
        if finding.id in mended:
            yield finding, "The reviewer found that it no longer holds."
        elif finding.check and _was_checked_again(finding, target, memory):
            yield finding, "The check no longer finds it."
        elif gone and _was_here(finding, target):
            yield finding, CODE_IS_GONE


def _mended_ids(observed: Observations, memory: KnownFindings) -> set[str]:
    """The model's word counts only for code that was edited since the finding was made."""
    resolved = observed.resolved
    return {
        finding.id
        for unit in (observed.units if resolved else ())
        for finding, _ in memory.in_units([unit])
        if finding.id in resolved and (finding.last_seen is None or finding.last_seen.unit != observed.units[unit])
    }


def _is_on_disk(target: Target, path: str, text: str) -> bool:
    return decode(read_plain_file(target.workspace.root, path) or b"") == text


def _was_checked_again(finding: Finding, target: Target, memory: KnownFindings) -> bool:
    """Whether this run covers the change in which a built-in check found it."""
    last, choice = finding.last_seen, target.choice
    base, git = target.checked_since, target.workspace.git
    if not (last and choice and base and git) or last.branch != target.branch:
        return False
    if not choice.include_dirty and last.commit is None:
        return False
    if last.unit == base:
        return True
    # A rebase moves the base too. But once the work is part of the base, no check looks at it any more.
    whole_branch = choice.own_commits and not choice.since and base != target.head
    if last.commit:
        return whole_branch and not _is_ancestor(git, last.commit, base)
    added = {file.path: file.added for file in target.files}
    return (
        whole_branch
        and finding.place is not None
        and any(
            known.finding is finding and known.place.start_line in added.get(known.place.path, ())
            for known in memory.in_file(finding.place.path)
        )
    )


def _was_here(finding: Finding, target: Target) -> bool:
    """Code that is missing because this is another branch has not been fixed."""
    last, git = finding.last_seen, target.workspace.git
    if last is None:
        return any(finding.place and file.path == finding.place.path for file in target.files)
    if git is None or (last.branch and last.branch == target.branch):
        return True
    return bool(last.commit and target.head and _is_ancestor(git, last.commit, target.head))
