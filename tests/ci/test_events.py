"""Which commits `ci` reviews, and where it shows what it found."""

import json
import re
from pathlib import Path

import pytest

from tests.ci.hosting import BUGGY, CLEAN, ZEROS, Job

KEYS = ["initialized", "mapped", "reviewed", "findings", "reportFindings", "report", "githubStepSummary"]


def test_outside_ci_it_reviews_the_commits_of_the_branch(project):
    project.branch({"app.py": CLEAN}, {"app.py": BUGGY})
    project.write({"draft.py": "x = 1  # TODO_BUG\n"})
    result = project.json("ci", "--provider", "mock", "--output", "report.md")
    assert list(result)[:7] == KEYS
    assert (result["initialized"], result["reviewed"], result["findings"]) == (True, 1, 1)
    assert "## high: Marker bug found" in project.read("report.md")
    assert project.git("status", "--porcelain") == "?? draft.py\n?? report.md"
    project.git("checkout", "-q", "main")
    again = project.run("ci", "--provider", "mock-fail", "--fail-on", "low").stdout
    assert "Nothing to review" in again
    assert "initialized: false" in again


def test_a_checked_in_config_stays_as_it_is(project):
    config = '{"provider": {"name": "mock"}, "commands": {"test": "make check"}}'
    project.branch({".clawpatch/config.json": config, "app.py": CLEAN}, {"app.py": BUGGY})
    assert project.json("ci")["findings"] == 1
    assert project.read(".clawpatch/config.json") == config


def test_a_merge_ref_is_shown_on_the_lines_of_the_pull_request(host):
    host.open_pull({"app.py": f"a = 1\nb = 2\nc = 3\n{CLEAN}", "b.py": "x = 1\n"})
    job = host.pull_job()
    done = job.ci("--json", "-o", "out.sarif")
    assert [file["path"] for file in json.loads(done.stdout)["files"]] == ["app.py"]
    assert "::error file=app.py,line=20,endLine=20,title=high%3A Marker bug found::" in done.stderr
    assert f"(https://github.example/acme/widgets/blob/{host.sha('feature')}/app.py#L20)" in job.summary
    assert "**Coverage:** 1 file: 1 reviewed." in job.summary
    assert "**Usage:** mock, 1 call" in job.summary
    # Code scanning reads an upload for a merge ref by the lines of the merge.
    assert '"startLine": 23' in job.clone.read("out.sarif")


def test_a_file_that_the_base_renamed_is_shown_under_the_name_it_has_in_the_pull_request(host):
    host.open_pull({"app.py": None, "renamed.py": f"first = 0\n{CLEAN}"})
    assert "::error file=app.py,line=20," in host.pull_job().ci().stdout


def test_paths_start_at_the_top_level_under_another_root(host):
    host.origin.branch({"service/app.py": CLEAN}, {"service/app.py": BUGGY})
    host.commit("main", {"service/app.py": f"first = 0\n{CLEAN}"})
    job = host.pull_job()
    assert "::error file=service/app.py,line=20," in job.ci("--root", "service").stdout
    assert "/service/app.py#L20)" in job.summary


@pytest.mark.parametrize(("ref", "event"), [("feature", "pull_request"), ("main", "pull_request_target")])
def test_the_pull_request_is_reviewed_whatever_is_checked_out(host, ref, event):
    host.open_pull()
    job = host.pull_job(ref, event=event)
    assert "::error file=app.py,line=20," in job.ci("--fail-on", "high", "-o", "out.json", status=9).stdout
    assert [item["evidence"][0]["path"] for item in json.loads(job.clone.read("out.json"))["items"]] == ["app.py"]


def test_a_merge_queue_is_reviewed_since_its_base(host):
    host.open_pull()
    job = host.job(host.test_merge(), "merge_group", {"merge_group": {"base_sha": host.sha("main")}})
    assert job.reviewed_paths() == ["app.py"]


def test_a_push_is_reviewed_since_the_one_before(host):
    host.open_pull()
    before = host.sha("feature")
    host.commit("feature", {"one.py": "x = 1\n"})
    host.commit("feature", {"two.py": "x = 2\n"})
    assert host.push_job("feature", before).reviewed_paths() == ["one.py", "two.py"]


def test_the_first_push_of_a_branch_is_reviewed_since_the_default_branch(host):
    host.open_pull()
    assert host.push_job("feature", ZEROS).reviewed_paths() == ["app.py"]


def test_the_first_push_of_a_repository_is_reviewed_whole(host):
    host.origin.commit({"app.py": BUGGY})
    host.push_job("main", ZEROS).ci("--fail-on", "high", status=9)


@pytest.mark.parametrize("old_tip_survives", [True, False])
def test_a_rebased_branch_is_reviewed_without_the_commits_of_its_base(host, old_tip_survives):
    host.open_pull()
    before = host.sha("feature") if old_tip_survives else "1" * 40
    host.origin.git("rebase", "-q", "main", "feature")
    assert host.push_job("feature", before).reviewed_paths() == ["app.py"]


def test_code_that_a_branch_merged_from_its_base_is_not_its_own_under_any_event(host):
    host.open_pull()
    before = host.sha("feature")
    host.origin.git("checkout", "-q", "feature")
    host.origin.git("merge", "-q", "--no-edit", "main")
    host.commit("feature", {"later.py": "x = 1\n"})
    job = host.push_job("feature", before)
    job.clone.git("fetch", "-q", "--depth=1", "origin", f"{host.sha('main~1')}:refs/remotes/origin/main")  # an old copy
    assert job.reviewed_paths() == ["later.py"]
    assert host.pull_job("main", event="pull_request_target").reviewed_paths() == ["app.py", "later.py"]
    assert host.merge_request_job().reviewed_paths() == ["app.py", "later.py"]


