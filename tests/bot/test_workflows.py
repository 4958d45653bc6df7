import json
import os
import shlex
import subprocess
import time

import pytest
import yaml

from clawsweep.bot.setup import installed_source
from tests.bot.implementing import PROGRESS
from tests.bot.sweeping import INCOHERENT, configure
from tests.support.programs import require_program
from tests.support.project import CLAWSWEEP, Project

HURRIED = "sleep() { command sleep 0.1; }"
SOURCE = "git+https://git.acme.test/tools/clawsweep.git@abc123"


def init(project, in_target):
    if in_target:
        project.git("remote", "add", "origin", "git@github.example:acme/widgets.git")
    project.run("bot", "init", "--source", SOURCE, *([] if in_target else ["--target-repo", "acme/widgets"]))
    return {path.stem: yaml.safe_load(path.read_text()) for path in (project.root / ".github/workflows").iterdir()}


def run_jobs(jobs, remote, variables_of):
    """Each job's own scripts run in a fresh clone, as on a runner."""
    folder = remote.parent
    places = {"CLAWSWEEPER_CONFIG": str(folder / "clawsweeper.config.json"), "GITHUB_OUTPUT": str(folder / "out")}
    for name, job in jobs.items():
        Project(folder).git("clone", "-q", remote, name)
        env = os.environ | places | variables_of(name)
        for step in job["steps"]:
            if "run" in step and not step["name"].startswith("Install"):
                script = f'clawsweep() {{ {shlex.join(CLAWSWEEP)} "$@"; }}\n{HURRIED}\n{step["run"]}'
                subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder / name, env=env, check=True)


