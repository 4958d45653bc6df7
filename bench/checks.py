"""Runs the built-in checks over the history of real repositories.

    python bench/checks.py [--commits 300] [--cases FILE] CLONE [CLONE ...]

First every commit as it was made: each finding is printed, to be judged true or false. Then commits with one file
left out, as if its author had forgotten it: a file whose rewritten lines name a function that another file of the
commit removed or gave a new signature. Not all of those break. `--cases` names the files to leave out instead, as a
JSON list of [clone, commit, path]. The clones are not changed.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from clawsweep.changes.diff import Diff
from clawsweep.changes.target import change_target
from clawsweep.checks import run_checks
from clawsweep.checks.changed_functions import changed_functions
from clawsweep.repo.change import ChangeChoice
from clawsweep.repo.git import Git
from clawsweep.source.index import WORD
from clawsweep.workspace import open_workspace

MOST_FILES = 12  # in a commit from which one is left out
IDENTITY = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")


def diff_of(git: Git, commit: str) -> Diff:
    diff = change_target(open_workspace(git.root), ChangeChoice(since=f"{commit}^", until=commit), gated=False).diff
    assert diff
    return diff


def forgettable(diff: Diff) -> Iterator[str]:
    if len(diff.files) <= MOST_FILES:
        functions = changed_functions(diff, diff.files)
        for file in diff.files:
            if file.old and file.new and file.old.language and not file.renamed_from:
                words = {word for line in file.removed for word in WORD.findall(file.old.lines[line - 1])}
                own = {symbol.name for symbol in file.old.outline.symbols}
                if any(one.symbol.name in words - own and one.symbol.kind == "function" for one in functions):
                    yield file.path


def without(git: Git, commit: str, path: str) -> str:
    git.raw("read-tree", commit)
    git.raw("update-index", "-z", "--index-info", stdin=git.raw("ls-tree", "-z", f"{commit}^", "--", path))
    return git.text(*IDENTITY, "commit-tree", git.text("write-tree"), "-p", f"{commit}^", "-m", "Leave out a file")


def measure(git: Git, commits: int, cases: list[tuple[str, str]] | None) -> None:
    history = git.text("rev-list", "--no-merges", "--min-parents=1", f"--max-count={commits}", "HEAD").split()
    findings, seconds, left_out = 0, [0.0], list(cases or [])
    for commit in history:
        diff = diff_of(git, commit)
        started = time.process_time()
        claims = run_checks(diff)
        seconds.append(time.process_time() - started)
        findings += len(claims)
        for claim in claims:
            print(f"  {commit[:10]} {claim.place.location} {claim.title}")
        left_out += [(commit, path) for path in forgettable(diff)] if cases is None else []
    caught = 0
    for commit, path in left_out:
        claims = [claim for claim in run_checks(diff_of(git, without(git, commit, path))) if claim.place.path == path]
        caught += bool(claims)
        print(f"  left out {commit[:10]} {path}: {claims[0].title if claims else 'nothing found'}")
    print(
        f"{git.root.name}: {findings} findings in {len(history)} commits; caught {caught} of {len(left_out)} left out; "
        f"CPU ms a commit, with parsing: median {sorted(seconds)[len(seconds) // 2] * 1000:.0f}, "
        f"most {max(seconds) * 1000:.0f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--commits", type=int, default=300, help="of each clone")
    parser.add_argument("--cases", type=Path)
    args = parser.parse_args()
    listed = json.loads(args.cases.read_text()) if args.cases else None
    for clone in (path.resolve() for path in args.clones):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
            Git(Path(folder)).raw("clone", "--quiet", "--shared", "--no-checkout", str(clone), clone.name)
            cases = listed and [(commit, path) for name, commit, path in listed if Path(name).name == clone.name]
            measure(Git(Path(folder, clone.name).resolve()), args.commits, cases)


if __name__ == "__main__":
    main()
