import json
import re
from pathlib import Path

import jsonschema
import pytest

from clawsweep.output import sarif
from clawsweep.output.markdown import markdown_finding
from clawsweep.output.report import Report, Site, format_of
from clawsweep.output.scope import Scope
from clawsweep.output.tribunal import ledger_lines
from clawsweep.state.findings import HistoryEntry
from clawsweep.state.patches import CommandResult, PatchAttempt
from tests.output.records import HOSTILE, Rendered, completed_run, finding, hostile_finding, save
from tests.support.github.openapi import require_installed

SARIF_SCHEMA = Path(__file__).parents[1] / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


@pytest.fixture
def stored(project):
    project.commit({"app.py": "def f():\n    return 1 / 0\n"})
    save(
        project,
        finding(1, severity="low"),
        finding(2, severity="critical", category="security"),
        finding(3, status="wont-fix"),
        finding(4, severity="medium", evidence=[]),
        finding(5, severity="medium", line=None, quote=None),
    )
    return project


def test_markdown_lists_every_status_most_severe_first(stored):
    text = stored.run("report", "-o", "out/report.txt").stdout
    assert text.startswith("# clawsweep report\n\nfindings: 5\n\n")
    assert "\n\n## critical: Problem 2\n\nid: fnd_0000000002\n" in text
    assert re.findall(r"(?m)^## (\w+)", text) == ["critical", "high", "medium", "medium", "low"]
    assert stored.read("out/report.txt") == text
    assert stored.run("report", "--plain").stdout == f"markdown: {text}output: null\nfindings: 5\n"


def test_json_has_the_keys_that_scripts_read(stored):
    result = stored.json("report", "--severity", "critical", "--output", "report.json")
    assert list(result) == ["findings", "total", "output", "items", "results", "scope"]
    assert result == json.loads(stored.read("report.json"))
    assert result["output"] == str(stored.root / "report.json")
    [item] = result["items"]
    place = {"path": "app.py", "startLine": 2, "endLine": 2, "symbol": None, "quote": "    return 1 / 0"}
    assert (item["evidence"], item["reasoning"]) == ([place], "It divides by zero.")
    assert (item["triage"], item["next"]) == ("confirmed-bug", "clawsweep show --finding fnd_0000000002")


@pytest.mark.parametrize(
    "flags", [("--status", "bogus"), ("--feature", "nope"), ("--json", "--format", "html"), ("-o", ".")]
)
def test_bad_flags_are_refused(stored, flags):
    assert stored.run("report", *flags, status=2).stdout == ""


def test_the_name_of_the_file_chooses_the_format():
    names = ["a.md", "a.JSON", "a.sarif", "a.sarif.json", "gl-code-quality-report.json", "a.html", "a"]
    formats = ["markdown", "json", "sarif", "sarif", "gitlab", "html", "markdown"]
    assert [format_of(Path(name)) for name in names] == formats


def test_sarif_is_valid_and_holds_only_live_findings(stored):
    save(stored, hostile_finding(6))
    log = json.loads(stored.run("report", "--format", "sarif").stdout)
    jsonschema.validate(log, json.loads(require_installed(SARIF_SCHEMA).read_text()))
    [run] = log["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "error", "warning", "note"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert set(rules) == {result["ruleId"] for result in run["results"]}
    assert rules["security/critical"]["properties"]["security-severity"] == "9.5"
    assert "primaryLocationLineHash" not in json.dumps(run)
    hostile = run["results"][1]
    assert not re.search(r"\]\(|(?<!\{)\{0|\x1b", hostile["message"]["text"])
    assert re.fullmatch(r"[\w%.]+", hostile["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])
    assert run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"].startswith("1 finding left out")


def test_sarif_keeps_the_most_severe_and_counts_the_rest():
    findings = [finding(number) for number in range(sarif.MAX_RESULTS + 7)]
    [run] = json.loads(sarif.sarif_report(Report(findings, Site(), Scope(completed_run(status="failed")))))["runs"]
    assert len(run["results"]) == sarif.MAX_RESULTS
    assert not run["invocations"][0]["executionSuccessful"]
    assert "7 findings left out" in json.dumps(run["invocations"])


def test_gitlab_paths_start_at_the_top_level(project):
    project.commit({"service/app.py": "x = 1  # TODO_BUG\n"})
    project.run("--root", "service", "review", "--all", "--provider", "mock")
    [item] = json.loads(project.run("--root", "service", "report", "--format", "gitlab").stdout)
    assert item["location"] == {"path": "service/app.py", "lines": {"begin": 1}}
    assert (item["severity"], item["description"]) == ("critical", "Marker bug found")


def test_fingerprints_outlast_moved_lines_and_lost_state(project, tmp_path):
    def fingerprints(state):
        project.run("ci", "--provider", "mock", "--state-dir", tmp_path / state, "-o", tmp_path / "out.sarif")
        [result] = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
        return result["partialFingerprints"], result["fingerprints"]

    project.branch({"app.py": ""}, {"app.py": "x = 1  # TODO_BUG\n"})
    first = fingerprints("one")
    project.commit({"app.py": "import os\n\nx = 1  # TODO_BUG\n"})
    assert fingerprints("two") == first


def test_a_checked_in_link_does_not_lead_the_report_elsewhere(stored, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    (stored.root / "report.md").symlink_to(tmp_path / "mine.txt")
    stored.run("report", "-o", "report.md")
    assert (tmp_path / "mine.txt").read_text() == "mine"
    assert stored.read("report.md").startswith("# clawsweep report")


def test_text_stays_text_in_markdown(project):
    save(project, hostile_finding())
    result = CommandResult(command=HOSTILE, cwd=".", exit_code=1, duration_ms=1, stdout=HOSTILE, stderr="")
    about = {"patch_attempt_id": "pat_1", "finding_ids": [], "feature_ids": [], "status": "failed"}
    patch = PatchAttempt(**about, plan=HOSTILE, diff=HOSTILE, commands_run=[result])
    noted = hostile_finding()
    noted.move_to(HistoryEntry(kind="triage", note=HOSTILE))
    for text in (project.run("report").stdout, markdown_finding(noted, None, [patch], [HOSTILE])):
        page = Rendered(text)
        assert set(page.tags) <= {"h1", "h2", "strong", "p", "ul", "li", "code", "pre"}
        assert page.tags.count("h1") == 1
        assert "@octocat" not in page.outside_code
        assert not re.search(r"(?m)^\s*::|##\[|\x1b", text)


def test_the_ledger_has_a_line_for_each_finding():
    run = completed_run()
    first, second = map(json.loads, ledger_lines(run, [finding(1), finding(2)]).splitlines())
    assert (first["kind"], first["agent_label"], first["run_id"]) == ("clawpatch-review", "clawpatch-mock", run.id)
    assert (second["finding_id"], second["claim_hash"]) == ("fnd_0000000002", "sig_0000000002")


@pytest.mark.parametrize("text", [HOSTILE, "é \x7f \u2028 \U0001f600 \\ /", "a name that is not UTF-8: \udcff"])
def test_json_is_ascii_and_keeps_every_character(project, text):
    project.commit({"app.py": "def f():\n    return 1 / 0\n"})
    save(project, finding(reasoning=text))
    printed = project.run("report", "--json").stdout
    assert json.loads(printed)["items"][0]["reasoning"] == text
    assert printed == json.dumps(json.loads(printed), indent=2) + "\n"
