"""`--lint-report`."""

import json
import subprocess
import sys

import pytest

from tests.review.helpers import mock_review, places, prompt

BEFORE = "import os\n\n\ndef f():\n    return 1\n"
AFTER = BEFORE.replace("return 1", "return missing")


def sarif(*results, **run):
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Tidy"}}, "results": results} | run]})


def result(text, uri="my app.py", line=5, **fields):
    place = {"artifactLocation": uri if isinstance(uri, dict) else {"uri": uri}, "region": {"startLine": line}}
    return {"ruleId": "T1", "message": {"text": text}, "locations": [{"physicalLocation": place}]} | fields


@pytest.fixture
def app(project):
    project.branch({"my app.py": BEFORE}, {"my app.py": AFTER})
    return project


def test_ruffs_diagnostics_on_changed_lines_become_its_findings_until_it_drops_them(app):
    def review(*flags, **options):
        ruff = [sys.executable, "-m", "ruff", "check", "--no-cache", "--select", "F", "--output-format", "sarif"]
        report = subprocess.run(ruff, cwd=app.root, capture_output=True, text=True).stdout
        return app.run("review", "--lint-report", "-", *flags, stdin=report, **options).stdout

    assert "(already reported; do not repeat) my app.py:5 F821" in review("--show-prompts")
    printed = review("--provider", "none", "--fail-on", "medium", status=9)
    assert printed.startswith("my app.py:5: medium: F821 Undefined name `missing`")
    assert "ruff" in printed.partition("\n")[0] and "F401" not in printed
    app.write({"my app.py": f"{AFTER}\n\nmissing = 1\n"})
    review("--provider", "none")
    assert [each["status"] for each in app.records("findings")] == ["fixed"]


def test_the_ways_that_sarif_names_a_file_rates_a_result_and_silences_one(app):
    first = sarif(
        result("other machine", "file:///ci/build/my%20app.py", level="error"),
        result("windows", "file:///C:/build/my%20app.py"),
        result("by index", {"index": 0}, properties={"security-severity": "9.1"}),
        result("with a base", {"uri": "my%20app.py", "uriBaseId": "SRC"}),
        result("old line", line=1),
        result("another file", "lib/my%20app.py"),
        result("silenced", suppressions=[{"kind": "inSource"}]),
        result("a pass", kind="pass"),
        {"message": {"text": "no place"}},
        artifacts=[{"location": {"uri": "./my%20app.py"}}],
        originalUriBaseIds={"SRC": {"uri": f"{app.root.as_uri()}/"}},
    )
    app.write(
        {"../a.sarif": first.encode("utf-16"), "../b.sarif": sarif(result("second\n# Heading")).encode("utf-8-sig")}
    )
    flags = ("--lint-report", "../a.sarif", "--lint-report", "../b.sarif")
    assert "\n# Heading" not in prompt(app, *flags)
    found = mock_review(app, *flags)
    assert set(places(found)) == {("my app.py", 5)}
    assert {item["title"]: item["severity"] for item in found["items"]} == {
        "T1 by index": "critical",
        "T1 other machine": "medium",
        "T1 windows": "low",
        "T1 with a base": "low",
        "T1 second # Heading": "low",
    }


@pytest.mark.parametrize("text", ["", "[]", '{"runs": [{}]}', sarif(invocations=[{"executionSuccessful": False}])])
def test_what_is_no_finished_report_is_refused_by_name(app, text):
    app.write({"../lint.json": text})
    assert "lint.json" in app.run("review", "--lint-report", "../lint.json", status=2).stderr
    assert not (app.root / ".clawpatch").exists()
