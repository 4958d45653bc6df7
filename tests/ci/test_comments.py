"""`ci --comment`, against a GitHub that checks each request by its OpenAPI description."""

import re

import pytest

from clawsweep.forge.github.client import GitHub
from clawsweep.forge.github.pulls import GitHubPulls
from clawsweep.forge.review import Posting, post_review
from clawsweep.output.github_markdown import ReviewSummary
from clawsweep.output.report import Site
from tests.ci.hosting import CLEAN
from tests.output.records import completed_run, finding
from tests.review.helpers import answer_with
from tests.review.helpers import finding as claim

HEAD = "1" * 40
ADDED = "@@ -0,0 +1,100 @@\n" + "+line\n" * 100


@pytest.fixture
def post(github):
    github.add_pull(sha=HEAD, files={"app.py": ADDED})
    client = GitHubPulls(GitHub(github.repo, github.token, writable=True))
    return lambda *findings: post_review(
        client, 1, HEAD, Posting(ReviewSummary(completed_run(), findings, Site(), "commits"))
    )


def open_pull(host, github):
    host.open_pull({"app.py": f"first = 0\nsecond = 0\n{CLEAN}"})
    github.add_pull(sha=host.sha("feature"), files=host.patches())


def lines(github):
    return [(comment["path"], comment["line"]) for comment in github.review_comments[1]]


def test_a_comment_is_posted_on_request_on_the_lines_of_the_head(host, github):
    open_pull(host, github)
    host.pull_job().ci()
    assert github.requests == []
    host.pull_job().ci("--comment")
    assert lines(github) == [("app.py", 20)]


@pytest.mark.parametrize("flags", [[], ["--pr", "1"]], ids=["a comment", "by hand"])
def test_a_job_on_the_default_branch_reviews_the_pull_request_that_it_is_for(host, github, flags):
    open_pull(host, github)
    host.origin.git("update-ref", "refs/pull/1/head", "feature")
    event = ("workflow_dispatch", {}) if flags else ("issue_comment", {"issue": {"number": 1, "pull_request": {}}})
    host.job("main", *event).ci("--comment", "--fail-on", "high", *flags, status=9)
    assert lines(github) == [("app.py", 20)]


def test_a_models_replacement_becomes_a_suggested_change(host, github, codex):
    open_pull(host, github)
    bug = claim("value_20 = 20  # TODO_BUG", 22, "app.py", confidence="high", replacement="value_20 = 21")
    answer_with(codex, bug)
    host.pull_job().ci("--comment", provider="codex")
    assert github.review_comments[1][0]["body"].endswith("```suggestion\nvalue_20 = 21\n```")


def test_a_job_for_an_older_commit_posts_nothing(host, github):
    open_pull(host, github)
    github.pulls[1]["head"]["sha"] = HEAD
    assert "has a newer commit" in host.pull_job().ci("--comment").stdout
    assert github.writes == []


def test_a_read_only_token_fails_the_job_unless_it_is_a_forks(host, github):
    open_pull(host, github)
    github.fail("^POST", 403, times=3, message="Resource not accessible by integration")
    assert "read-only token" in host.pull_job(source="visitor/widgets").ci("--comment").stdout
    host.pull_job().ci("--comment", status=7)
    host.pull_job().ci("--comment", "--fail-on", "high", status=9)


def test_a_missing_token_is_refused_before_any_call(host):
    host.open_pull()
    assert "GITHUB_TOKEN" in host.pull_job().ci("--comment", provider="mock-fail", status=2).stderr


def test_a_finding_outside_the_diff_goes_in_the_body(github, post):
    findings = finding(1, line=5), finding(2, path="caller.py"), finding(3, line=99, end=104), finding(4, evidence=[])
    post(*findings)
    assert lines(github) == [("app.py", 5), ("app.py", 100)]
    assert github.review_comments[1][1]["start_line"] == 99
    assert re.findall(r"Problem \d", github.reviews[1][0]["body"]) == ["Problem 2", "Problem 4"]
    post(*findings)
    assert len(github.writes) == 2


def test_an_anchor_that_github_refuses_loses_no_finding(github, post):
    github.fail("^POST.*/reviews", 422, message="Line could not be resolved")
    post(finding(1))
    assert "Problem 1" in github.reviews[1][0]["body"]


def test_seventy_long_findings_fit_and_the_rest_is_counted(github, post):
    prose = dict.fromkeys(["reasoning", "recommendation"], "word " * 200)
    post(*(finding(number, line=number, quote=f"line {number}", **prose) for number in range(1, 71)))
    [review] = github.reviews[1]
    left_out = int(re.search(r"(\d+) more findings left out", review["body"])[1])
    assert len(lines(github)) == 30
    assert 30 + review["body"].count("### ") + left_out == 70
    assert github.bodies(1)[0].count("Problem") == 70


@pytest.mark.parametrize("took_effect", [True, False])
def test_a_post_that_got_no_answer_leaves_one_review(github, post, took_effect):
    github.fail("^POST.*/reviews", after=took_effect)
    post(finding(1))
    assert (len(github.reviews[1]), lines(github)) == (1, [("app.py", 2)])


def test_a_finding_that_returns_under_another_id_is_not_repeated(github, post):
    post(finding(1, line=5, quote="a"), finding(2, line=9, quote="b"))
    post(finding(3, line=4, end=6, quote="z a z", category="security"), finding(4, path="renamed.py", quote="b"))
    assert len(github.reviews[1]) == 1


def test_a_second_defect_on_a_commented_line_is_posted(github, post):
    post(finding(1))
    post(finding(1), finding(2))
    assert lines(github) == [("app.py", 2), ("app.py", 2)]


def test_a_marker_in_someone_elses_comment_silences_nothing(github, post):
    post(finding(1))
    github.review_comments[1][0]["user"]["login"] = "visitor"
    post(finding(1))
    assert len(lines(github)) == 2