@pytest.mark.parametrize("in_target", [True, False])
def test_the_workflows_pass_actionlint(project, in_target):
    init(project, in_target)
    done = subprocess.run([require_program("actionlint")], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("in_target", [True, False])
def test_only_a_job_started_by_hand_and_without_a_model_can_close(project, in_target):
    sweep = init(project, in_target)["sweep"]
    jobs = {name: yaml.safe_dump(job) for name, job in sweep["jobs"].items()}
    assert sweep["permissions"] == {}
    assert [name for name, job in jobs.items() if "issues: write" in job] == ["apply"]
    assert [name for name, job in jobs.items() if "API_KEY" in job] == ["review"]
    assert ": write" not in jobs["review"]
    assert "inputs.apply_existing" in sweep["jobs"]["apply"]["if"]


def test_intakes_variables_come_from_the_repository_and_may_be_unset(project, github):
    (step,) = [each for each in init(project, True)["claude-cron"]["jobs"]["intake"]["steps"] if "DRY_RUN" in str(each)]
    unset = {name: "" for name, value in step["env"].items() if "vars." in value}
    assert {"ENABLE_TRANSLATION_CLOSE", "MAX_CALLS_PER_RUN", "CLAUDE_MODEL"} < set(unset)
    assert project.json("intake", "--provider", "mock", env=unset)["dryRun"]


def test_one_key_serves_and_no_job_outlives_its_token_or_lacks_its_sandbox(project):
    workflows = init(project, False)
    assert "ANTHROPIC" not in str(workflows)
    for job in (job for workflow in workflows.values() for job in workflow["jobs"].values() if "steps" in job):
        assert f"vars.CLAWSWEEP_SOURCE || '{SOURCE}'" in yaml.safe_dump(job, width=999)
        assert job["timeout-minutes"] < 60 or "app-token" not in str(job)
        assert ("@openai/codex" in str(job)) == ("unprivileged_userns=0" in str(job))


def test_the_source_is_where_clawsweep_was_installed_from(project, tmp_path, monkeypatch):
    def source(**recorded):
        site.write({"clawsweep-1.2.dist-info/direct_url.json": json.dumps(recorded) if recorded else ""})
        return installed_source()

    site = Project(tmp_path / "site")
    site.write(
        {
            "clawsweep-1.2.dist-info/METADATA": "Name: clawsweep\nVersion: 1.2\n",
            "clawsweep-1.2.dist-info/INSTALLER": "pip",
        }
    )
    monkeypatch.syspath_prepend(site.root)
    assert source() == "clawsweep==1.2"
    for url in ("https://me:pw@git.acme.test/tools/clawsweep.git", "ssh://git@git.acme.test:22/tools/clawsweep.git"):
        assert source(url=url, vcs_info={"commit_id": "abc123"}) == SOURCE
    assert source(url="https://files.acme.test/clawsweep.whl") == "https://files.acme.test/clawsweep.whl"
    commit = project.commit()
    project.git("remote", "add", "origin", "git@git.acme.test:tools/clawsweep.git")
    assert source(url=project.root.as_uri()) is source(url=(tmp_path / "clawsweep.whl").as_uri()) is None
    project.git("update-ref", "refs/remotes/origin/main", commit)
    assert source(url=project.root.as_uri()) == SOURCE.replace("abc123", commit)
    assert "--source" in project.run("bot", "init", "--source", "x' }}", status=2).stderr


def test_init_keeps_what_exists(project):
    configure(project, repository="acme/widgets", intake={"provider": "openai"})
    project.write({".github/workflows/sweep.yml": "ours"})
    assert project.json("bot", "init")["kept"] == ["clawsweeper.config.json", ".github/workflows/sweep.yml"]
    assert "ANTHROPIC" not in project.read(".github/workflows/claude-cron.yml")
    assert project.json("bot", "init", "--force")["kept"] == ["clawsweeper.config.json"]


@pytest.mark.parametrize("in_target", [True, False])
def test_the_sweeps_scripts_carry_an_item_from_plan_to_close(sweep, github, codex, tmp_path, in_target):
    require_program("jq")
    workflow = init(sweep.home, in_target)["sweep"]
    start = sweep.home.commit()
    sweep.home.git("clone", "-q", "--bare", ".", remote := tmp_path / "remote.git")
    github.add_issue()
    codex.always(INCOHERENT)
    given = {"BATCH_SIZE": "5", "SHARD_COUNT": "2", "KIND": "issue", "DAYS": "0", "LIMIT": "1", "CHECKPOINT": "20"}
    shard = {"NUMBERS": "1", "ONLY_DUE": "yes"}
    branch, shown = "clawsweeper-state" if in_target else "main", []

    def wait_for_status(_):
        (other := Project(tmp_path / "publish")).git("pull", "-q", "origin", branch)
        other.commit({"results/other.txt": "Another workflow's."})
        other.git("push", "-q", "origin", "HEAD")
        for _ in range(250):
            time.sleep(0.2)
            if "Apply in progress" in Project(remote).git("show", f"{branch}:README.md"):
                shown.append(True)
                break

    github.on("POST .*/comments", wait_for_status)
    run_jobs(workflow["jobs"], remote, lambda name: given | (shard if name == "review" else {}))
    assert shown
    assert "Apply finished" in Project(remote).git("show", f"{branch}:README.md")
    assert (tmp_path / "out").read_text() == 'matrix=[{"shard":0,"item_numbers":"1"}]\n'
    assert github.issues[1]["state"] == "closed"
    saved = Project(remote).git("ls-tree", "-r", "--name-only", branch)
    assert "records/acme-widgets/closed/1.md" in saved
    assert ".clawpatch" not in saved
    assert (Project(remote).git("rev-parse", "main") == start) == in_target


@pytest.mark.parametrize("in_target", [True, False])
def test_the_job_that_edits_can_write_nothing_and_the_one_that_publishes_has_no_model(project, in_target):
    workflows = init(project, in_target)
    edit, publish = map(yaml.safe_dump, workflows["repair-cluster-worker"]["jobs"].values())
    assert not [word for word in (": write", "APP_", "app-token", "persist-credentials: true") if word in edit]
    assert "permission-contents: write" in publish
    assert "API_KEY" not in publish
    queue = {name: yaml.safe_dump(job) for name, job in workflows["implement"]["jobs"].items() if "steps" in job}
    assert [name for name, job in queue.items() if "API_KEY" in job] == ["review"]
    assert ": write" not in queue["review"]
    assert not [job for job in queue.values() if "permission-contents: write" in job]


@pytest.mark.parametrize("in_target", [True, False])
def test_the_scripts_carry_a_command_to_a_pull_request(lane, tmp_path, in_target):
    require_program("jq")
    lane.home.write({"clawsweeper.config.json": None})
    workflows = init(lane.home, in_target)
    lane.configure()
    lane.home.commit()
    lane.home.git("clone", "-q", "--bare", ".", remote := tmp_path / "state.git")
    lane.say()
    given = {"CLAWSWEEPER_COMMENT_ROUTER_EXECUTE": "1", "ADMIT": "yes", "NUMBER": "1"}
    run_jobs({"queue": workflows["implement"]["jobs"]["queue"]}, remote, lambda _: given)
    assert (tmp_path / "out").read_text() == "jobs=[1]\nreviews=\n"
    run_jobs(workflows["repair-cluster-worker"]["jobs"], remote, lambda _: given)
    lane.home = Project(tmp_path / "publish")
    lane.assert_one_of_each()
    assert "opened_pr" in Project(remote).git("show", f"{'clawsweeper-state' if in_target else 'main'}:{PROGRESS}")
