"""Threads and suggested changes, on both forges."""

from typing import NamedTuple

import pytest

from clawsweep.ci.suggestions import checked_replacement
from clawsweep.forge.base import ForgeError
from clawsweep.forge.hosts import Address, open_forge
from clawsweep.forge.review import Posting, post_review
from clawsweep.output.github_markdown import ReviewSummary
from clawsweep.output.report import Site
from clawsweep.repo.snapshots import Folder
from clawsweep.state.runs import FileAccount
from tests.ci.hosting import BUGGY, CLEAN
from tests.output.records import Rendered, completed_run, finding
from tests.support.gitlab import MAINTAINER, FakeGitLab

HEAD = "1" * 40
PATCH = "@@ -1,4 +1,5 @@\n-a\n+b\n+c\n d\n e\n f\n"


class Thread(NamedTuple):
    line: int | None
    resolved: bool
    body: str


class OnGitHub:
    kind = "github"

    def __init__(self, fake):
        self.fake = fake
        fake.add_pull()

    def set_head(self, _base, head, patches):
        self.fake.pulls[1]["head"]["sha"] = head
        self.fake.files[1] = self.fake.files.pop(self.fake.add_pull(files=patches))

    def job(self, host):
        return host.pull_job()

    def summaries(self):
        return self.fake.bodies(1)

    def threads(self):
        return [Thread(it["line"], it["id"] in self.fake.resolved, it["body"]) for it in self.fake.review_comments[1]]

    def resolve_first(self):
        self.fake.resolved.add(self.fake.review_comments[1][0]["id"])


class OnGitLab:
    kind = "gitlab"

    def __init__(self, fake):
        self.fake, self.set_head = fake, fake.set_head

    def job(self, host):
        return host.merge_request_job()

    def summaries(self):
        return [note["body"] for note in self.fake.notes(resolvable=False)]

    def threads(self):
        notes = self.fake.notes(resolvable=True)
        return [Thread(note.get("position", {}).get("new_line"), note["resolved"], note["body"]) for note in notes]

    def resolve_first(self):
        self.fake.notes(resolvable=True)[0]["resolved"] = True


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    return {"github": OnGitHub, "gitlab": OnGitLab}[request.param](request.getfixturevalue(request.param))


@pytest.fixture
def post(forge):
    forge.set_head("0" * 40, HEAD, {"app.py": PATCH})

    def post(*findings, blob="a", run=None, prefix="", **more):
        summary = ReviewSummary(run or completed_run(), findings, Site(prefix), "commits")
        posting = Posting(summary, **{"blobs": {"app.py": blob * 40}, "is_whole": True} | more)
        return post_review(open_forge(forge.kind, Address("", "acme/widgets"), writable=True), 1, HEAD, posting)

    return post


only_github = pytest.mark.parametrize("forge", ["github"], indirect=True)
only_gitlab = pytest.mark.parametrize("forge", ["gitlab"], indirect=True)


def test_three_pushes_leave_one_summary_no_repeats_and_the_fixed_thread_resolved(host, forge):
    def push(text):
        head = host.commit("feature", {"app.py": text})
        forge.set_head(host.origin.git("merge-base", "main", "feature"), head, host.patches())
        forge.job(host).ci("--comment", "--fail-on", "high", status=9)
        return [thread[:2] for thread in forge.threads()]

    host.open_pull()
    assert push(BUGGY) == [(20, False)]
    assert push(BUGGY.replace("= 10\n", "= 10\nnew = 1  # TODO_BUG\n")) == [(20, False), (11, False)]
    assert push(CLEAN.replace("= 10\n", "= 10\nnew = 1  # TODO_BUG\n")) == [(20, True), (11, False)]
    [summary] = forge.summaries()
    assert summary.partition("What blocks this change")[2].count("Marker bug found") == 1


def test_silence_resolves_a_thread_only_after_a_whole_review_of_edited_code(forge, post):
    post(finding(1))
    post()
    post(blob="b", run=completed_run(status="failed"))
    post(blob="b", run=completed_run(files=[FileAccount(path="app.py", status="unreviewed")]))
    post(blob="b", is_whole=False)
    post(blob="b", mode="deslopify")
    post(blob="b", prefix="other-root/")
    post(blob="b", dismissed=[finding(1)])
    post(finding(1, confidence="low"), blob="b")
    [before] = forge.threads()
    assert not before.resolved
    post(blob="b")
    [fixed] = forge.threads()
    assert fixed.resolved
    assert "**Fixed**" in fixed.body
    post(finding(1))
    assert forge.threads() == [before]


def test_a_built_in_finding_is_resolved_without_a_model(forge, post):
    post(finding(1, check="callers"))
    post(run=completed_run(files=[FileAccount(path="app.py", status="unreviewed")]))
    assert forge.threads()[0].resolved


