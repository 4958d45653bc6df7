"""Several findings in one run, and `--commit`."""

import json
import re
import signal
from pathlib import Path

import pytest

from tests.fix.samples import (
    BUGGY,
    FINDING,
    FIX,
    GOOD,
    MENDED,
    NEW_TEST,
    add_finding,
    attempts,
    configure,
    hook,
    verdicts,
)
from tests.support.scripted import Edit, Hang

MOCK = ("--provider", "mock")


@pytest.fixture
def three(project, agent):
    """Three findings that the mock can fix, most severe first. A check refuses the fix of the second."""
    project.commit({f"{name}.py": f"{name.upper()} = 1  # TODO_BUG\n" for name in "abc"})
    configure(project, test="grep -q TODO_BUG b.py")
    for name, severity in zip("abc", ("critical", "high", "low"), strict=True):
        add_finding(project, f"{name}.py", 1, None, name=f"fnd_{name}", severity=severity)
    return project


def rows(result):
    return [(each["finding"], each["findingStatus"], each["proof"]) for each in result["results"]]


def test_each_finding_has_its_own_patch_and_commit_and_a_failure_is_undone_alone(three):
    result = three.json("fix", "--all", "--commit", *MOCK, status=6)
    assert rows(result) == [("fnd_a", "fixed", "validated"), ("fnd_b", "open", None), ("fnd_c", "fixed", "validated")]
    assert "no patch held" in result["results"][1]["problem"]
    assert three.git("log", "-2", "--format=", "--name-only").split() == ["c.py", "a.py"]
    assert three.git("status", "--porcelain") == ""


def test_filters_and_ids_choose_the_findings_and_nothing_is_committed_unasked(three):
    head = three.git("rev-parse", "HEAD")
    plans = three.json("fix", "--all", "--severity", "low", "--dry-run")["results"]
    assert [each["finding"] for each in plans] == ["fnd_c"]
    assert len(three.json("fix", "--all", "--min-severity", "high", "--dry-run")["results"]) == 2
    three.run("fix", "a", "nope", *MOCK, status=1)
    for flags in (["a", "--all"], ["a", "--severity", "low"], []):
        three.run("fix", *flags, status=2)
    assert attempts(three) == []
    result = three.json("fix", "--finding", "c", "--finding", "a", *MOCK)
    assert (result["fixed"], three.git("rev-parse", "HEAD")) == (2, head)
    assert three.json("fix", "--all", "--status", "fixed", "--dry-run")["results"] == []
    assert three.json("revalidate", "a", "--finding", "b", "--finding", "c", *MOCK)["revalidated"] == 3
    three.run("fix", "--undo", *(each["patchAttempt"] for each in result["results"]))
    assert three.git("status", "--porcelain") == ""


def test_an_interrupted_batch_pays_for_no_finding_twice(three, agent):
    agent.reply(Edit({"a.py": "A = 2\n"}), *[Edit({"b.py": "B = 2\n"})] * 3, Hang(), having="plan")
    with three.start("fix", "--all") as process:
        agent.wait_for_calls(6)
        process.send_signal(signal.SIGTERM)
        process.communicate()
    agent.reply(Edit({"c.py": "C = 2\n"}), having="plan")
    result = three.json("fix", "--all", status=6)
    assert [status for _, status, _ in rows(result)] == ["fixed", "open", "fixed"]
    assert len(agent.calls) == 8


def test_waiting_for_handoff_stops_a_batch_and_is_no_error(three):
    result = three.json("fix", "--all", "--provider", "handoff", status=10)
    assert (result["failed"], result["remaining"]) == (0, 3)
    assert result["waiting"] == three.json("fix", "a", "--provider", "handoff", status=10)["waiting"]
    assert Path(result["waiting"][0]["prompt"]).is_file()
    for number in range(20):  # more than one prompt holds
        add_finding(three, "a.py", 1, None, name=f"fnd_{number}")
    done = three.run("revalidate", "--all", "--provider", "handoff", "--json", status=10)
    assert len(json.loads(done.stdout)["waiting"]) == done.stderr.count("put the answer") == 2
    assert not re.search("error|fail", done.stderr.replace(str(three.root), ""))
    assert [(run["status"], run["errors"]) for run in three.records("runs")] == [("waiting", [])]


