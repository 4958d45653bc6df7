"""What code stops, though the model answers wrongly with high confidence."""

import pytest

from clawsweep.bot.rules import mentions_security
from tests.bot.sweeping import INCOHERENT, by_number, configure
from tests.bot.test_intake import FORUM, said
from tests.support.github import ago, shapes

STALE = INCOHERENT | {"closeReason": "stale_insufficient_info"}


def proposed(sweep, github):
    return [number for number in github.issues if sweep.record(number)["action_taken"] == "proposed_close"]


def reason(sweep, number):
    return sweep.path(number).read_text().partition("\n**Reason:** ")[2].partition("\n")[0]


@pytest.mark.parametrize(
    "text",
    [
        "SQL injection in the search box",
        "Stored cross-site scripting through the profile name",
        "A crafted archive can write arbitrary files",
        "Anyone can bypass the login with an empty cookie",
        "I can read other users' invoices by changing the id",
        "The admin page opens without logging in",
        "The debug page exposes the Stripe API key",
        "Passwords are stored in plain text",
        "Heap overflow in the PNG reader (CVE-2026-1234)",
        "Remote code\nexecution",
        "Here is my config: ghp_" + "a1B2" * 9,
    ],
)
def test_reports_of_vulnerabilities_are_recognised(text):
    assert mentions_security(text)


def test_ordinary_reports_are_not():
    texts = (
        "Memory leak in the tokenizer",
        "Dependency injection fails",
        "Stack overflow on deep input",
        "Bad password",
    )
    assert not mentions_security(*texts, "leak" + "-a" * 30_000)


def test_the_sweep_neither_closes_nor_explains_a_vulnerability(sweep, github):
    github.add_issue("XSS in the title", days=90), github.add_issue(body="It allows path traversal.", days=90)
    github.add_comment(github.add_issue(days=90), "This is exploitable.", days=80)
    template = github.add_issue(body="<!-- Do not report security problems here. -->", days=90)
    sweep.run(answer=STALE | {"summary": "Send ../ to it.", "work": {"prompt": "Send ../ to it."}})
    assert proposed(sweep, github) == [template]
    for number in (1, 2, 3):
        assert "may concern security" in reason(sweep, number)
        assert "Send" not in sweep.path(number).read_text()


def test_intake_says_nothing_on_a_vulnerability(project, github, codex):
    configure(project, intake={"provider": "codex", "redirects": {"question": FORUM}})
    kinds = [said("question"), said("needs-info", clarifyingQuestions=["How?"]), said("duplicate", duplicateOf=1)]
    answers = {
        github.add_issue(body="Is this SQL injection meant to work?"): kind
        for kind in (*kinds, said("uncertain"), said("bug"))
    }
    codex.always(by_number(answers), having="classification")
    assert "Because" not in project.run("intake", "--no-dry-run").stdout
    assert all(write.path.endswith("/labels") for write in github.writes)
    assert {github.label_names(number)[0] for number in answers} == {"claude-uncertain"}


def test_a_maintainers_comment_keeps_an_item_open(sweep, github):
    def case(text, answer=INCOHERENT, association="OWNER", **comment):
        github.add_comment(
            number := github.add_issue(days=200), text, association=association, **{"author": "owner"} | comment
        )
        answers[number] = answer
        return number

    answers, github.permissions["quiet"] = {}, "write"
    case("Confirmed. Do not close this.", days=1)
    case("On the roadmap.", STALE, days=100)
    case("Confirmed. Can you share a log too?", STALE, days=100)
    case("Can you share a log?", days=100)
    case("I will look.", association="NONE", author="quiet")
    case("@clawsweeper implement")
    github.add_review(pull := github.add_pull(), state="APPROVED")
    answers[pull] = INCOHERENT
    closable = [
        case("Can you share a log?", STALE, days=100),
        case("@clawsweeper review"),
        case("Do not close this.", association="NONE", author="stranger"),
    ]
    sweep.run(answer=by_number(answers))
    assert proposed(sweep, github) == closable
    assert reason(sweep, 1) == "The model would close it, but a maintainer has commented."


def test_what_was_reopened_stays_open(sweep, github):
    for number in (github.add_issue(days=30), github.add_pull(days=30)):
        github.set_state(number, "closed"), github.set_state(number, "open")
        github.events[number][-1]["created_at"] = ago(20)
    assert sweep.run(answer=INCOHERENT)["proposed"] == 0
    assert "it was reopened" in reason(sweep, 1)


def test_a_commit_that_was_on_main_before_the_report_is_no_fix(sweep, github, monkeypatch):
    def commit(days, *command):
        monkeypatch.setenv("GIT_COMMITTER_DATE", ago(days))
        sweep.target.git(*command)
        return sweep.target.git("rev-parse", "HEAD")

    sweep.target.git("checkout", "-q", "--orphan", "dated")
    commit(40, "commit", "-qm", "Start")
    sweep.target.git("branch", "-M", "main"), sweep.target.git("checkout", "-qb", "side")
    sweep.target.write({"shop/prices.py": sweep.target.read("shop/prices.py") + "# Commas are fine.\n"})
    fix = commit(30, "commit", "-qam", "Fix")
    sweep.target.git("checkout", "-q", "main")
    commit(22, "merge", "-q", "--no-ff", "-m", "Merge", "side")
    regression, before_the_merge = github.add_issue(days=1), github.add_issue(days=25)
    sweep.run(answer=sweep.implemented(fix))
    assert proposed(sweep, github) == [before_the_merge]
    assert "may report a regression" in reason(sweep, regression)


def test_the_guards_hold_for_a_proposal_that_is_already_stored(sweep, github):
    github.add_comment(github.add_issue(), "Keep it.", author="promoted")
    github.add_issue()
    assert sweep.run(answer=INCOHERENT)["proposed"] == 2
    github.permissions["promoted"] = "write"
    github.change(2, state_reason="reopened")
    assert sweep.apply() == {1: "skipped_maintainer_commented", 2: "skipped_reopened"}
    assert github.writes == []


def test_what_cannot_be_closed_is_not_proposed_and_each_record_says_why(sweep, github):
    causes = {
        github.add_issue(labels=["keep-open"]): "the label keep-open",
        github.add_issue(labels=["clawsweeper:manual-only"]): "manual-only",
        github.add_issue(milestone=shapes.milestone("1.0")): "a milestone",
        github.add_issue(assignee=shapes.user("owner")): "an assignee",
        github.add_issue(locked=True): "locked",
        github.add_issue(): "would close it",
    }
    pull = github.add_pull(body="Fixes #6", author="other")
    sweep.run(answer=by_number(dict.fromkeys(causes, INCOHERENT) | {pull: {"summary": "A sound change."}}))
    assert proposed(sweep, github) == []
    for number, cause in (causes | {pull: "no reason to close it. A sound change."}).items():
        assert cause in reason(sweep, number)


def test_intake_comments_on_an_old_issue_only_with_backlog(project, github, codex):
    configure(project, intake={"provider": "codex"})
    answers = {
        github.add_issue(days=120): said("needs-info", clarifyingQuestions=["Which version?"]),
        github.add_issue(days=120): said("duplicate", duplicateOf=1),
    }
    codex.always(by_number(answers))
    assert all(row["comment"] for row in project.json("intake", "--skip-digest", "--backlog")["decisions"])
    project.run("intake", "--skip-digest", "--no-dry-run")
    assert [(github.bodies(n), github.label_names(n)[0]) for n in answers] == [([], "claude-uncertain")] * 2
