import time

import pytest

from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import GitHub, GitHubError, Unavailable
from clawsweep.forge.github.comments import post_or_edit
from clawsweep.forge.markers import marker
from tests.support.github import FakeGitHub, openapi, shapes


@pytest.fixture
def client(github):
    github.add_issue()
    return GitHub(github.repo, github.token, writable=True)


@pytest.fixture
def waits(monkeypatch):
    """Seconds slept, on a clock that only sleeping moves."""
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: 1000 + sum(slept))
    return slept


def test_every_answer_of_the_fake_fits_githubs_description(github, client):
    openapi.require_installed(openapi.DESCRIPTION)
    github.login, github.release = "someone", "v1"
    github.change(1, milestone=shapes.milestone("1.0"))
    pull = github.add_pull(body="Fixes #1", files={"a.py": "+x"}, labels=["bug"])
    github.add_review(pull)
    github.add_review_comment(pull, "Why?")
    github.set_state(1, "closed")
    post_or_edit(client, 1, "note", "Hello")
    paths = ["", "releases/latest", "issues", "issues/1", "issues/1/timeline", "issues/1/comments", "pulls", "pulls/2"]
    assert all(map(client.get, [*paths, *(f"pulls/2/{part}" for part in ("files", "commits", "reviews", "comments"))]))
    assert github.violations == []


def test_the_fake_notices_a_request_that_breaks_the_description(github, client):
    openapi.require_installed(openapi.DESCRIPTION)
    client.patch("issues/1", {"lables": []})
    client.get("issues", state="shut")
    assert [violation.split()[0] for violation in github.violations] == ["PATCH", "GET"]
    github.violations.clear()


def test_pages_are_followed_and_revalidated(github, client):
    for _ in range(249):
        github.add_issue()
    first = list(client.pages("issues"))
    assert len(first) == 250
    assert list(GitHub(github.repo, github.token).pages("issues")) == first
    assert [request.status for request in github.requests] == [200] * 3 + [304] * 3


def test_a_page_added_after_an_unchanged_full_one_is_seen(github, client):
    for _ in range(100):
        github.add_comment(1, "Me too")
    assert len(list(client.pages("issues/1/comments"))) == 100
    github.add_comment(1, "Wait")
    assert len(list(client.pages("issues/1/comments"))) == 101


def test_the_token_follows_no_link_or_redirect_to_another_host(github, client):
    for _ in range(100):
        github.add_issue()
    with FakeGitHub() as other:
        github.link_base = other.url
        with pytest.raises(GitHubError, match="another host"):
            list(client.pages("issues"))
        github.fail("issues/1", 301, headers={"Location": f"{other.url}/repos/acme/widgets/issues/1"})
        assert client.find("issues/1") is None
    assert other.requests == []


def test_throttling_waits_from_a_minute_to_10_minutes_with_heartbeats(github, client, waits):
    beats = []
    client.heartbeat = beats.append
    github.fail("issues", 403, times=99, message="API rate limit exceeded")
    with pytest.raises(Unavailable):
        client.get("issues/1")
    assert waits == [60, 120, 240, 480, *[600] * 7]
    assert beats == [60, 240, 480, *[600] * 7]


def test_server_errors_wait_from_2_to_60_seconds(github, client, waits):
    github.fail("issues", times=7, headers={})
    assert client.get("issues/1")["number"] == 1
    assert waits == [2, 4, 8, 16, 32, 60, 60]


def test_the_waits_that_github_names_come_first(github, client, waits):
    github.throttle("issues", wait=7)
    github.fail("issues", 403, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + 900})
    client.get("issues/1")
    assert waits == [7, pytest.approx(900, abs=60)]


def test_a_refusal_is_not_tried_again(github, client):
    github.fail("issues", 403, message="Resource not accessible by integration")
    with pytest.raises(GitHubError, match="not accessible"):
        client.get("issues/1")
    assert len(github.requests) == 1


def test_a_post_in_doubt_is_never_repeated_blindly(github, client):
    github.fail("POST", after=True)
    with pytest.raises(Unavailable):
        client.post("issues/1/comments", {"body": "Hello"})
    assert github.bodies(1) == ["Hello"]


@pytest.mark.parametrize("took_effect", [True, False])
def test_a_marked_comment_appears_once_despite_a_502(github, client, took_effect):
    github.fail("POST", after=took_effect)
    assert post_or_edit(client, 1, "note", "Hello")["id"] == post_or_edit(client, 1, "note", "Hello")["id"]
    assert github.bodies(1) == [f"{marker('note')}\nHello"]


def test_only_our_own_comment_is_edited_and_never_with_older_content(github, client):
    theirs = [github.add_comment(1, f"{marker('note')}\nMine", author=name)["body"] for name in ("eve", "other[bot]")]
    post_or_edit(client, 1, "note", "First", "2030-01-01")
    post_or_edit(client, 1, "note", "Newest", "2030-01-03")
    post_or_edit(client, 1, "note", "Slow", "2030-01-02")
    assert github.bodies(1) == [*theirs, f"{marker('note', '2030-01-03')}\nNewest"]
    with pytest.raises(ValueError, match="marker"):
        post_or_edit(client, 1, "", "Anything")


def test_an_app_of_unknown_name_leaves_no_comment_that_it_could_not_find_again(github, client):
    github.login = "sweeper[bot]"
    with pytest.raises(GitHubError, match="writes as sweeper"):
        post_or_edit(client, 1, "note", "Hello")
    assert github.bodies(1) == []


def test_a_reading_client_refuses_to_write(github):
    with pytest.raises(GitHubError, match="only reads"):
        GitHub(github.repo, github.token).patch("issues/1", {"state": "closed"})
    assert github.requests == []


@pytest.mark.parametrize("name", ["widgets", "acme/..", "acme/a/b", "acme/a?b"])
def test_a_bad_repository_name_is_refused(github, name):
    with pytest.raises(ClawsweepError, match="not a repository name"):
        GitHub(name, github.token)


@pytest.mark.parametrize("text", [f"ghp_{'a1' * 18}", 'password = "hunter2hunter2"', "token: ab12cd34ef56\nand more"])
def test_a_pasted_credential_is_not_cached(github, client, isolated_user, text):
    number = github.add_issue(body=text)
    assert [client.get(f"issues/{number}")["body"] for _ in range(2)] == [text] * 2
    assert len(list(client.pages("issues"))) == 2
    assert not [path for path in (isolated_user / "cache").rglob("*") if path.is_file()]
