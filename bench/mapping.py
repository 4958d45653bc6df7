"""Measures `map` on clones: who owns each source file, the time of a first and a repeat map, and memory.

    python -m bench.mapping CLONE... [--peer "path/to/clawpatch"] [--runs 5] [--copies 10]

State and cache go to temporary folders, so the clones stay as they are. `--copies` also maps a repository made of
that many copies of each clone. Unix only.
"""

import argparse
import json
import shlex
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from bench.measure import OURS, Cost, median, multiply, timed
from clawsweep.source.index import Index
from clawsweep.source.languages import is_source
from clawsweep.workspace import open_workspace


def run(program: list[str], clone: Path, scratch: Path, command: str) -> Cost:
    arguments = [*program, "--state-dir", str(scratch / "state"), command, "--json", "--quiet"]
    return timed(arguments, clone, {"XDG_CACHE_HOME": str(scratch / "cache")})


def source_files(clone: Path) -> list[str]:
    """Judged by the policy that reviews use, which reads every file whole."""
    workspace = open_workspace(clone)
    index = Index(workspace, workspace.files())
    texts = ((path, index.policy.read(path)) for path in index.snapshot.paths)
    return [path for path, text in texts if type(text) is str and is_source(path, text[:2].encode())]


def ownership(state: Path, sources: list[str]) -> tuple[int, float]:
    """The number of features, and the share of source files with exactly one owner (apart from owners of symbols)."""
    features = [json.loads(path.read_text()) for path in (state / "features").glob("*.json")]
    owners = Counter(file["path"] for one in features for file in one["ownedFiles"] if not file.get("symbols"))
    return len(features), sum(owners[path] == 1 for path in sources) / max(len(sources), 1)


def measure(label: str, program: list[str], clone: Path, sources: list[str], runs: int) -> None:
    firsts, repeats = [], []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            run(program, clone, scratch, "init")
            shutil.rmtree(scratch / "cache", ignore_errors=True)
            firsts.append(run(program, clone, scratch, "map"))
            repeats.append(run(program, clone, scratch, "map"))
            features, share = ownership(scratch / "state", sources)
    first, repeat = median(firsts), median(repeats)
    times = f"{first.wall:.2f} ({first.cpu:.2f}) | {repeat.wall:.2f} ({repeat.cpu:.2f})"
    print(f"| {clone.name} | {label} | {len(sources)} | {features} | {share:.1%} | {times} | {first.megabytes:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--peer", type=shlex.split, help="a command that takes clawpatch's arguments")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--copies", type=int)
    options = parser.parse_args()
    print("| Repository | Tool | Source files | Features | One owner | First s (CPU) | Repeat s (CPU) | MB |")
    print("| --- " * 8 + "|")
    for clone in options.clones:
        sources = source_files(clone)
        measure("clawsweep", OURS, clone, sources, options.runs)
        if options.peer:
            measure("peer", options.peer, clone, sources, options.runs)
        if options.copies:
            with tempfile.TemporaryDirectory() as folder:
                large = multiply(clone, options.copies, Path(folder).resolve() / f"{clone.name} x{options.copies}")
                measure("clawsweep", OURS, large, source_files(large), options.runs)


if __name__ == "__main__":
    main()
