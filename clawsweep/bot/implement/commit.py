"""Checks the worker's patch again and makes the commit to publish. None of the target's code runs."""

import re

from clawsweep.bot.implement.clone import Clone
from clawsweep.bot.implement.handover import Handover
from clawsweep.bot.implement.job import Blocked
from clawsweep.bot.implement.patch_rules import check_places, check_proof, check_reviewed, configured_checks
from clawsweep.bot.prompts import clip_line
from clawsweep.fix.commit import commit_diff
from clawsweep.fix.contents import read_contents, text_of
from clawsweep.fix.patch import Edit, Rejected, render_diff
from clawsweep.fix.patch_rules import check_patch
from clawsweep.output import escape
from clawsweep.source.index import Index

# In a title or a commit message these would mention someone, close another issue or skip the checks.
_ACTIVE = re.compile(r"[@#\[\]]|://|\bGH-", re.IGNORECASE)


def title_of(handover: Handover, number: int) -> str:
    return clip_line(escape.line(_ACTIVE.sub(" ", handover.title[:1000])), 100) or f"Settle issue {number}"


def checked_commit(clone: Clone, handover: Handover) -> str:
    """Return a commit of the handover's patch on its base, or raise Blocked.

    The base must be part of main or of the job's branch.
    """
    git, base = clone.git, handover.base
    line = clone.tip if handover.is_repair else clone.main
    try:
        if not (base and line and git.is_ancestor(base, line)):
            raise Rejected("it starts from a commit that is not on the branch")
        return _commit(clone, handover, base)
    except Rejected as error:
        raise Blocked(f"the worker's patch was refused: {error}") from error


def is_pushed(clone: Clone, commit: str) -> bool:
    """Return whether the branch has the commit's content.

    A run that was killed after its push made another commit of the same patch.
    """
    trees = clone.git.text("rev-parse", f"{commit}^{{tree}}", f"{clone.tip}^{{tree}}").split() if clone.tip else []
    return len(set(trees)) == 1


def continuing_branch(clone: Clone, handover: Handover, commit: str) -> str:
    """Return a commit of the same content that follows the branch's tip.

    It replaces what a killed run pushed, with no forced push.
    """
    git, tip = clone.git, clone.tip
    if tip is None or git.is_ancestor(tip, commit):
        return commit
    if git.text("rev-list", "--invert-grep", "--fixed-strings", f"--grep={_trailer(clone)}", f"{clone.main}..{tip}"):
        raise Blocked(f"the branch {clone.job.target_branch} holds someone else's commits")
    parents = git.text("merge-base", "--independent", tip, f"{commit}^").split()
    flags = [part for parent in parents for part in ("-p", parent)]
    return git.text("commit-tree", f"{commit}^{{tree}}", *flags, stdin=_message(clone, handover).encode())


def _commit(clone: Clone, handover: Handover, base: str) -> str:
    check_places(handover.files)
    clone.narrow_to(handover.files)
    workspace, patch = clone.check_out(base), handover.patch
    before = read_contents(workspace.root, handover.files)
    edits = [Edit(path, text_of(before[path]), after) for path, after in handover.files.items()]
    edits = [edit for edit in edits if edit.before != edit.after]
    if not (patch and edits):
        raise Rejected("it is empty")
    index = Index(workspace, workspace.files())
    if unseen := [edit.path for edit in edits if edit.before is not None and not index.file(edit.path)]:
        raise Rejected(f"{unseen[0]} is a file that a fix may not write")
    is_strict = clone.job.is_strict_bug and not handover.is_repair
    check_patch(workspace, index, edits, None, needs_source=is_strict)
    check_proof(patch, configured_checks(clone.bot, workspace), needs_failing_test=is_strict)
    check_reviewed(handover.files, handover.reviewed_files)
    diff = render_diff(edits)
    commit = commit_diff(workspace, diff, [edit.path for edit in edits], base, _message(clone, handover))
    if diff != patch.diff:
        raise Rejected("its files are not the patch that was validated; does a validation command rewrite them?")
    return commit


def _message(clone: Clone, handover: Handover) -> str:
    return f"{title_of(handover, clone.job.number)}\n\n{_trailer(clone)}\n"


def _trailer(clone: Clone) -> str:
    return f"Clawsweep-Job: {clone.job.cluster_id}"
