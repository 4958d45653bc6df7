"""A small project with one real bug, and the patches that a provider might offer for it."""

import json
import shlex
import sys

BUGGY = "def mean(values):\n    return sum(values) / (len(values) + 1)\n"
MENDED = "def mean(values):\n    return sum(values) / len(values)\n"
WRONG = "def mean(values):\n    return sum(values) / (len(values) + 2)\n"
FAR_BELOW = "".join(f"\n\ndef constant_{number}():\n    return {number}\n" for number in range(4))
OLD_TEST = "from calc import mean\n\n\ndef test_zeros():\n    assert mean([0, 0]) == 0\n"
NEW_TEST = "from calc import mean\n\n\ndef test_mean():\n    assert mean([1, 2, 3]) == 2\n"
GOOD = {"calc.py": MENDED, "tests/test_mean.py": NEW_TEST}
BAD = GOOD | {"calc.py": WRONG}
FILES = {
    "pyproject.toml": '[project]\nname = "toy"\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
    ".gitignore": "__pycache__/\nlocal_settings.py\n",
    "README.md": "# Toy\n",
    "calc.py": BUGGY,
    "other.py": "VALUE  =  1\n",
    "tests/test_calc.py": OLD_TEST,
}
FINDING = "fnd_0000000001"
FIX = ("fix", "--finding", FINDING)


def python(code):
    return shlex.join([sys.executable, "-IS", "-c", code])


def configure(project, **commands):
    project.commit({"clawpatch.config.json": json.dumps({"commands": commands})})


def add_finding(project, path="calc.py", line=2, symbol="mean", name=FINDING, quote=None, **fields):
    quote = quote or project.read(path).splitlines()[line - 1]
    record = {
        "findingId": name,
        "featureId": "",
        "title": "The mean is too small",
        "status": "open",
        "category": "bug",
        "severity": "high",
        "confidence": "high",
        "evidence": [{"path": path, "startLine": line, "endLine": line, "symbol": symbol, "quote": quote}],
        "reasoning": "It divides by one too many.",
        "recommendation": "Divide by the count.",
        "signature": f"sig{name[3:]}",
        "createdByRunId": "run",
        "lastSeen": {"branch": project.git("branch", "--show-current"), "commit": project.git("rev-parse", "HEAD")},
    }
    project.write({".clawpatch/.gitignore": "*\n", f".clawpatch/findings/{name}.json": json.dumps(record | fields)})


def tree(project):
    """Every file's bytes and mode, and every folder, apart from git's, ours and pytest's."""
    paths = ((path, path.relative_to(project.root)) for path in project.root.rglob("*"))
    return {
        name.as_posix(): path.is_file() and (path.read_bytes(), path.stat().st_mode)
        for path, name in paths
        if name.parts[0] not in (".git", ".clawpatch", ".pytest_cache")
    }


def verdicts(outcome):
    """A scripted answer that gives every finding in the prompt this outcome."""

    def answer(call):
        names = [line.split()[2] for line in call.prompt.splitlines() if line.startswith("## Finding ")]
        return {"verdicts": [{"finding": name, "outcome": outcome, "reasoning": "Traced."} for name in names]}

    return answer


def attempts(project):
    return sorted(project.records("patches"), key=lambda patch: patch["createdAt"])


def hook(folder, name, script):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
