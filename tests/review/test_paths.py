"""Paths, formats and filters of `review`."""

import json
import subprocess

import pytest

from tests.review.helpers import CALC, MARKED, accounts, answer_with, finding, mock_review, places
from tests.support.project import CLAWSWEEP


@pytest.fixture
def shop(project):
    before = {"billing/tax.py": CALC, "old/calc.py": MARKED, "tests/test_tax.py": MARKED, ".env": "A=1\n"}
    project.branch(before, {"billing/tax.py": MARKED, "billing-old.py": MARKED})
    return project


def test_paths_limit_a_change_and_the_rest_is_accounted_for_and_stays_open(shop):
    mock_review(shop)
    result = mock_review(shop, "billing/")
    assert places(result) == [("billing/tax.py", 6)]
    assert accounts(result) == {"billing/tax.py": "cached", "billing-old.py": "not selected"}
    assert result["subject"].endswith("in billing")
    assert shop.json("status")["openFindings"] == 2


def test_a_path_starts_at_the_current_folder(shop):
    command = [*CLAWSWEEP, "review", "tax.py", "--provider", "mock", "--json"]
    done = subprocess.run(command, cwd=shop.root / "billing", capture_output=True, check=True)
    assert places(json.loads(done.stdout)) == [("billing/tax.py", 6)]


def test_an_unchanged_path_is_audited_only_with_all(shop):
    assert mock_review(shop, "old")["usage"]["calls"] == 0
    assert places(mock_review(shop, "--all", "old")) == [("old/calc.py", 6)]


def test_an_audit_takes_tests_last(shop):
    [packet] = shop.json("review", "--all", "--dry-run")["packets"]
    assert packet["files"][-1] == "tests/test_tax.py"


@pytest.mark.parametrize(("path", "words"), [("../x", "outside"), ("biling", "no such file"), (".env", "secret")])
def test_a_bad_path_gets_one_message_and_changes_nothing(shop, path, words):
    done = shop.run("review", path, "--provider", "mock", status=2)
    assert (done.stdout, done.stderr.count("error: "), words in done.stderr) == ("", 1, True)
    assert not (shop.root / ".clawpatch").exists()


def test_the_report_goes_to_standard_output_or_a_file(shop):
    sarif = json.loads(shop.run("review", "--provider", "mock", "--format", "sarif").stdout)
    assert len(sarif["runs"][0]["results"]) == 2
    assert mock_review(shop, "billing", "-o", "../out.json")["report"].endswith("out.json")
    assert json.loads(shop.read("../out.json"))["findings"] == 1


def test_min_severity_hides_findings_says_so_and_lifts_no_gate(shop, codex):
    answer_with(codex, finding("values[1]", 6, "billing/tax.py", severity="medium"))
    done = shop.run("review", "--min-severity", "high", "--fail-on", "medium", status=9)
    assert "Wrong divisor" not in done.stdout
    assert "1 more finding below high" in done.stdout


def test_a_costly_review_prints_its_estimate_first_even_when_quiet(project):
    text = "".join(f"note {number} {'word ' * 100}\n" for number in range(2200))
    project.branch({}, {"a.md": text, "b.md": text})
    done = project.run("review", "--provider", "mock", "--max-calls", "1", "-q", status=5)
    assert done.stderr.startswith("warning: this review sends about")