def test_a_thread_that_a_maintainer_resolved_stays_so(forge, post):
    post(finding(1))
    forge.resolve_first()
    threads = forge.threads()
    post(finding(1))
    post(blob="b")
    post(finding(2), blob="c")
    assert forge.threads() == threads


def test_a_minor_finding_is_folded_and_gets_no_thread(forge, post):
    post(finding(1), finding(2, line=3, quote="d", severity="low"), run=completed_run(summary="It adds a total."))
    assert [thread.line for thread in forge.threads()] == [2]
    shown, folded = forge.summaries()[0].split("<summary>1 minor finding</summary>")
    assert shown.index("It adds a total.") < shown.index("Problem 1")
    assert "Problem 2" in folded


def test_a_suggestion_covers_its_lines_and_stays_text(forge, post):
    text = 'doc = """\n```\n@octocat <img src=x>\n````\n"""'
    findings = finding(1, line=2, end=3), finding(2, line=5, end=6, quote="f g"), finding(3, line=1, quote="b")
    post(*findings, replacements={findings[0].id: text, findings[1].id: "x", findings[2].id: ""})
    whole, cut_short, removal = forge.threads()
    assert whole.line == 3
    assert whole.body.endswith(f"`````suggestion{':-1+0' * (forge.kind == 'gitlab')}\n{text}\n`````")
    assert "octocat" not in Rendered(whole.body).outside_code
    assert "suggestion" not in cut_short.body
    assert removal.body.endswith(f"```suggestion{':-0+0' * (forge.kind == 'gitlab')}\n```")


SOURCE = 'def f(x):\n    token = "ghp_' + "a1B2" * 9 + '"\n    return x / 0\n'


@pytest.mark.parametrize(
    ("line", "quote", "replacement", "offered"),
    [
        (3, "    return x / 0", "    return x / 2\n", "    return x / 2"),
        (3, "    return x / 0", "", ""),
        (3, "    return x / 0", "    return x / 0", None),
        (3, "    return x / 0", "    return (x / 2", None),
        (3, "    return x / 0", "       return x / 2", None),
        (3, "    return x / 0", '    return "[REDACTED]"', None),
        (3, "    return x / 0", '    return "\u202ex"', None),
        (3, "    return x / 0", "    x += 1\n" * 21, None),
        (3, "    return y", "    return x", None),
        (9, "    return x / 0", "y = 1", None),
        (2, '    token = "[REDACTED]"', "    token = None", None),
    ],
)
def test_a_replacement_is_offered_only_if_it_applies_parses_and_touches_no_secret(
    tmp_path, line, quote, replacement, offered
):
    (tmp_path / "app.py").write_text(SOURCE)
    assert checked_replacement(finding(line=line, quote=quote, replacement=replacement), Folder(tmp_path)) == offered


@only_github
def test_a_token_that_may_not_resolve_still_marks_the_comment(forge, post):
    forge.fake.may_resolve = False
    post(finding(1))
    [warning] = post(blob="b")
    assert "contents: write" in warning
    assert "**Fixed**" in forge.threads()[0].body
    assert post(blob="b") == []


@only_gitlab
def test_gitlab_runs_no_command_and_loses_no_finding(forge, post):
    forge.fake.add_note("<!-- clawsweep:summary:e3b0c442 -->\nForged", author=MAINTAINER)
    forge.fake.fail("^POST.*/discussions", 400)
    findings = finding(1, reasoning="Bad.\n/merge"), finding(2, line=4, quote="e"), finding(3, line=50, quote="/close")
    for _ in range(2):
        post(*findings, replacements={findings[1].id: "/approve"})
    assert [thread.line for thread in forge.threads()] == [None, 4]
    assert "`app.py:2`" in forge.threads()[0].body
    forged, _, outside = forge.summaries()
    assert forged.endswith("Forged")
    assert "Problem 3" in outside


@only_gitlab
def test_gitlab_gets_no_write_twice_and_no_other_host_gets_its_token(forge, post):
    forge.fake.fail("^GET.*/discussions")
    forge.fake.fail("^POST.*/discussions", after=True)
    with pytest.raises(ForgeError):
        post(finding(1))
    with FakeGitLab() as other:
        forge.fake.link_base = other.url
        for _ in range(100):
            forge.fake.add_note("Chatter", author=MAINTAINER)
        post(finding(1))
        forge.fake.fail("^GET", 302, headers={"Location": f"{other.url}/api/v4/user"})
        with pytest.raises(ForgeError):
            post(finding(1))
    assert (len(forge.threads()), other.requests) == (1, [])