def test_a_job_on_behalf_of_another_commit_reviews_that_one(host):
    host.open_pull()
    run = {"head_sha": host.sha("feature"), "head_branch": "feature", "pull_requests": []}
    repository = {"repository": {"default_branch": "main"}}
    assert host.job("main", "workflow_run", {"workflow_run": run} | repository).reviewed_paths() == ["app.py"]
    pull = {"number": 1, "head": {"sha": host.sha("feature")}, "base": {"sha": host.sha("main"), "ref": "main"}}
    suite = {"check_suite": run | {"pull_requests": [pull]}}
    assert "pull request 1 since main" in host.job("main", "check_run", {"check_run": suite} | repository).ci().stdout


def test_other_pipelines_that_name_a_push_or_a_target(host):
    host.open_pull()
    child = {"GITLAB_CI": "true", "CI_PIPELINE_SOURCE": "parent_pipeline", "CI_COMMIT_BEFORE_SHA": host.sha("main~1")}
    child |= {"CI_COMMIT_BRANCH": "main", "CI_DEFAULT_BRANCH": "main"}
    assert Job(host.checkout("main"), child).reviewed_paths() == ["other.py"]
    host.origin.git("branch", "release", "feature")
    host.commit("feature", {"later.py": "x = 1\n"})
    azure = {"SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/release"}
    assert Job(host.checkout("feature"), azure).reviewed_paths() == ["later.py"]


def test_under_a_gate_an_event_whose_change_cannot_be_told_is_an_error(host):
    host.open_pull()
    job = host.job("main", "issue_comment", {"issue": {"number": 1}, "repository": {"default_branch": "main"}})
    assert "Nothing to review" in job.ci().stdout
    child = {"GITLAB_CI": "true", "CI_PIPELINE_SOURCE": "parent_pipeline", "CI_COMMIT_BEFORE_SHA": ZEROS}
    for env in (job.env, child, {"CI": "true"}):
        assert "cannot tell which change" in Job(job.clone, env).ci("--fail-on", "high", status=2).stderr


def test_the_requests_text_is_the_intent_unless_one_is_given(host, codex):
    host.open_pull()
    host.pull_job().ci(provider="codex")
    host.merge_request_job().ci("--model", "second", provider="codex")
    host.pull_job().ci("--model", "third", "--intent", "Something else", provider="codex")
    assert ["For the yearly audit." in call.prompt for call in codex.calls] == [True, True, False]


def test_a_clone_that_cannot_be_deepened_names_the_mend(host):
    host.open_pull()
    job = host.pull_job()
    job.clone.git("remote", "remove", "origin")
    assert "fetch-depth: 0" in job.ci(status=2).stderr


def test_a_damaged_event_is_refused(host):
    host.open_pull()
    job = host.job("feature", "pull_request", {"pull_request": {"number": 1}})
    assert "cannot read the event" in job.ci(status=2).stderr


def test_a_fork_without_a_key_gets_the_built_in_checks_and_never_passes_a_gate(host):
    host.open_pull()
    host.commit("feature", {"broken.py": "def f(:\n"})
    job = host.pull_job(source="visitor/widgets")
    said = job.ci(provider="openai").stdout
    assert "::warning title=clawsweep::No model reviewed this change" in said
    assert "file=broken.py" in said
    assert "is incomplete" in job.summary
    assert "fork" in job.ci("--fail-on", "critical", provider="openai", status=4).stderr
    host.pull_job().ci(provider="openai", status=4)


def test_a_full_step_summary_is_left_as_it_is(host):
    host.open_pull()
    job = host.pull_job()
    Path(job.env["GITHUB_STEP_SUMMARY"]).write_text(earlier := "x" * (1024 * 1024 - 50))
    assert "the step summary is full" in job.ci().stderr
    assert job.summary == earlier


@pytest.mark.parametrize("pipeline", ["detached", "merged result", "push"])
def test_gitlab_pipelines(host, pipeline):
    host.open_pull()
    request = {"CI_MERGE_REQUEST_IID": "1", "CI_MERGE_REQUEST_DIFF_BASE_SHA": host.sha("feature~1")}
    push = {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "feature", "CI_DEFAULT_BRANCH": "main"}
    ref, env = {
        "detached": ("feature", request | {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""}),
        "merged result": (host.test_merge(), request | {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": host.sha("main")}),
        "push": ("feature", push),
    }[pipeline]
    job = Job(host.checkout(ref), env | {"GITLAB_CI": "true", "CI_COMMIT_BEFORE_SHA": ZEROS})
    assert job.reviewed_paths("-o", "gl-code-quality-report.json") == ["app.py"]
    [item] = json.loads(job.clone.read("gl-code-quality-report.json"))
    assert item["location"] == {"path": "app.py", "lines": {"begin": 20}}


def test_waiting_for_answers_is_exit_10_and_neither_a_pass_nor_an_error(host):
    host.open_pull()
    job = host.pull_job()
    done = job.ci("--fail-on", "high", "--json", "-o", "out.sarif", provider="handoff", status=10)
    assert "waits for answers" in job.summary
    assert not re.search("error|fail|CAUTION", done.stderr + job.summary)
    assert '"executionSuccessful": false' in job.clone.read("out.sarif")
    [waiting] = json.loads(done.stdout)["waiting"]
    Path(waiting["answer"]).write_text('{"summary": null, "findings": [], "resolved": [], "need": []}')
    job.ci("--fail-on", "high", provider="handoff")
