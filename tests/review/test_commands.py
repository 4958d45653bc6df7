"""State, config and the command line."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.review.helpers import CALC, MARKED, mock_review, places


@pytest.fixture
def reviewed(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    project.finding_id = mock_review(project)["items"][0]["id"]
    return project


def test_commands_have_clawpatchs_json_keys(reviewed):
    expected = {
        ("review", "--provider", "mock"): "run reviewed findings jobs report next",
        ("status",): "project branch dirty features findings openFindings activeLocks lockFiles lastRun",
        (): "project openFindings",
        ("next",): "finding next",
        ("next", "--status", "fixed"): "finding status next",
        ("show", "--finding", reviewed.finding_id[:7]): "finding feature validation patchAttempts next",
        ("triage", "--finding", reviewed.finding_id[4:8], "--status", "uncertain"): "finding status note next",
        ("clean-locks",): "cleared lockFilesCleared",
    }
    for command, keys in expected.items():
        assert set(keys.split()) <= set(json.loads(reviewed.run("--json", *command).stdout))


def test_piped_output_is_plain_and_has_the_finding_the_account_and_the_keys(reviewed):
    done = reviewed.run("review", "--provider", "mock", "-q")
    assert done.stdout.startswith("calc.py:6: high: Marker bug found [bug]\n  |     return values[1]  # TODO_BUG\n")
    assert f"Next: clawsweep fix --finding {reviewed.finding_id}\n" in done.stdout
    assert "Coverage: 1 file: 1 cached.\nUsage: 0 calls" in done.stdout
    assert "\nfindings: 1\n" in done.stdout
    assert done.stderr == ""


def test_the_suggested_fix_allows_a_dirty_tree_when_there_is_one(reviewed):
    reviewed.write({"new.py": CALC})
    assert mock_review(reviewed)["next"] == f"clawsweep fix --finding {reviewed.finding_id} --allow-dirty"


def test_without_a_model_the_output_says_so(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    assert "No model looked" in project.run("review", "--provider", "none", "--fail-on", "low").stdout


def test_without_a_usable_provider_built_in_findings_are_still_printed(project, tmp_path):
    project.branch({"calc.py": CALC}, {"calc.py": CALC + "def broken(:\n"})
    (tmp_path / "git").symlink_to(shutil.which("git"))
    (tmp_path / "claude").symlink_to(shutil.which("true"))
    done = project.run("review", status=4, env={"PATH": str(tmp_path)})
    assert "calc.py:7" in done.stdout
    assert "--provider claude" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "review --bogus",
        "status --since main",
        "bogus",
        "next --status bogus",
        "review --feature nope",
        "report --feature nope",
        "review --project nope",
        "review --model --json",
        "review --provider nope",
        "review --limit 0",
        "review --since nope",
        "review --since=",
        "review --since=--output=x",
        "review --staged --include-dirty",
        "review --shard 3/2",
        "review --prompt-file nope",
        "status --root nope",
        "triage",
        "show",
    ],
)
def test_bad_usage_is_exit_2_with_one_message(reviewed, arguments):
    done = reviewed.run(*arguments.split(), status=2)
    assert done.stdout == ""
    assert done.stderr.startswith("error: ")


def test_an_unknown_finding_is_exit_1(reviewed):
    assert "not found" in reviewed.run("show", "--finding", "nope", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_with_one_key_works_however_it_is_saved(project, encoding):
    project.commit({"clawpatch.config.json": '{"provider": {"name": "mock"}}\r\n'.encode(encoding)})
    project.write({"calc.py": MARKED})
    assert places(project.json("review")) == [("calc.py", 6)]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('{"provider": {"modle": "a"}}', ["provider.modle", "provider.model"]),
        ('{"stateDir": "../x"}', ["stateDir", "outside"]),
        ('{"stateDir": ".git/hooks"}', ["stateDir", "outside"]),
        ('{"provider": {"codexConfig": {"a": 1}}}', ["codexConfig", "--config"]),
        ('{"exclude": "a"}', ["exclude"]),
        ('{"exclude": ["!"]}', ["exclude"]),
        ('{"exclude": [],}', ["line 1"]),
        ("[" * 9000, ["clawpatch.config.json"]),
        (" " * 1_000_001, ["limit"]),
    ],
    ids=range(9),
)
def test_a_bad_config_is_refused_with_its_cause(project, config, words):
    project.write({"clawpatch.config.json": config})
    message = project.run("review", "--provider", "mock", status=2).stderr
    assert all(word in message for word in words)
    assert not (project.root.parent / "x").exists()


@pytest.mark.parametrize("link", [".clawpatch", ".clawpatch/findings"])
def test_a_checked_in_link_cannot_lead_state_outside(project, tmp_path, link):
    (tmp_path / "outside").mkdir()
    (project.root / link).parent.mkdir(exist_ok=True)
    (project.root / link).symlink_to(tmp_path / "outside")
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    project.run("review", "--provider", "mock", status=2)
    assert not list((tmp_path / "outside").iterdir())


def test_an_unreadable_record_is_named_and_kept(reviewed):
    reviewed.write({".clawpatch/findings/fnd_empty.json": "", ".clawpatch/findings/fnd_odd.json": '{"title": 1}'})
    done = reviewed.run("status", "--json")
    assert json.loads(done.stdout)["openFindings"] == 1
    assert "fnd_empty.json" in done.stderr
    assert "fnd_odd.json" in reviewed.run("review", "--provider", "mock").stderr
    assert reviewed.read(".clawpatch/findings/fnd_odd.json") == '{"title": 1}'


def test_unknown_fields_survive_a_rewrite(reviewed):
    path = reviewed.root / f".clawpatch/findings/{reviewed.finding_id}.json"
    record = json.loads(path.read_text())
    record["ticket"], record["evidence"][0]["column"] = {"id": 7}, 4
    path.write_text(json.dumps(record))
    reviewed.run("triage", "--finding", reviewed.finding_id, "--status", "wont-fix")
    reviewed.commit({"calc.py": "\n" + MARKED})
    mock_review(reviewed)
    [after] = reviewed.records("findings")
    assert (after["ticket"], after["evidence"][0]["column"], after["evidence"][0]["startLine"]) == ({"id": 7}, 4, 7)


def test_reviews_and_triages_at_once_lose_no_write(reviewed):
    reviewed.write({"other.py": MARKED})
    commands = [("review", "--provider", "mock")] * 2
    commands += [
        ("triage", "--finding", reviewed.finding_id, "--status", "wont-fix", "--note", f"n{n}") for n in range(3)
    ]
    processes = [reviewed.start(*command) for command in commands]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 5
    records = reviewed.records("findings")
    assert len(records) == 2
    assert sorted(entry["note"] for record in records for entry in record["history"]) == ["n0", "n1", "n2"]


def test_a_closed_pipe_gives_no_traceback(reviewed):
    with reviewed.start("report") as process:
        process.stdout.close()
        assert process.stderr.read() == ""


def test_clean_locks_clears_what_clawpatch_left(reviewed):
    with subprocess.Popen(["true"]) as dead:
        pass
    for name, pid in (("dead", dead.pid), ("live", os.getpid())):
        reviewed.write({f".clawpatch/locks/{name}.json": json.dumps({"hostname": os.uname().nodename, "pid": pid})})
    assert reviewed.json("status")["lockFiles"] == 2
    assert reviewed.json("clean-locks", "--stale-only")["lockFilesCleared"] == 1
    assert reviewed.json("clean-locks")["lockFilesCleared"] == 1


def test_a_finding_in_clawpatchs_format_opens_with_its_note_and_keeps_its_dismissal(project):
    name = "fnd_sig-feat-library-0123456789-abcd_0123456789"
    when = {"createdAt": "2026-01-01T00:00:00.000Z"}
    note = {"runId": None, "kind": "triage", "status": "wont-fix", "note": "Known.", "reasoning": None, "commands": []}
    evidence = {"path": "calc.py", "startLine": 0, "endLine": 0, "symbol": None, "quote": "values[1]"}
    record = {"schemaVersion": 1, "findingId": name, "featureId": "feat_library_0123456789", "title": "Second item"}
    record |= {"category": "bug", "severity": "low", "confidence": "high", "evidence": [evidence], "reasoning": "Why."}
    record |= {"reproduction": None, "recommendation": "How.", "status": "wont-fix", "history": [note | when]}
    record |= {"signature": "sig_a_b", "linkedPatchAttemptIds": [], "createdByRunId": "r", "updatedAt": "x"} | when
    project.commit({"calc.py": MARKED})
    project.write({f".clawpatch/findings/{name}.json": json.dumps(record)})
    assert "Known." in project.run("show", "--finding", name).stdout
    assert mock_review(project, "--all")["findings"] == 0
    assert [(each["findingId"], each["status"]) for each in project.records("findings")] == [(name, "wont-fix")]


def test_the_example_state_opens(project):
    shutil.copytree(Path(__file__).parents[2] / ".clawpatch-example", project.root / ".clawpatch")
    assert project.run("status").stderr == ""
    shown = [project.json("show", "--finding", each["findingId"]) for each in project.records("findings")]
    assert {each["finding"]["status"] for each in shown} == {"open", "fixed", "false-positive"}
    assert [patch["proof"] for each in shown for patch in each["patchAttempts"]] == ["validated"]
    assert project.records("")[-1]["rootPath"] == "/repo"


def test_show_lists_the_validation_of_the_findings_own_package(project):
    files = {"package.json": '{"name": "web", "scripts": {"test": "vitest"}}', "api/calc.py": MARKED}
    project.commit(files | {"api/pyproject.toml": "[project]\nname = 'api'\n", "api/test_calc.py": "import pytest\n"})
    finding_id = mock_review(project, "--all")["items"][0]["id"]
    validation = project.json("show", "--finding", finding_id)["validation"]
    assert validation
    assert all("pytest" in command for command in validation)


def test_a_mistyped_command_is_answered_with_the_nearest(project):
    assert "Did you mean 'review'" in project.run("reveiw", status=2).stderr


def test_a_dash_as_the_report_file_is_standard_output(project):
    assert json.loads(project.run("report", "--format", "sarif", "-o", "-").stdout)["version"] == "2.1.0"
    assert not (project.root / "-").exists()


def test_ci_says_that_it_left_uncommitted_work_out(project):
    project.commit({"a.py": "x = 1\n"})
    project.write({"a.py": "x = 2\n"})
    assert "--include-dirty" in project.run("ci", "--provider", "mock").stderr


def test_rules_that_cannot_be_read_are_named(project):
    project.branch({"REVIEW.md": "Mind the cents.\0\n"}, {"a.py": "x = 1\n"})
    assert "rules in REVIEW.md are left out" in project.run("review", "--provider", "mock").stderr
