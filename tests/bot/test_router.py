import pytest

from clawsweep.bot.commands import intent_of
from tests.bot.implementing import BRANCH, JOB, VETTED


@pytest.mark.parametrize(
    ("body", "intent"),
    [
        *((f"@clawsweeper {words}", "implement") for words in ("implement", "fix", "build", "create pr", "fix issue")),
        ("/clawsweeper implement", "implement"),
        ("Looks right.\r\n\r\n@ClawSweeper[bot], please Fix this.\r\nThanks", "implement"),
        ("@clawsweeper fix: keep the old name", "implement"),
        ("```\nlog\n```\n@clawsweeper fix", "implement"),
        ("@clawsweeper review", "review"),
        ("@clawsweeper re-review please", "review"),
        ("@clawsweeper build failed again", None),
        ("@clawsweeper-other fix", None),
        ("Do not say @clawsweeper fix", None),
        ("> @clawsweeper fix", None),
        ("`@clawsweeper fix`", None),
        ("    @clawsweeper fix", None),
        ("```text\n@clawsweeper fix\n```", None),
        ("~~~\n@clawsweeper fix", None),
        ("<!--\n@clawsweeper fix\n-->", None),
        ("<pre>\n@clawsweeper fix\n</pre>", None),
    ],
)
def test_what_is_a_command(body, intent):
    assert intent_of(body, "clawsweeper") == intent


def test_the_router_is_dry_until_told(lane, github):
    lane.say()
    assert lane("route")["commands"][0]["action"] == "queued"
    assert (github.writes, lane.jobs, (lane.home.root / "results").exists()) == ([], [], False)
    assert not lane("route", env={"CLAWSWEEPER_COMMENT_ROUTER_EXECUTE": "1"})["dryRun"]
    job = lane.fields(JOB)
    assert job["target_branch"] == BRANCH
    assert (job["allow_fix_pr"], job["allow_merge"], job["blocked_actions"]) == (True, False, ["close", "merge"])
    assert "trigger_source" not in job
    assert not (lane.home.root / "results/issue-implementation-intake").exists()
    assert "Queued" in lane.status


def test_asking_again_reuses_the_job_and_the_comment(lane):
    lane.request()
    job = lane.home.read(JOB)
    lane.say("/clawsweeper fix")
    assert lane.route() == ["already_queued"]
    assert lane.route() == []
    assert lane.home.read(JOB) == job
    assert lane.run_worker()["outcome"] == "opened_pr"
    lane.assert_one_of_each()


def test_only_people_who_can_write_are_heard(lane, github):
    github.permissions["sorter"] = "triage"
    lane.say(author="visitor")
    lane.say(author="sorter", association="MEMBER")
    lane.say("@clawsweeper review", author="stranger")
    assert lane.route() == ["ignored"] * 3
    assert (github.writes, lane.jobs) == ([], [])
    github.fail("/permission", 403, times=2)
    lane.say(author="stranger")
    lane.say(author="member", association="MEMBER")
    assert lane.route() == ["ignored", "queued"]


def test_commands_are_never_read_from_the_bots_comments(lane, github, monkeypatch):
    github.permissions |= {"github-actions[bot]": "write", "other[bot]": "write"}
    lane.say(author="github-actions[bot]")
    lane.say(author="other[bot]")
    lane.say("<!-- clawsweep:implement-status -->\n@clawsweeper implement")
    assert lane.route() == []


def test_a_refused_command_is_answered_and_makes_no_job(lane, github):
    github.set_state(1, "closed")
    stopped = github.add_issue(labels=["Clawsweeper:Manual-Only"])
    linked = github.add_issue()
    pull = github.add_pull(body=f"Fixes #{linked}")
    taken = github.add_issue()
    github.add_pull(head=BRANCH.replace("-1", f"-{taken}"))
    locked = github.add_issue(locked=True, state="closed")
    causes = {1: "closed", stopped: "Manual-Only", linked: "is open", pull: "not an issue", taken: "did not open"}
    for number in (locked, *causes):
        lane.say(number=number)
    assert lane.route() == ["refused"] * 6
    assert all(cause in github.bodies(number)[1] for number, cause in causes.items())
    assert lane.jobs == []
    assert lane("dispatch")["jobs"] == []
    assert "has no job" in lane.fails("work", 1, status=2)
    assert "refused: the issue is closed" in lane("explain", 1)["answer"][1]
    lane.assert_nothing_published()


def test_a_refusal_that_cannot_be_posted_holds_up_no_other_command(lane, github):
    lane.say(number=github.add_pull())
    lane.say()
    github.fail("POST .*/2/comments", 403, message="Resource not accessible by integration")
    assert lane.route() == ["refused", "queued"]


def test_a_review_is_only_a_review_in_one_comment(lane, github):
    for words, summary in (("review", "First @everyone"), ("re-review", "Second")):
        lane.say(f"@clawsweeper {words}", author="visitor")
        assert lane.route() == ["review_requested"]
        assert lane("dispatch") == {"reviews": [1], "jobs": []}
        assert lane("dispatch")["reviews"] == []
        lane.codex.always(VETTED | {"summary": summary}, having="work")
        lane.home.run("sweep", "review", "--target-dir", lane.target.root, "--item-number", 1)
        assert lane("post-reviews")["posted"] == [1]
        (review,) = [body for body in github.bodies(1) if body.startswith("<!-- clawsweep:review")]
        assert summary.split()[0] in review
        assert "@everyone" not in review
    assert lane("dispatch")["reviews"] == []
    assert lane.admit()["audits"] == lane.jobs == []
    assert "review by visitor, reviewed: a review starts no work" in lane("explain", 1)["answer"][1]


def test_a_damaged_file_is_named_and_kept(lane):
    lane.request()
    lane.replace(JOB, BRANCH, "main")
    assert "another repository, issue or branch" in lane.fails("work", 1, status=2)
    assert lane("dispatch")["jobs"] == []
    lane.home.write({"results/comment-router.json": "{"})
    assert "comment-router.json" in lane.fails("route", "--execute", status=2)
    assert lane.home.read("results/comment-router.json") == "{"
