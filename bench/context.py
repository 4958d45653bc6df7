"""Replays real commits through `ci`, and measures what the model would be shown. The clones are not changed.

    python -m bench.context [--tool "path/to/clawpatch"] [--commits 10] [--misses] CLONE [CLONE ...]

A stand-in for `codex` keeps each prompt and finds nothing. What should be shown is picked by text alone.

  seen        added lines that are in a prompt
  called      declarations in a prompt, of the functions that added lines call and that are declared once
  forgotten   commits with one file left out, as if forgotten, where a line that should have changed is in a prompt

Calls, size and time are means for a commit, from empty state and cache.
"""

import argparse
import os
import re
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bench.checks import without
from bench.measure import OURS, Cost, timed
from bench.resolver import Tally
from bench.scratch import scratch_clone
from clawsweep.repo.git import Git
from clawsweep.repo.policy import is_test
from clawsweep.source.languages import language_of
from clawsweep.source.resolve import COMMENT

MOST_FILES, MOST_ADDED = 12, 600
SHORTEST_LINE = 20  # a shorter one is in any prompt by chance
DECLARED = re.compile(
    r"\b(?:defp?|func(?: \(.*?\))?|fn|fun|function|class|struct|const|static|public|private|internal)\b"
    r"[^=(]*?(\w{5,})\s*(?:<[^>]*>)?\("
)
IMPORT = re.compile(r"(import|from|use|using|require|alias|#include)\b")
CODEX = """
import json, os, pathlib, sys
if "exec" not in sys.argv:
    sys.exit(print("codex-cli 0.169.0"))
options = dict(zip(sys.argv, sys.argv[1:]))
schema = json.loads(pathlib.Path(options["--output-schema"]).read_text())
def least(rule):
    rule = schema["$defs"][rule["$ref"].split("/")[-1]] if "$ref" in rule else rule
    if "anyOf" in rule or "enum" in rule:
        return least(rule["anyOf"][-1]) if "anyOf" in rule else rule["enum"][0]
    if "properties" in rule:
        return {key: least(inner) for key, inner in rule["properties"].items()}
    return {"array": [], "string": "none", "boolean": False, "integer": 1}.get(str(rule["type"]))
pathlib.Path(__file__).with_name(f"{os.getpid()}.prompt").write_bytes(sys.stdin.buffer.read())
text = json.dumps(least(schema))
if output := options.get("--output-last-message") or options.get("-o"):
    pathlib.Path(output).write_text(text)
print(json.dumps({"type": "item.completed", "item": {"type": "agent_message", "text": text}}))
print(json.dumps({"type": "turn.completed", "usage": {}}))
"""


class Commit:
    """The source lines that a commit adds and removes, by path. One with many files or a rename has none."""

    def __init__(self, git: Git, sha: str) -> None:
        self.git, self.sha = git, sha
        rows = [row.split("\t") for row in git.text("diff", "--name-status", "-M", f"{sha}^", sha).splitlines()]
        is_ordinary = len(rows) <= MOST_FILES and all(len(row) == 2 for row in rows)
        self.status = {row[1]: row[0] for row in rows if is_ordinary and language_of(row[1])}
        diffs = {path: git.text("diff", "-U0", f"{sha}^", sha, "--", path).partition("\n@@")[2] for path in self.status}
        self.added = {line for diff in diffs.values() for line in _lines(diff, "+")}
        self.removed = {path: _lines(diff, "-") for path, diff in diffs.items()}

    def called(self) -> Iterator[str]:
        """Yields the unchanged first line of each function that an added line calls."""
        names = {name for line in self.added if not COMMENT.match(line) for name in re.findall(r"(\w{8,})\(", line)}
        patterns = [part for name in names for part in ("-e", name)]
        suffixes = {f"*{Path(path).suffix}" for path in self.status}
        hits = self.git.attempt("grep", "-hwF", *patterns, self.sha, "--", *suffixes).stdout if names else b""
        lines = [line.strip() for line in hits.decode(errors="replace").splitlines() if not COMMENT.match(line)]
        declared = [(name, line) for line in lines for name in names.intersection(DECLARED.findall(line))]
        counts = Counter(name for name, _ in declared)
        yield from (line for name, line in declared if counts[name] == 1 and line not in self.added)

    def forgettable(self) -> Iterator[tuple[str, set[str]]]:
        """Yields a file with its rewritten lines that name a function whose declaration another file rewrites."""
        edited = [path for path, status in self.status.items() if status == "M" and not is_test(path)]
        for path in edited:
            others = [other for other in edited if other != path]
            names = {name for other in others for line in self.removed[other] for name in DECLARED.findall(line)}
            uses = {line for line in self.removed[path] if names.intersection(re.findall(r"\w+", line))}
            versions = [f"{self.sha}{side}:{other}" for other in others for side in ("", "^")]
            elsewhere = self.git.text("show", *versions) if uses else ""
            if uses := {line for line in uses if not (IMPORT.match(line) or COMMENT.match(line) or line in elsewhere)}:
                yield path, uses


def _lines(diff: str, sign: str) -> set[str]:
    return {text for line in diff.split("\n") if line[:1] == sign and len(text := line[1:].strip()) >= SHORTEST_LINE}


def prompts_of(tool: list[str], git: Git, commit: str) -> tuple[list[str], Cost]:
    git.raw("checkout", "--quiet", "--force", "--detach", commit)
    git.raw("clean", "-qfdx")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "codex").write_text(f"#!{sys.executable} -IS{CODEX}")
        Path(folder, "codex").chmod(0o755)
        variables = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "XDG_CACHE_HOME": folder}
        cost = timed([*tool, "ci", "--since", "HEAD^", "--provider", "codex", "--quiet"], git.root, variables)
        return [path.read_text(errors="replace") for path in Path(folder).glob("*.prompt")], cost


def measure(git: Git, options: argparse.Namespace) -> str:
    tally = Tally(prints_misses=options.misses)
    runs: list[tuple[list[str], Cost]] = []
    for sha in git.text("rev-list", "--no-merges", "--min-parents=1", f"-{options.depth}", "HEAD").split():
        if min(len(runs), tally.all["forgotten"]) >= options.commits:
            break
        commit = Commit(git, sha)
        if len(runs) < options.commits and 0 < len(commit.added) <= MOST_ADDED:
            runs.append(prompts_of(options.tool, git, sha))
            shown = "\n".join(runs[-1][0])
            for name, lines in (("seen", commit.added), ("called", commit.called())):
                for line in lines:
                    tally.add(name, line in shown, f"{sha[:10]} {line}")
        for path, uses in islice(commit.forgettable(), int(tally.all["forgotten"] < options.commits)):
            shown = "\n".join(prompts_of(options.tool, git, without(git, sha, path))[0])
            tally.add("forgotten", any(line in shown for line in uses), f"{sha[:10]} {path} {min(uses)}")
    sums = [(len(prompts), len("".join(prompts).encode()) / 1000, cost.wall, cost.cpu) for prompts, cost in runs]
    calls, size, wall, cpu = (sum(column) / len(runs) for column in zip(*sums, strict=True))
    return f"{len(runs)} commits  {tally}  {calls:.1f} calls  {size:.1f} kB  {wall:.2f} s, CPU {cpu:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--tool", type=shlex.split, default=OURS, help="the command to measure")
    parser.add_argument("--commits", type=int, default=10, help="of each kind, in each clone")
    parser.add_argument("--depth", type=int, default=600, help="how many commits to look through")
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    for clone in options.clones:
        with scratch_clone(clone) as git:
            print(f"{clone.name}: {measure(git, options)}", flush=True)


if __name__ == "__main__":
    main()
