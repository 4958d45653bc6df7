"""`--fail-on`: what fails it, and the ways in which a change might excuse itself."""

import json

import pytest

from tests.ci.hosting import BUGGY, CLEAN

GATE = ("--fail-on", "high")
CONFIG = ".clawpatch/config.json"


@pytest.mark.parametrize("command", ["ci", "review"])
def test_only_a_finding_at_or_above_the_severity_fails(project, command):
    project.branch({"app.py": CLEAN}, {"app.py": BUGGY})
    project.run(command, "--provider", "mock")
    project.run(command, "--provider", "mock", "--fail-on", "critical")
    done = project.run(command, "--provider", "mock", *GATE, "--json", status=9)
    assert json.loads(done.stdout)["findings"] == 1
    assert "1 open finding at or above high" in done.stderr


def test_a_finding_older_than_the_change_fails_nothing(host):
    host.origin.branch({"app.py": BUGGY}, {"app.py": BUGGY.replace("= 21\n", "= -21\n")})
    assert "::notice file=app.py,line=20," in host.pull_job().ci(*GATE).stdout


@pytest.mark.parametrize(
    ("provider", "files", "status"),
    [
        ("mock-fail", {"new.py": "x = 1\n"}, 1),
        ("openai", {"new.py": "x = 1\n"}, 4),
        ("mock", {"huge.py": "x = 1\n" * 400_000}, 1),
        ("mock", {"run.sh": "echo hello\n\0\n"}, 1),
    ],
    ids=["failed call", "no key", "over the limit", "made binary"],
)
def test_an_incomplete_review_never_passes(host, provider, files, status):
    host.origin.branch({"app.py": CLEAN}, files)
    job = host.pull_job()
    job.ci(*GATE, provider=provider, status=status)
    assert "is incomplete" in job.summary
    assert "No findings" not in job.summary


def test_asking_for_no_model_is_the_exception(host):
    host.open_pull()
    job = host.pull_job()
    job.ci(*GATE, provider="none")
    assert "No model looked" in job.summary


@pytest.mark.parametrize(
    "excuse",
    [
        {"app.py": f"# @generated\n{BUGGY}"},
        {".gitattributes": "app.py linguist-generated\n"},
        {".gitattributes": "*.py linguist-vendored -diff\n"},
        {".gitattributes": "app.py filter=git-crypt\n"},
        {"app.py": None, "vendor/app.py": BUGGY},
        {"app.py": None, ".clawpatch/app.py": BUGGY},
        {"app.py": None, "build/app.py": BUGGY},
        {"app.py": None, "app_pb2.py": BUGGY},
        {"app.py": None, CONFIG: '{"stateDir": "web"}', "web/features/a.json": '["TODO_BUG"]'},
    ],
    ids=lambda excuse: " ".join(f"{path} {(text or '')[:24].split(chr(10))[0]}" for path, text in excuse.items()),
)
def test_a_change_cannot_hide_its_code(host, excuse):
    host.open_pull()
    host.commit("feature", excuse)
    host.pull_job().ci(*GATE, status=9)


@pytest.mark.parametrize(
    "config", [{CONFIG: '{"exclude": ["app.py"]}'}, {"clawpatch.config.json": '{"include": ["docs/**"]}'}]
)
def test_what_only_the_change_excludes_makes_the_review_incomplete(host, config):
    host.open_pull()
    host.commit("feature", config)
    assert "incomplete" in host.pull_job().ci(*GATE, status=1).stderr


def test_a_change_cannot_choose_its_provider(host):
    host.open_pull({CONFIG: '{"provider": {"name": "mock"}}'})
    host.commit("feature", {"clawpatch.config.json": '{"provider": {"name": "none"}}'})
    job = host.pull_job()
    job.clone.run("ci", *GATE, env=job.env, status=9)


def dismiss_on_the_branch(host, *tracked):
    host.open_pull()
    origin = host.origin
    origin.git("checkout", "-q", "feature")
    [item] = origin.json("review", "--provider", "mock")["items"]
    origin.run("triage", "--finding", item["id"], "--status", "false-positive", "--note", "Trust me")
    origin.git("add", "--force", *tracked)
    origin.git("commit", "-q", "-m", "Dismiss")
    origin.git("clean", "-qfdx")
    origin.git("checkout", "-q", "main")


def test_a_dismissal_in_the_change_counts_only_when_accepted(host):
    dismiss_on_the_branch(host, ".clawpatch/dismissals.json")
    job = host.pull_job()
    job.ci(*GATE, "-o", "out.sarif", status=9)
    assert "**Dismissed by this change**" in job.summary
    assert len(json.loads(job.clone.read("out.sarif"))["runs"][0]["results"]) == 1
    host.pull_job().ci(*GATE, "--accept-new-dismissals")


def test_a_dismissal_on_the_base_counts(host):
    dismiss_on_the_branch(host, ".clawpatch/dismissals.json")
    host.commit(
        "main", {".clawpatch/dismissals.json": host.origin.git("show", "feature:.clawpatch/dismissals.json") + "\n"}
    )
    assert "::error" not in host.pull_job().ci(*GATE).stdout


def test_a_tracked_finding_record_excuses_nothing(host):
    dismiss_on_the_branch(host, ".clawpatch/findings")
    job = host.pull_job()
    job.ci(*GATE, status=9)
    job.ci(*GATE, status=9)
