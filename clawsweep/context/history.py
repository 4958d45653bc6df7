"""The earlier commits that made some lines, as prompt text."""

import re

from clawsweep import processes
from clawsweep.changes.target import Target
from clawsweep.repo.git import Git
from clawsweep.repo.hunks import diff_texts
from clawsweep.repo.snapshots import Revision
from clawsweep.secrets import mask
from clawsweep.source.excerpts import Span, numbered, quoted, show_path
from clawsweep.source.index import Index, SourceFile

_MOST_COMMITS = 5
_SECONDS = 30
_LOG = (
    "git",
    "-c",
    "core.quotePath=false",
    "log",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-show-signature",
)
_SIDES = re.compile(r"^--- (?:a/)?(.*)\n\+\+\+ b/(.*)$", re.MULTILINE)
_RANGES = re.compile(r"^@@ -\d+,\d+ \+(\d+),(\d+) @@", re.MULTILINE)


def line_history(target: Target, file: SourceFile, span: Span) -> str:
    """The last commits before the change that touched these lines, each with its message and the lines as it left them.

    git only says where to look. The text comes from an Index of each commit, so the file policy and masking apply.
    """
    git, start = target.workspace.git, target.change.before.sha if target.change else target.head
    if not (git and start):
        return "There is no history."
    renamed = next((each.renamed_from for each in target.files if each.path == file.path), None)
    old = _index_at(target, git, start).file(renamed or file.path)
    if not (old and old.lines):
        return "The file is new."
    first, last = (min(_line_before(old, file, line), len(old.lines)) for line in sorted(span))
    command = [*_LOG, f"--max-count={_MOST_COMMITS}", "--format=%x00%H", f"-L{first},{last}:{old.path}", start]
    log = processes.run(command, cwd=git.root, env=git.environment(), timeout=_SECONDS).stdout
    commits = [_commit(target, git, entry) for entry in log.split("\0")[1:]]
    return "\n".join([f"The last commits, newest first and {_MOST_COMMITS} at most:", *commits])


def _commit(target: Target, git: Git, entry: str) -> str:
    sha, _, patch = entry.partition("\n")
    sides = _SIDES.search(patch)
    path = sides[2].removeprefix(git.prefix) if sides and sides[2].startswith(git.prefix) else None
    file = _index_at(target, git, sha).file(path) if path and not target.index.policy.skip_by_name(path) else None
    if sides and file is None:
        return "## A commit to a file that may not be shown"
    message = git.text("log", "-1", "--format=%cs %B", "--encoding=UTF-8", "--no-notes", sha)
    rows = [f"## {sha[:10]} {show_path(file.path) if file else ''}", quoted(mask(message)[:600])]
    for line, count in _RANGES.findall(patch):
        rows += numbered(file, int(line), int(line) + int(count) - 1) if file else []
    return "\n".join(rows)


def _index_at(target: Target, git: Git, sha: str) -> Index:
    return Index(target.workspace, Revision(git, sha))


def _line_before(old: SourceFile, new: SourceFile, line: int) -> int:
    """The line of the old file that this one was, or that stood in its place."""
    shift = 0
    for hunk in diff_texts([(old.text, new.text)])[0]:
        if line in hunk.new:
            return max(min(hunk.old.start + line - hunk.new.start, hunk.old.stop - 1), 1)
        shift += len(hunk.old) - len(hunk.new) if hunk.new.stop <= line else 0
    return max(line + shift, 1)
