"""`--base`, `--commit`, `--range`, `--patch` and `--pr`, which leave the work tree and the index alone."""

import pytest

from clawsweep.changes.find import find_change
from clawsweep.errors import ClawsweepError
from clawsweep.forge.hosts import Address, open_forge
from clawsweep.repo.change import ChangeChoice
from clawsweep.repo.git import Git
from clawsweep.repo.patch_file import PatchFile
from tests.review.helpers import CALC, MARKED, mock_review, places, prompt
from tests.support.github import FakeGitHub, github  # noqa: F401
from tests.support.gitlab import FakeGitLab, gitlab  # noqa: F401
from tests.support.project import Project

BUG = "x = 1  # TODO_BUG\n"


@pytest.fixture
def busy(project):
    """On `feature`, with uncommitted work, beside a colleague's branch. The test must change none of it."""
    project.commit({"calc.py": CALC, "root.py": BUG})
    project.git("checkout", "-q", "-b", "colleague")
    project.commit({"calc.py": MARKED})
    project.git("checkout", "-q", "-b", "feature", "main")
    project.commit({"first.py": BUG})
    project.git("branch", "stage")
    project.commit({"second.py": f"y = 2\n{BUG}"})
    project.write({"staged.py": "z = 3  # TODO_BUG\n"})
    project.git("add", "staged.py")

    def state():
        return (project.root / ".git/index").read_bytes(), project.git("show-ref", "--head"), project.read("calc.py")

    before = state()
    yield project
    assert state() == before
    assert project.git("status", "--porcelain") == "A  staged.py"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--base", "stage"], [("second.py", 2), ("staged.py", 1)]),
        (["--commit", "HEAD~1"], [("first.py", 1)]),
        (["--commit", "main"], [("root.py", 1)]),
        (["--range", "feature..colleague"], [("calc.py", 6)]),
        (["--range", "stage..."], [("second.py", 2)]),
    ],
)
def test_each_form_reviews_exactly_its_content(busy, flags, expected):
    assert places(mock_review(busy, *flags)) == expected


def test_ci_takes_only_commits_and_since_says_what_it_leaves_out(busy):
    assert places(busy.json("ci", "--provider", "mock", "--base", "stage")) == [("second.py", 2)]
    assert "uncommitted work in 1 file is left out" in busy.run("review", "--provider=mock", "--since=main").stderr


def test_other_code_leaves_the_findings_of_this_branch_as_they_are(busy):
    ours = sorted(item["id"] for item in mock_review(busy)["items"])
    mock_review(busy, "--range", "main..colleague")
    mock_review(busy, "--commit", "HEAD~1")
    assert places(mock_review(busy, "--patch", "-", stdin=busy.git("diff", "HEAD", "main", "second.py"))) == []
    assert sorted(item["id"] for item in busy.json("report", "--status", "open")["items"]) == ours


def test_a_patch_is_reviewed_and_cached_like_its_commit(busy):
    patch = busy.git("format-patch", "--stdout", "main..colleague")
    result = mock_review(busy, "--patch", "-", stdin=patch)
    assert places(result) == [("calc.py", 6)]
    assert mock_review(busy, "--patch", "-", "--base", "main", stdin=patch)["usage"]["calls"] == 0


@pytest.mark.parametrize("flags", [[], ["--no-prefix"]])
def test_a_patch_gives_the_same_change_however_it_was_saved(project, flags):
    project.branch({"lib/a.py": CALC, "old.py": CALC * 2}, {"lib/a.py": MARKED, "old.py": None, "new.py": CALC * 2})
    text = project.git("diff", *flags, "main", "feature") + "\n"
    crlf = text.replace("\n", "\r\n")
    for content in (text.encode(), text.encode("utf-8-sig"), crlf.encode(), crlf.encode("utf-16")):
        change = find_change(Git(project.root), ChangeChoice(base="main", patch=PatchFile("a.diff", content)))
        assert project.git("diff", change.head, "feature") == ""
    change = find_change(Git(project.root / "lib"), ChangeChoice(base="main", patch=PatchFile("a.diff", text.encode())))
    assert [entry.path for entry in change.entries] == ["a.py"]


@pytest.mark.parametrize(
    ("old", "new"), [("lib/a.py.orig", "lib/a.py"), ("a/lib/a.py", "b/lib/a.py"), ("old/lib/a.py", "new/lib/a.py")]
)
def test_a_patch_need_not_come_from_git(project, old, new):
    project.commit({"lib/a.py": "x = 1\n"})
    added = f"--- /dev/null\n+++ {new.replace('a.py', 'b.py')}\t2027-01-01\n@@ -0,0 +1 @@\n+y = 1\n"
    patch = f"{added}--- {old}\t2027-01-01\n+++ {new}\t2027-01-02\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
    change = find_change(Git(project.root), ChangeChoice(patch=PatchFile("a.diff", patch.encode())))
    assert [entry.path for entry in change.entries] == ["lib/a.py", "lib/b.py"]


def test_a_patch_in_colour_that_only_names_a_binary_file(project):
    project.branch({"calc.py": CALC}, {"a.png": b"\0\1", "calc.py": MARKED, "z.png": b"\0\2"})
    patch = project.git("diff", "--color", "main")
    done = project.run("review", "--provider", "mock", "--patch", "-", "--base", "main", stdin=patch)
    assert "calc.py:6" in done.stdout
    assert done.stderr.count(".png") == 2


OUTSIDE = "--- /dev/null\n+++ b/../outside.py\n@@ -0,0 +1 @@\n+x = 1\n"
STALE = "--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-no such line\n+x = 1\n"


