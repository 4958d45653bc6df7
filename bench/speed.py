"""Times every command as a whole process, with the instant `mock` provider, beside peers.

    python -m bench.speed SMALL_CLONE LARGE_CLONE [--peer COMMAND]... [--copies 10] [--runs 5] [--only REGEX]

A peer is clawpatch or an earlier clawsweep. Each tool works in a clone of its own, whose last commit adds one marked
line to a source file of median size. `--copies` also measures a repository made of that many copies of the last clone.
Validation commands and `gh` end at once, and the remote is a folder. clawpatch's mock edits no file in a `fix`. The
bot's times include the GitHub fake's.
"""

import argparse
import re
import shlex
import tempfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from bench.measure import OURS, Cost, git, median, multiply
from bench.rows.clone import LAUNCHER, Clone, Row
from bench.rows.local import Local


def costs(clone: Clone, rows: Iterable[Row], options: argparse.Namespace) -> dict[str, Cost]:
    chosen = (row for row in rows if options.only.search(row.name) and (row.peer_has_it or clone.program == OURS))
    return {
        row.name: median((row.before(), clone.run(*row.arguments))[1] for _ in range(options.runs)) for row in chosen
    }


def local_costs(program: list[str], source: Path, options: argparse.Namespace) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        clone = Local(program, source, Path(folder))
        return costs(clone, clone.rows(), options)


def bot_costs(source: Path, options: argparse.Namespace) -> dict[str, Cost]:
    from bench.rows.bot import Bot
    from tests.support.github import FakeGitHub
    from tests.support.scripted import ScriptedAgent

    with (
        tempfile.TemporaryDirectory() as folder,
        FakeGitHub(validate=False) as github,
        closing(ScriptedAgent(Path(folder))) as agent,
    ):
        clone = Bot(OURS, source, Path(folder), github, agent)
        return costs(clone, clone.rows(), options)


def compare(source: Path, options: argparse.Namespace) -> None:
    programs = {"clawsweep": OURS} | {f"peer {number}": peer for number, peer in enumerate(options.peer, 1)}
    columns = {name: local_costs(program, source, options) for name, program in programs.items()}
    columns["clawsweep"] |= bot_costs(source, options) if options.bot else {}
    print(f"\n| {source.name}, {len(git(source, 'ls-files').splitlines()):,} files | {' | '.join(columns)} |")
    print("| --- " * (len(columns) + 1) + "|")
    for row in columns["clawsweep"]:
        found = (column.get(row) for column in columns.values())
        cells = (f"{cost.wall:.2f} s, {cost.megabytes:.0f} MB" if cost else "" for cost in found)
        print(f"| {row} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--peer", type=shlex.split, action="append", default=[], help="takes clawpatch's arguments")
    parser.add_argument("--bot", action="store_true", help="also time the bot's commands")
    parser.add_argument("--copies", type=int)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX", help="the rows whose names match")
    options = parser.parse_args()
    LAUNCHER.submit(int).result()  # before the fakes are imported
    for clone in options.clones:
        compare(clone, options)
    if options.copies:
        with tempfile.TemporaryDirectory() as folder:
            last = options.clones[-1]
            compare(multiply(last, options.copies, Path(folder, f"{last.name} x{options.copies}")), options)


if __name__ == "__main__":
    main()
