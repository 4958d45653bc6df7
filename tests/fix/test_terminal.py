"""What a person sees of `fix`, `revalidate`, `open-pr` and `doctor` on a terminal of 80 columns."""

import re

import pytest

from tests.fix.samples import BAD, FIX, GOOD, add_finding, attempts
from tests.fix.test_open_pr import hub, remote  # noqa: F401
from tests.review.test_terminal import on_terminal
from tests.support.scripted import Edit

TITLE = "The mean is too small for every list, since it divides by one more than the number of values"


def screen(project, *args):
    shown = on_terminal(project, *args, env={"COLUMNS": "80", "NO_COLOR": "1"})
    lines = [line.rpartition("\x1b[K")[2] for line in shown.split("\r\n")]
    assert [line for line in lines if len(line) > 80 and str(project.root) not in line] == []
    assert not re.search(r"stage=|dryRun|patchAttempt|: (null|false|true)", shown)
    return "\n".join(lines)


@pytest.mark.usefixtures("hub", "remote")
def test_from_a_plan_to_a_pull_request(toy, agent):
    add_finding(toy, title=TITLE)
    toy.git("push", "-q", "-u", "origin", "main")
    assert "Would run: pytest" in screen(toy, *FIX, "--dry-run")
    agent.reply(Edit(BAD), Edit(GOOD), having="plan")
    shown = screen(toy, *FIX)
    patch = attempts(toy)[1]["patchAttemptId"]
    assert re.search(r"(?m)^\u2717 Fails with the patch: pytest tests/test_mean.py +[\d.]+s$", shown)
    assert re.search(r"(?m)^\u2713 Passes with the patch: pytest +[\d.]+s$", shown)
    assert shown.index("+    return sum(values) / len(values)") < shown.index("Proven: test_mean fails twice")
    assert shown.endswith(f"Undo: clawsweep fix --undo {patch}\nNext: clawsweep open-pr --patch {patch}\n")
    assert "1 finding: 1 fixed." in screen(toy, "revalidate", "0")
    assert "as the new branch" in screen(toy, "open-pr", patch, "--dry-run").replace("\n", " ")
    assert "\u2713 Opened the pull request" in screen(toy, "open-pr", patch)
    assert "Took back" in screen(toy, "fix", "--undo", patch)
    assert "The provider mock works" in screen(toy, "doctor", "--provider", "mock")


def test_a_batch_ends_with_a_table(quick, agent):
    add_finding(quick, title=TITLE)
    agent.reply(Edit(GOOD), having="plan")
    assert re.search(r"\u2713 fnd_\d+ +fixed +proven +The mean .*\n\nFixed 1 of 1", screen(quick, "fix", "--all"))


@pytest.mark.usefixtures("hub", "remote")
def test_on_an_unpushed_branch_the_next_step_is_one_that_works(quick, agent):
    buggy = quick.read("calc.py")
    quick.commit({"calc.py": "def mean(values): ...\n"})
    quick.git("push", "-q", "-u", "origin", "main")
    quick.git("switch", "-qc", "topic")
    quick.commit({"calc.py": buggy})
    agent.reply(Edit(GOOD), having="plan")
    result = quick.json(*FIX)
    assert "Push your branch" in quick.run("open-pr", result["patchAttempt"], "--dry-run", status=2).stderr
    quick.run(*result["next"].split()[1:])
    assert (quick.git("status", "--porcelain"), quick.git("log", "-1", "--format=%s")[:4]) == ("", "fix:")
