import re

import pytest

from tests.bot.sweeping import INCOHERENT, by_number, configure
from tests.support.github import ago
from tests.support.scripted import Fail


@pytest.fixture
def tracker(project, github, monkeypatch):
    configure(project, intake={"provider": "codex", "digestIssue": 1, "riskyPaths": ["auth/"]})
    monkeypatch.setenv("DISCORD_WEBHOOK_URL", f"{github.url}/api/webhooks/1/secret-part")
    return github.add_issue("Digest")


@pytest.fixture
def busy_day(tracker, github):
    def sorted_issue(title, *labels, days=0):
        return github.add_issue(title, labels=["claude-triaged", *labels], days=days)

    sorted_issue("Crash for @everyone", "claude-approved", "bug", "area:ui")
    sorted_issue("Approved long ago", "claude-approved", days=3)
    sorted_issue("Odd", "claude-uncertain")
    sorted_issue("Fading", "stale", days=20)
    sorted_issue("Newer wish", "not-approved", days=4)
    sorted_issue("Older wish", "not-approved", "qol-improvement", days=9)
    sorted_issue("Vague", "needs-info")
    github.add_pull("Fix the crash", "Fixes #2", files={"auth/login.py": "+new line"})


def test_the_digest_is_posted_once_a_day(busy_day, project, github, codex):
    codex.always({"summary": "Guards the login", "risk": "high", "concerns": ["No test"]}, having="risk")
    patterns = [{"text": "Both crash", "numbers": [2, 4]}, {"text": "Made up", "numbers": [2, 777]}]
    codex.always({"patterns": patterns, "actions": [{"text": "Ping @owner", "numbers": [9, 777]}]}, having="overview")
    project.run("digest", "--no-dry-run")
    (text,) = github.bodies(1)
    assert re.findall("^#+ ([A-Za-z -]+[a-z])", text, re.M) == [
        *("Daily Triage", "Newly classified", "Needs your judgment", "Auto-closing soon", "Awaiting your milestone"),
        *("PRs needing review", "Patterns", "Recommended actions"),
    ]
    assert "- #7 Older wish: qol-improvement, 9 days old\n- #6 Newer wish" in text
    assert "Guards the login (risk high" in text
    assert not re.search("long ago|Made up|777|@everyone|@owner", text)
    assert all(part in codex.prompts[0] for part in ("claims to fix: Crash", "changes\nauth/login.py", "> +new line"))
    github.add_labels(8, "stale")
    project.run("digest", "--no-dry-run")
    assert ["Vague" in body for body in github.bodies(1)] == [True]
    assert [message["allowed_mentions"] for message in github.discord] == [{"parse": []}]
    assert not any("authorization" in write.headers for write in github.writes if "webhooks" in write.path)
    assert not any("/9" in write.path for write in github.writes)
    assert len(codex.calls) == 3  # the unchanged pull request was summarised once


def test_a_dry_run_prints_it(busy_day, project, github):
    assert "## Daily Triage" in project.run("intake", "--provider", "mock").stdout
    assert github.writes == []


def test_without_a_model_code_writes_it(busy_day, project, github, codex):
    codex.always(Fail("unexpected status 401"))
    project.run("digest", "--no-dry-run", status=4)
    for part in ("fallback", "### Newly classified", "- #9 Fix the crash", "answers: 1 issue"):
        assert part in github.bodies(1)[0]


def test_only_pull_requests_that_wait_for_a_maintainer_are_listed(tracker, project, github):
    github.add_pull(draft=True)
    reviewed, outdated, by_stranger = github.add_pull(), github.add_pull(), github.add_pull()
    github.add_review(reviewed)
    github.add_review(outdated, sha="2" * 40)
    github.add_review(by_stranger, author="stranger", association="NONE")
    text = project.json("digest", "--provider", "mock")["digest"]
    assert sorted(map(int, re.findall(r"^- #(\d+)", text, re.M))) == [outdated, by_stranger]


def test_reasoning_is_kept_for_later_digests_but_never_on_security(tracker, project, github, codex):
    answers = {
        github.add_issue(): {"classification": "uncertain", "reasoning": "Could be either."},
        github.add_issue(): {"classification": "security", "reasoning": "The exploit is real."},
    }
    codex.always(by_number(answers), having="classification")
    first, later = project.run("intake", "--no-dry-run"), project.run("digest")
    assert "Could be either." in github.bodies(1)[0]
    assert "Could be either." in later.stdout
    assert "exploit" not in "".join([first.stdout, first.stderr, later.stdout, *github.bodies(1), *codex.prompts])
    assert github.label_names(tracker) == []


def test_a_closed_tracking_issue_withholds_it(busy_day, project, github):
    github.set_state(1, "closed")
    assert "#1 is closed" in project.run("digest", "--no-dry-run", "--provider", "mock", status=1).stderr
    assert github.writes == []


def test_discord_gets_the_start_once_a_day_and_its_failure_is_only_logged(tracker, project, github):
    for _ in range(60):
        github.add_issue("A wish with a long title", labels=["not-approved"])
    args = ("digest", "--no-dry-run", "--provider", "mock", "--digest-issue", 0)
    github.fail("webhooks", 500)
    done = project.run(*args)
    assert "did not reach Discord: status 500" in done.stderr
    assert "secret-part" not in done.stderr
    assert done.stdout.count("A wish") == 60
    project.run(*args)
    project.run(*args)
    assert [len(message["content"]) for message in github.discord] == [1900]


def test_what_the_bot_closed_or_marked_comes_first(sweep, github, codex):
    configure(sweep.home, intake={"provider": "codex", "redirects": {"question": "https://forum.acme.test"}})
    for title in ("Long ago", "asdf"):
        github.add_issue(title, labels=["claude-triaged"])
    sweep.run(answer=INCOHERENT), sweep.apply()
    github.change(1, closed_at=ago(3))
    github.set_state(github.add_issue("Closed by a person"), "closed")
    answers = {
        github.add_issue("Original"): {"classification": "bug"},
        github.add_issue("Copy"): {"classification": "duplicate", "duplicateOf": 4},
        github.add_issue("How?"): {"classification": "question", "confidence": "high"},
    }
    codex.always({}), codex.always(by_number(answers), having="classification")
    expected = (
        "### Closed by the bot\n- #6 How?: auto-closed-question\n- #2 asdf: there is nothing in it to act on.\n\n"
        "### Marked as duplicates\n- #5 Copy: may be the same as #4\n\n### Newly classified"
    )
    for command in (["intake"], ["intake", "--no-dry-run"], ["digest"]):
        assert expected in sweep.home.json(*command)["digest"]
