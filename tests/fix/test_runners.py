"""What real test runners report, and which of their failures count as proof."""

import json
import os
import sys
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import pytest

from clawsweep.fix.commands import Check
from clawsweep.fix.patch import Edit
from clawsweep.fix.proof import DefectTests, newly_broken
from clawsweep.fix.test_reports import UNNAMED, read_report, with_report
from clawsweep.fix.test_reports import TestReport as Report
from clawsweep.fix.validation import run_check
from clawsweep.progress import ignore
from tests.fix.samples import hook
from tests.support.programs import require_program


class Suite(NamedTuple):
    """`two` returns 1. In the tests, `red` failed already, `defect` shows that bug, and `lacks` calls no real name."""

    command: str
    source: tuple[str, str]
    test_path: str
    old_tests: str  # with NEW where the patch's tests go
    new_tests: str
    unloadable: str
    others: Mapping[str, str] = MappingProxyType({})


PYTHON = ("calc.py", "def two():\n    return 1\n")
JAVASCRIPT = Suite(
    "node --test",
    ("calc.js", "exports.two = function two() {\n  return 1;\n};\n"),
    "test/calc.test.js",
    "const {describe, it} = require('node:test'), assert = require('assert'), calc = require('../calc');\n"
    "describe('calc', () => {\n  it('green', () => {});\n  it('red', () => {\n    assert.equal(0, 3);\n  });\nNEW});\n",
    "  it('defect', () => {\n    assert.equal(calc.two(), 2);\n  });\n  it('lacks', () => {\n    calc.nope();\n  });\n",
    "  require('../nope');\n",
)
SUITES = {
    "pytest": Suite(
        "python -m pytest -x",
        PYTHON,
        "tests/test_calc.py",
        "import calc\n\ndef test_green():\n    pass\n\ndef test_red():\n    assert 0\n\nNEW",
        "def test_defect():\n    assert calc.two() == 2\n\ndef test_lacks():\n    assert calc.nope()\n",
        "def test_defect():\n    from calc import nope\n    assert calc.two() == 2\n",
    ),
    "unittest": Suite(
        "python -m unittest discover -s tests",
        PYTHON,
        "tests/test_calc.py",
        "import calc, unittest\n\nclass T(unittest.TestCase):\n    def test_red(self):\n        assert 0\n\nNEW",
        "    def test_defect(self):\n        assert calc.two() == 2\n\n"
        "    def test_lacks(self):\n        calc.nope()\n",
        "from calc import nope\n",
    ),
    "node": JAVASCRIPT._replace(command="node --test --test-reporter=spec"),
    "tap": JAVASCRIPT._replace(command="node --test --test-reporter=tap"),
}
SUITES["pytest without its report"] = SUITES["pytest"]._replace(command="PYTEST_ADDOPTS= python -m pytest; exit 1")


def failures(project, suite, new_tests):
    """Return the report of a run without the fix, and the failures in it that show the defect."""
    (path, buggy), old = suite.source, suite.old_tests.replace("NEW", "")
    new = suite.old_tests.replace("NEW", new_tests)
    project.write({path: buggy, suite.test_path: new, **suite.others})
    result, report, _ = run_check(Check("test", suite.command), project.root, "tests-only", ignore)
    assert not result.passed
    edits = [Edit(path, buggy, buggy.replace("1", "2")), Edit(suite.test_path, old, new)]
    return report, DefectTests(edits, []).failing(report)


def check_suite(project, suite):
    before, _ = failures(project, suite, "")
    after, shown = failures(project, suite, suite.new_tests)
    assert ["defect" in name.lower() for name in shown] == [True], after
    assert len(newly_broken(before, after, strict=False)) == 1 + ("lacks" in suite.new_tests.lower())
    assert newly_broken(after, after, strict=True) == []
    unloaded, shown = failures(project, suite, suite.unloadable)
    assert shown == set(), unloaded
    assert newly_broken(before, unloaded, strict=False)


@pytest.mark.parametrize("name", SUITES)
def test_only_a_failure_caused_by_the_defect_counts(project, monkeypatch, name):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    if SUITES[name].command.startswith("node"):
        require_program("node")
    check_suite(project, SUITES[name])


@pytest.mark.parametrize(
    ("command", "script", "added"),
    [
        ("npm run test", "jest", " -- --bail=0 --json --outputFile=/r/jest.json"),
        ("npm test -- a.test.js", "NODE_ENV=test jest", " --bail=0 --json --outputFile=/r/jest.json"),
        ("pnpm run test", "vitest run", " --reporter=default --reporter=junit --outputFile.junit=/r/vitest.xml"),
        ("npm run test", "jest && tsc", ""),
        ("npm run test", "jest --json", ""),
        ("cargo test --workspace", "", " --no-fail-fast"),
        ("cargo test -- --nocapture", "", ""),
        ("cd app && vendor/bin/phpunit", "", " --log-junit /r/phpunit.xml"),
        ("pytest | tee log", "", ""),
        ("./scripts/pytest-all.sh", "", ""),
        ("echo jest", "", ""),
    ],
)
def test_flags_go_only_to_a_command_that_is_plainly_the_runner(tmp_path, command, script, added):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": {"test": script}}))
    assert with_report(command, tmp_path, "/r") == command + added


@pytest.mark.parametrize(
    ("before", "after", "worse"),
    [
        ("1 failed in 0.1s", "1 failed in 0.3s", False),
        ("1 failed in 0.1s", "2 failed in 0.1s", True),
        ("FAIL a\ndone", "FAIL b\ndone", True),
    ],
)
def test_an_unknown_runner_is_compared_by_its_lines(before, after, worse):
    assert bool(newly_broken(Report({UNNAMED: before}), Report({UNNAMED: after}), strict=False)) == worse


def test_a_test_that_no_longer_runs_counts_as_broken():
    assert newly_broken(Report({"a": ""}, {"b", "c"}), Report({"a": ""}, {"b"}), strict=False) == ["c"]


def test_go_events_give_tests_and_readable_output():
    events = [
        {"ImportPath": "x/b", "Action": "build-output", "Output": "b/b_test.go:3:27: undefined: nope\n"},
        {"Package": "x/b", "Action": "output", "Output": "FAIL\tx/b [build failed]\n"},
        {"Package": "x", "Test": "TestOk", "Action": "output", "Output": "--- PASS: TestOk (0.00s)\n"},
        {"Package": "x", "Test": "TestOk", "Action": "pass"},
        {"Package": "x", "Test": "TestTwo", "Action": "output", "Output": "    a_test.go:4: not two\n"},
        {"Package": "x", "Test": "TestTwo", "Action": "fail"},
    ]
    report, text = read_report([], "".join(f"{json.dumps(event)}\n" for event in events), "")
    assert (list(report.failures), report.passed) == (["x::TestTwo", "x/b"], {"x::TestOk"})
    assert text == "    a_test.go:4: not two\nb/b_test.go:3:27: undefined: nope\nFAIL\tx/b [build failed]\n"


def test_maven_is_judged_by_the_reports_of_this_run_only(project):
    def report(name):
        return f'<testsuite><testcase classname="a.T" name="{name}"><error type="E"/></testcase></testsuite>'

    project.write({"target/surefire-reports/TEST-old.xml": report("old"), "new.xml": report("new")})
    os.utime(project.root / "target/surefire-reports/TEST-old.xml", (1, 1))
    hook(project.root, "mvnw", "sleep 0.02; cp new.xml target/surefire-reports/TEST-new.xml; exit 1")
    assert run_check(Check("test", "./mvnw test"), project.root, "after", ignore).result.failed_tests == ["a.T::new"]
