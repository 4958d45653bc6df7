"""Builds each case as a repository of its own, which holds no object from after the reviewed commit."""

import shutil
from pathlib import Path

from bench.quality.cases import Subject
from clawsweep.repo.git import Git

HISTORY = 200  # commits


def build(subject: Subject, clone: Path) -> None:
    """Checks a commit out as the branch `change` off `main`, or for an audit the fix's parent as `main`."""
    if subject.checkout.is_dir():
        return
    source, case = Git(clone), subject.case
    if case.fix:
        subject.fix_patch.parent.mkdir(parents=True, exist_ok=True)
        subject.fix_patch.write_bytes(source.raw("show", "--no-ext-diff", "--format=%B", case.fix))
    head = source.text("rev-parse", f"{case.fix}^" if subject.audited else case.commit)
    draft = subject.checkout.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    git = Git(draft)
    git.raw("init", "-q", "--template=", f"--initial-branch={'main' if subject.audited else 'change'}")
    _copy_history(source, head, git)
    git.raw("reset", "-q", "--hard", head)
    if not subject.audited:
        git.raw("branch", "main", "HEAD^")
    draft.rename(subject.checkout)


def _copy_history(source: Git, head: str, target: Git) -> None:
    # `fetch --depth` counts along every parent, which brings thousands of commits where there are merges.
    rows = [line.split() for line in source.text("rev-list", "--parents", f"-{HISTORY}", head).splitlines()]
    kept = {row[0] for row in rows}
    edge = [commit for commit, *parents in rows if not kept.issuperset(parents)]
    wanted = "".join(f"--shallow {commit}\n" for commit in edge) + f"{head}\n"
    pack = source.raw("pack-objects", "--revs", "--stdout", "--window=0", "--compression=1", stdin=wanted.encode())
    if edge:
        (target.root / ".git/shallow").write_text("".join(f"{commit}\n" for commit in edge))
    target.raw("index-pack", "--stdin", stdin=pack)


def change_of(subject: Subject) -> bytes:
    """Returns the commit's message and diff."""
    return Git(subject.checkout).raw("show", "--no-ext-diff", "--format=%B", "HEAD")


def changed_paths(subject: Subject) -> set[str]:
    """Returns the files that the review is about."""
    if subject.audited:
        return {subject.audited}
    return set(Git(subject.checkout).fields("diff", "--name-only", "-z", "main", "HEAD"))
