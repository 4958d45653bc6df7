"""Killed at each step, and run twice at once."""

import shutil

import pytest

from tests.bot.implementing import BRANCH, GOOD, GUARDED, PROGRESS
from tests.support import warm
from tests.support.github import ago
from tests.support.project import Project
from tests.support.scripted import Edit, Hang

ROUTE, WORK, PUBLISH = ("route", "--execute"), ("work", 1), ("publish", 1)


def kill(lane, step, pattern, after=True):
    lane.github.on(pattern, warm.kill, after=after)
    lane.fails(*step, status=-9)


def together(*runs):
    processes = [home.start("implement", *step) for home, step in runs]
    outputs = [process.communicate()[1] for process in processes]
    assert "Traceback" not in "".join(outputs), outputs
    return sorted(process.returncode for process in processes)


def test_killed_at_every_step_in_turn(lane):
    lane.say()
    kill(lane, ROUTE, "POST .*/comments", after=False)
    kill(lane, ROUTE, "PATCH .*/comments")
    assert lane.route() == ["queued"]
    for key in ("verdict", "plan", "findings"):
        lane.codex.reply(lambda _: warm.kill() or Hang(), having=key)
        lane.fails(*WORK, status=-9)
    lane(*WORK)
    for pattern in ("GET .*/issues/1/comments", "POST .*/pulls", "POST .*widgets/labels", "POST .*/2/labels", "PATCH"):
        kill(lane, PUBLISH, pattern)
    assert lane(*PUBLISH)["outcome"] == "opened_pr"
    lane.assert_one_of_each()
    assert lane.remote.git("rev-list", "--count", f"main..{BRANCH}") == "1"


def killed_after_push(lane):
    lane.request()
    lane(*WORK)
    lane.github.on("GET .*/issues/1$", lambda _: lane.head and warm.kill(), times=3)
    lane.fails(*PUBLISH, status=-9)
    assert (lane.branches, lane.github.pulls) == ([BRANCH, "main"], {})
    return lane.head


def test_killed_after_the_push_it_opens_the_pull_request_for_that_commit(lane):
    pushed = killed_after_push(lane)
    lane(*PUBLISH)
    lane.assert_one_of_each()
    assert lane.head == pushed


def test_a_new_worker_continues_the_branch_without_force(lane):
    pushed = killed_after_push(lane)
    latest = lane.push({"NOTES.md": "Newer.\n"})
    lane.codex.always(Edit(GOOD | {"calc.py": GUARDED}), having="plan")
    lane.run_worker()
    lane.assert_one_of_each()
    assert set(lane.remote.git("rev-parse", f"{BRANCH}^@").split()) == {pushed, latest}


def test_a_persons_branch_of_that_name_is_left_alone(lane):
    theirs = lane.push({"mine.py": "x = 1\n"}, BRANCH)
    lane.request()
    assert "someone else's commits" in lane.run_worker()["reason"]
    assert (lane.head, lane.github.pulls) == (theirs, {})


def test_a_new_worker_labels_the_pull_request_of_a_killed_one(lane):
    lane.request()
    lane(*WORK)
    kill(lane, PUBLISH, "POST .*/pulls")
    lane.run_worker()
    lane.assert_one_of_each()
    assert len(lane.prompts("plan")) == 1


def test_a_job_is_handed_out_again_only_when_its_time_is_up(lane):
    lane.request()
    assert [lane("dispatch")["jobs"] for _ in range(2)] == [[1], []]
    lane.replace(PROGRESS, lane.fields(PROGRESS)["running_since"], ago(hours=3))
    assert lane("dispatch")["jobs"] == [1]


@pytest.mark.parametrize("pattern", ["POST .*/pulls", "POST .*/comments"])
def test_a_lost_answer_makes_no_second_of_anything(lane, github, pattern):
    github.fail(pattern, after=True)
    lane.open_pull()
    lane.assert_one_of_each()


def test_two_of_each_step_at_once(lane):
    lane.say()
    lane.say("@clawsweeper fix")
    for step in (ROUTE, WORK, PUBLISH):
        assert together((lane.home, step), (lane.home, step)) in ([0, 0], [0, 7])
    lane.assert_one_of_each()


def test_two_workers_on_different_machines(lane, tmp_path):
    lane.request()
    other = Project(shutil.copytree(lane.home.root, tmp_path / "other"))
    lane.codex.reply(Edit(GOOD | {"calc.py": GUARDED}), having="plan")
    assert together((lane.home, WORK), (other, WORK)) == [0, 0]
    assert together((lane.home, PUBLISH), (other, PUBLISH)) in ([0, 0], [0, 1])
    for home in (lane.home, other):
        assert home.json("implement", *PUBLISH)["pullRequest"] == 2
    lane.assert_one_of_each()