def test_bad_input_gets_one_message(busy):
    for flags, stdin, message in [
        (["--commit", "nope"], "", "no such commit or branch: nope"),
        (["--base", "nope"], "", "no such commit or branch: nope"),
        (["--range", "main..nope"], "", "no such commit or branch: nope"),
        (["--range", "main"], "", "needs two commits"),
        (["--commit", "HEAD", "--staged"], "", "--commit and --staged exclude each other"),
        (["--base="], "", "--base is empty"),
        (["--patch", "missing.diff"], "", "missing.diff"),
        (["--patch", "-"], "", "is empty"),
        (["--patch", "-"], "Dear reviewer\n", "does not apply"),
        (["--patch", "-"], STALE, "does not apply"),
        (["--patch", "-"], OUTSIDE, "does not apply"),
        (["--patch", "-", "--intent=@-"], STALE, "cannot both read standard input"),
        (["--pr", "one"], "", "not a pull or merge request"),
        (["--pr", "1"], "", "needs a remote"),
    ]:
        said = busy.run("review", "--provider", "mock", *flags, stdin=stdin, status=2).stderr
        assert message in said
        assert said.count("error:") == 1
    assert not (busy.root / ".clawpatch").exists()


@pytest.fixture
def visited(project, tmp_path):
    """A clone of main, made before develop moved on and a visitor proposed a bug for it."""
    project.commit({"calc.py": CALC})
    project.git("clone", "-q", ".", tmp_path / "mine")
    project.git("checkout", "-q", "-b", "develop")
    project.commit({"theirs.py": BUG})
    project.git("checkout", "-q", "--detach")
    project.commit({"calc.py": MARKED})
    return Project(tmp_path / "mine")


def test_a_pull_request_is_fetched_as_data(project, visited, github, monkeypatch):  # noqa: F811
    monkeypatch.setenv("GITHUB_REPOSITORY", github.repo)
    project.git("update-ref", "refs/pull/1/head", "HEAD")
    github.add_pull("Take the second", "Callers want it.", sha=project.git("rev-parse", "HEAD"), base="develop")
    refs = visited.git("show-ref", "--head")
    assert places(mock_review(visited, "--pr", "1")) == [("calc.py", 6)]
    assert "Callers want it." in prompt(visited, "--pr", "#1", "--provider", "mock", "--mode", "deslopify")
    assert (visited.git("show-ref", "--head"), visited.git("status", "--porcelain")) == (refs, "")
    assert "no pull or merge request 2" in visited.run("review", "--pr", "2", status=2).stderr
    github.merge(1, "1" * 40)
    assert "pull request 1 is merged" in visited.run("review", "--pr", "1", status=2).stderr
    assert github.writes == []


def test_with_no_api_the_test_merge_shows_the_target_and_a_merged_request_is_refused(project, visited):
    project.git("update-ref", "refs/pull/1/head", "HEAD")
    merge = project.git("commit-tree", "-m", "Merge", "-p", "develop", "-p", "HEAD", "HEAD^{tree}")
    project.git("update-ref", "refs/pull/1/merge", merge)
    project.git("update-ref", "refs/pull/2/head", "main")
    assert places(mock_review(visited, "--pr", "1")) == [("calc.py", 6)]
    assert "pull request 2 is merged" in visited.run("ci", "--pr", "2", "--fail-on", "high", status=2).stderr
    visited.git("fetch", "-q")
    assert places(mock_review(visited, "--range", "main..develop")) == [("theirs.py", 1)]


def test_a_merge_request_is_fetched_as_data(project, visited, gitlab):  # noqa: F811
    project.git("update-ref", "refs/merge-requests/1/head", "HEAD")
    visited.git("config", f"url.{project.root}.insteadOf", url := f"{gitlab.url}/acme/widgets.git")
    visited.git("remote", "set-url", "origin", url)
    gitlab.set_head(project.git("rev-parse", "main"), project.git("rev-parse", "HEAD"), {})
    gitlab.request["target_branch"] = "develop"
    assert places(mock_review(visited, "--pr", f"{gitlab.url}/acme/widgets/-/merge_requests/1")) == [("calc.py", 6)]
    assert "has no merge request 2" in visited.run("review", "--pr", "2", status=2).stderr
    gitlab.request["state"] = "closed"
    assert "merge request 1 is closed" in visited.run("review", "--pr", "1", status=2).stderr
    gitlab.token = "another"
    assert places(mock_review(visited, "--pr", "1", "--base", "origin/develop")) == [("calc.py", 6)]


@pytest.mark.parametrize(("kind", "fake"), [("github", FakeGitHub), ("gitlab", FakeGitLab)])
def test_a_host_that_only_the_remote_names_gets_no_token(kind, fake, monkeypatch):
    for name in ("GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN"):
        monkeypatch.setenv(name, "meant-for-another-host")
    with fake() as server, pytest.raises(ClawsweepError):
        open_forge(kind, Address.of(f"{server.url}/acme/widgets.git")).pull(1)
    [request] = server.requests
    assert "meant-for" not in str(request.headers)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("git@github.com:acme/widgets.git", ("https://github.com", "acme/widgets")),
        ("ssh://git@git.example:2222/group/sub/widgets", ("https://git.example", "group/sub/widgets")),
        ("https://me:pw@git.example:8443/acme/widgets.git/", ("https://git.example:8443", "acme/widgets")),
        ("/srv/git/acme/widgets.git", ("", "acme/widgets")),
    ],
)
def test_the_address_of_a_remote(url, expected):
    assert Address.of(url) == expected
