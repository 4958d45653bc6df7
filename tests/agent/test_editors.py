"""The editor recipes of docs/agents.md, on real output."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.review.helpers import BROKEN, CALC, answer_with, finding
from tests.support.programs import require_program

PAGE = (Path(__file__).parents[2] / "docs/agents.md").read_text()


def recipe(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def root(project, codex, monkeypatch):
    project.branch({"my calc.py": CALC}, {"my calc.py": BROKEN})
    serious = finding(path="my calc.py", reasoning="See other.py:9: high: no finding.")
    answer_with(codex, serious, finding("def mean(values):", 1, "my calc.py", title="Vague name", severity="low"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return project.root


def test_the_task_for_vs_code_matches_each_finding_once(root):
    [task] = json.loads(recipe("json"))["tasks"]
    output = subprocess.run(task["command"], shell=True, cwd=root, capture_output=True, text=True, check=True).stdout
    script = (
        "const [p, text] = process.argv.slice(1); console.log(JSON.stringify(text.split('\\n').map(l => l.match(p))))"
    )
    pattern = task["problemMatcher"]["pattern"]
    matches = json.loads(subprocess.check_output([require_program("node"), "-e", script, pattern["regexp"], output]))
    found = [(each[pattern["file"]], each[pattern["line"]], each[pattern["message"]][:9]) for each in matches if each]
    assert found == [("my calc.py", "2", "high: Wro"), ("my calc.py", "1", "low: Vagu")]


def test_make_fills_the_quickfix_list_of_vim(root):
    save = "call writefile(map(getqflist(), {_, e -> bufname(e.bufnr) . '|' . e.lnum . '|' . e.text[:8]}), '../list')"
    (root.parent / "vimrc").write_text(recipe("vim"))
    vim = [require_program("vim"), "-Nes", "-u", "../vimrc", "-c", "silent make!", "-c", save, "-c", "qa!"]
    subprocess.run(vim, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    assert (root.parent / "list").read_text().splitlines() == ["my calc.py|2|high: Wro", "my calc.py|1|low: Vagu"]