def test_a_finding_that_an_earlier_patch_mended_gets_no_patch(quick, agent):
    add_finding(quick, name="fnd_2", severity="low")
    agent.reply(Edit(GOOD), having="plan")
    assert rows(quick.json("fix", "--all")) == [(FINDING, "fixed", "proven"), ("fnd_2", "fixed", None)]


def test_a_commit_holds_only_the_patch(quick, agent):
    quick.write({"other.py": "STAGED = 1\n", "calc.py": f"{BUGGY}# mine\n"})
    quick.git("add", "other.py")
    assert "calc.py has uncommitted edits" in quick.run(*FIX, "--commit", "--allow-dirty", status=3).stderr
    quick.write({"calc.py": BUGGY, "tests/test_calc.py": "# mine\n"})
    agent.reply(Edit({"calc.py": MENDED, "tests/test_calc.py": f"# mine\n{NEW_TEST}"}), Edit(GOOD))
    quick.run(*FIX, "--commit", "--allow-dirty")
    assert "tests/test_calc.py has uncommitted edits" in agent.prompts[1]
    assert quick.git("show", "--format=%s", "--name-only").split("\n") == ["fix: The mean is too small", "", *GOOD]
    assert quick.git("status", "--porcelain") == "M  other.py\n M tests/test_calc.py"


def test_a_patch_that_could_not_be_committed_stays_and_is_committed_later(quick, agent):
    head, hooks = quick.git("rev-parse", "HEAD"), quick.root / ".git/hooks"
    agent.reply(Edit(GOOD))
    hook(hooks, "pre-commit", "echo 'no, thanks'; exit 1")
    assert "no, thanks" in quick.run(*FIX, "--commit", status=1).stderr
    hook(hooks, "pre-commit", "echo x > extra.txt; git add extra.txt")
    assert "extra.txt" in quick.run(*FIX, "--commit", status=1).stderr
    (hooks / "pre-commit").unlink()
    quick.write({"calc.py": f"{MENDED}# mine\n"})
    quick.run(*FIX, "--commit", status=3)
    assert (quick.git("rev-parse", "HEAD"), quick.git("diff", "--cached")) == (head, "")
    quick.write({"calc.py": MENDED})
    quick.run(*FIX, "--commit")
    assert (quick.git("diff", "--name-only", head, "HEAD").split(), len(agent.calls)) == (list(GOOD), 2)


def test_a_commit_needs_a_branch(quick, agent):
    quick.git("switch", "-q", "--detach")
    assert "needs a branch" in quick.run(*FIX, "--commit", status=2).stderr
    assert agent.calls == []


def test_a_patch_whose_finding_is_not_fixed_is_not_committed(quick, agent):
    head = quick.git("rev-parse", "HEAD")
    agent.reply(Edit(GOOD), having="plan")
    agent.reply(verdicts("uncertain"), having="verdicts")
    assert "is not committed, since its finding is uncertain" in quick.run(*FIX, "--commit").stderr
    assert quick.git("rev-parse", "HEAD") == head


def test_a_gate_between_a_fix_and_its_commit_does_not_stand_in_the_way(project):
    project.branch({"calc.py": "def f():\n    return 1\n"}, {"calc.py": "def f():\n    return 2  # TODO_BUG\n"})
    finding = project.json("review", *MOCK)["items"][0]["id"]
    assert "commands.test" in project.json("fix", finding, *MOCK)["proofNote"]
    project.run("ci", "--fail-on", "high", *MOCK, status=9)
    project.run("fix", finding, "--commit", *MOCK)
    assert len(attempts(project)) == 1 and project.git("status", "--porcelain") == ""
    project.run("ci", "--fail-on", "high", *MOCK)
