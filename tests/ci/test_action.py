"""The shipped action and examples: linted, and the action's own scripts run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from check_jsonschema.builtin_schemas import get_builtin_schema
from jsonschema import validate

from tests.ci.hosting import ROOT, copy_of_clawsweep, offline_pip
from tests.support.programs import require_program

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["name"]: step for step in ACTION["runs"]["steps"] if "run" in step}


def run_step(name, values, env, status=0):
    """As the runner would, with `values` for the step's expressions."""
    values = {f"inputs.{key}": about.get("default", "") for key, about in ACTION["inputs"].items()} | values
    step = STEPS[name]

    def filled(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: str(values[found[1]]), text)

    assert "${{" not in step["run"]  # an input would become part of the script
    done = subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=filled(step["working-directory"]),
        env=os.environ | env | {key: filled(value) for key, value in step["env"].items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_the_action_installs_reviews_comments_and_merges(host, github, tmp_path):
    host.open_pull()
    github.add_pull(sha=host.sha("feature"), files=host.patches())
    source, outputs = copy_of_clawsweep(tmp_path / "action"), tmp_path / "outputs"
    env = offline_pip() | {"GITHUB_ACTION_PATH": str(source), "GITHUB_OUTPUT": str(outputs)}
    run_step("Install clawsweep", {"runner.temp": tmp_path, "steps.python.outputs.python-path": sys.executable}, env)
    installed = dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    def review(job, status, token="", **inputs):
        values = {f"inputs.{name.replace('_', '-')}": value for name, value in inputs.items()}
        values |= {"inputs.working-directory": job.clone.root, "steps.install.outputs.bin": installed["bin"]}
        values["inputs.github-token"] = token
        return run_step("Review", values, env | job.env, status)

    job = host.pull_job()
    said = review(job, 9, github.token, provider="mock", fail_on="high", comment="true", output="my report.html")
    assert "::error file=app.py,line=20," in said
    assert "Marker bug found" in job.summary
    assert "Marker bug found" in job.clone.read("my report.html")
    assert [comment["line"] for comment in github.review_comments[1]] == [20]
    assert "Usage: 0 calls" in review(host.pull_job(), 0, args="--provider mock\n--quiet\n")
    assert os.listdir(installed["cache"])
    shard = host.job("main", "schedule", {})
    review(shard, 0, provider="mock", shard="1/1")
    review(host.job("main", "schedule", {}), 9, merge=shard.clone.root / ".clawpatch", fail_on="high")


def test_only_a_complete_review_is_uploaded_to_code_scanning(host, tmp_path):
    host.open_pull()
    job, outputs = host.pull_job(), tmp_path / "outputs"
    values = {"inputs.working-directory": job.clone.root, "steps.install.outputs.bin": Path(sys.executable).parent}

    def check(name, status=0, event="pull_request"):
        env = {"GITHUB_OUTPUT": outputs, "GITHUB_EVENT_NAME": event}
        return run_step("Check the SARIF report", values | {"inputs.output": name}, env, status)

    job.ci("-o", "out.sarif", provider="mock-fail", status=1)
    assert "was not uploaded" in check("out.sarif")
    assert outputs.read_text() == ""
    job.ci("-o", "out.sarif", "--fail-on", "high", status=9)
    assert check("out.sarif") == ""
    assert outputs.read_text() == f"file={job.clone.root / 'out.sarif'}\ncategory=clawsweep\n"
    check("out.sarif", event="push")
    assert outputs.read_text().endswith("category=clawsweep-changes\n")
    check("out.html", status=2)


def test_the_action_and_the_gitlab_example_fit_their_schemas():
    validate(ACTION, get_builtin_schema("vendor.github-actions"))
    validate(yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_text()), get_builtin_schema("vendor.gitlab-ci"))


@pytest.mark.parametrize("name", ["github-pull-request.yml", "github-shards.yml"])
def test_workflows_pass_actionlint(project, name):
    # As a local action, its inputs are checked too.
    workflow = (ROOT / "examples" / name).read_text().replace("OWNER/clawsweep@main", "./")
    project.write({f".github/workflows/{name}": workflow, "action.yml": (ROOT / "action.yml").read_text()})
    done = subprocess.run([require_program("actionlint")], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
