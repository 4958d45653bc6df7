"""Renames a function at its declaration only, and counts how often the built-in checks report a use that is left.

    python -m bench.renames --suffixes .py [--cases 30] [--misses] CLONE

The functions are a seeded sample, picked by text so that the resolver has no say: product code declares the name once,
and another file calls it. A library's function of the same name can still pass for a caller, and counts as a miss.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from bench.checks import IDENTITY, diff_of
from bench.scratch import scratch_clone
from clawsweep.checks import run_checks
from clawsweep.repo.git import Git
from clawsweep.repo.policy import is_test
from clawsweep.repo.snapshots import Revision
from clawsweep.source.index import Index, SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve import COMMENT
from clawsweep.workspace import open_workspace

Places = list[tuple[SourceFile, Symbol]]


def called_functions(index: Index, suffixes: tuple[str, ...]) -> Iterator[tuple[Places, str]]:
    """Yields the declarations of a function, which in C include its prototypes, and a line that calls it."""
    files = list(filter(None, (index.file(path) for path in index.snapshot.paths if path.endswith(suffixes))))
    declared: dict[str, Places] = defaultdict(list)
    for file in files:
        for symbol in file.outline.symbols:
            declared[symbol.name].append((file, symbol))
    for name in Random(0).sample(sorted(declared), len(declared)):
        places = declared[name]
        bodies = [place for place in places if not place[0].path.endswith(".h")]
        is_plain = all(one.kind == "function" and not one.local and not is_test(file.path) for file, one in places)
        if len(bodies) == 1 and is_plain and re.fullmatch(r"(?!__)\w{5,}", name):
            call = re.compile(rf"""^[^"'`#]*(?<![\w$]){name}\(""")
            others = (file for file in files if name in file.text and file not in dict(places))
            lines = ((file.path, at, text) for file in others for at, text in enumerate(code_of(file), 1))
            if caller := next((f"{path}:{at} {text.strip()}" for path, at, text in lines if call.match(text)), None):
                yield places, caller


def code_of(file: SourceFile) -> list[str]:
    """Returns the lines of a file, with comments and documentation emptied."""
    text = re.sub(r'(?s)""".*?"""', lambda prose: "\n" * prose[0].count("\n"), file.text)
    return ["" if COMMENT.match(line) or line.lstrip().startswith("#") else line for line in text.split("\n")]


def renamed(git: Git, places: Places) -> str:
    """Returns a commit on top of HEAD that gives the declarations another name."""
    git.raw("read-tree", "HEAD")
    for file in dict(places):
        lines = git.raw("show", f"HEAD:{file.path}").split(b"\n")
        for symbol in (symbol for home, symbol in places if home is file):
            name = re.compile(rb"\b%s\b" % symbol.name.encode())
            lines[symbol.line - 1] = name.sub(rb"\g<0>2", lines[symbol.line - 1], count=1)
        blob = git.raw("hash-object", "-w", "--stdin", stdin=b"\n".join(lines)).decode().strip()
        git.raw("update-index", "--cacheinfo", f"100644,{blob},{file.path}")
    return git.text(*IDENTITY, "commit-tree", git.text("write-tree"), "-p", "HEAD", "-m", "Rename")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path, metavar="CLONE")
    parser.add_argument("--suffixes", required=True, help="of the language's files, with commas between")
    parser.add_argument("--cases", type=int, default=30)
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    with scratch_clone(options.clone) as git:
        index = Index(open_workspace(git.root), Revision(git, git.text("rev-parse", "HEAD")))
        cases = list(islice(called_functions(index, tuple(options.suffixes.split(","))), options.cases))
        caught = 0
        for places, caller in cases:
            is_caught = any(one.check == "removed-function" for one in run_checks(diff_of(git, renamed(git, places))))
            caught += is_caught
            if options.misses and not is_caught:
                print(f"  {places[0][0].path} {places[0][1].qualified} <- {caller}"[:220])
        print(f"{options.clone.name}: caught {caught} of {len(cases)}")


if __name__ == "__main__":
    main()
