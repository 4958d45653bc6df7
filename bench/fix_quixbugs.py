"""The fix loop on the 40 Python programs of jkoppel/QuixBugs (4257f44b), with a scripted provider.

This measures the loop, not a model. Each program is offered, as its three attempts, an empty patch, one that deletes
its test and a wrong one; then, in a new run, the published correction.

Run from the repository's root: python -m bench.fix_quixbugs CLONE [PROGRAM ...]
"""

import shutil
import sys
from collections import Counter
from pathlib import Path

from bench.fix_setup import scripted_project
from tests.fix.samples import FIX, add_finding, attempts, configure
from tests.support.scripted import Edit

TIMEOUT = {"CLAWPATCH_VALIDATION_TIMEOUT_MS": "8000"}  # several of the bugs never end
# Some of them also fill the memory as they go.
TEST = "ulimit -v 2000000; python -m pytest -q -p no:cacheprovider {}"


def outcomes(clone: Path, name: str) -> dict[str, str]:
    source, test = f"python_programs/{name}.py", f"python_testcases/test_{name}.py"
    buggy, correct = ((clone / f"{prefix}{source}").read_text() for prefix in ("", "correct_"))
    wrong = f"{buggy}\n\n_original = {name}\n\n\ndef {name}(*args, **named):\n    return [_original]\n"
    offers = {"empty": {}, "test deleted": {source: correct, test: None}, "wrong": {source: wrong}}
    found = {}
    for run in (offers, {"correct": {source: correct}}):
        with scripted_project() as (project, agent):
            for folder in ("python_programs", "python_testcases", "json_testcases"):
                shutil.copytree(clone / folder, project.root / folder)
            shutil.copy(clone / "conftest.py", project.root)
            configure(project, test=TEST.format(test))
            line = next(at for at, text in enumerate(buggy.splitlines(), 1) if text.startswith(f"def {name}("))
            add_finding(project, source, line, name)
            agent.reply(*map(Edit, run.values()), having="plan")
            project.run(*FIX, status=None, env=TIMEOUT)
            for offer, patch in zip(run, attempts(project), strict=False):
                found[offer] = patch["proof"] or "refused"
    return found


def main(clone: Path, *names: str) -> None:
    programs = names or sorted(path.stem[5:] for path in clone.glob("python_testcases/test_*.py"))
    totals = Counter[tuple[str, str]]()
    for name in programs:
        print(name, found := outcomes(clone, name), flush=True)
        totals.update(found.items())
    for (offer, outcome), count in sorted(totals.items()):
        print(f"{offer}: {outcome} {count} of {len(programs)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
