"""Which branch a change is compared with, and that the base's code is never the branch's."""

import pytest

from clawsweep.changes.find import find_change
from clawsweep.repo.change import ChangeChoice
from clawsweep.repo.git import Git
from tests.review.helpers import MARKED, accounts, mock_review
from tests.support.project import Project


def change_of(project, **choice):
    change = find_change(Git(project.root), ChangeChoice(**choice))
    return change.base_name, [entry.path for entry in change.entries]


def work(project, name):
    return project.commit({f"{name}.py": f"{name} = 1\n"})


def clone(source, folder, *flags):
    source.git("clone", "-q", *flags, source.root.as_uri(), folder)
    return Project(folder)


@pytest.fixture
def mine(project, tmp_path):
    """A clone of a server that has main, and develop one commit ahead of it."""
    work(project, "start")
    project.git("checkout", "-q", "-b", "develop")
    work(project, "develops")
    project.git("checkout", "-q", "main")
    return clone(clone(project, tmp_path / "server", "--bare"), tmp_path / "mine")


@pytest.fixture
def fork(mine, project):
    """The same, with an upstream whose main is ahead of origin's."""
    work(project, "upstreams")
    mine.git("remote", "add", "upstream", project.root)
    mine.git("fetch", "-q", "upstream")
    return mine


def test_a_fork_is_compared_with_its_upstream_and_says_so(fork):
    fork.git("checkout", "-q", "-b", "topic", "upstream/main")
    fork.commit({"mine.py": MARKED})
    done = fork.run("review", "--provider", "mock")
    assert "since upstream/main" in done.stdout
    assert "upstreams.py" not in done.stdout
    fork.git("push", "-q", "-u", "origin", "topic", "topic:main")
    assert change_of(fork) == ("upstream/main", ["mine.py"])


def test_work_on_a_forks_main_is_compared_with_upstream_after_a_push(fork):
    fork.git("merge", "-q", "upstream/main")
    fork.git("checkout", "-q", "-b", "topic")
    work(fork, "mine")
    assert change_of(fork) == ("upstream/main", ["mine.py"])
    fork.git("checkout", "-q", "main")
    work(fork, "direct")
    fork.git("push", "-q")
    assert change_of(fork) == ("upstream/main", ["direct.py"])


def test_an_unrelated_upstream_is_no_base(mine, tmp_path):
    work(template := Project.create(tmp_path / "template"), "templates")
    mine.git("remote", "add", "-f", "upstream", template.root)
    work(mine, "mine")
    assert change_of(mine) == ("origin/main", ["mine.py"])


@pytest.mark.parametrize("start", [["origin/develop"], ["--track", "develop"], ["develop"], []])
def test_a_branch_of_develop_keeps_its_base_when_it_is_pushed(mine, start):
    mine.git("checkout", "-q", "develop")
    mine.git("checkout", "-q", "-b", "topic", *start)
    work(mine, "mine")
    assert change_of(mine)[1] == ["mine.py"]
    mine.git("push", "-q", "-u", "origin", "topic")
    assert change_of(mine) == ("origin/develop", ["mine.py"])


def test_a_stacked_branch_is_compared_with_its_parent_until_it_moves_to_main(mine):
    mine.git("checkout", "-q", "-b", "parent")
    work(mine, "parents")
    mine.git("checkout", "-q", "-b", "child", "--track", "parent")
    work(mine, "mine")
    assert change_of(mine) == ("parent", ["mine.py"])
    mine.git("push", "-q", "origin", "origin/develop:refs/heads/main")
    mine.git("rebase", "-q", "--onto", "origin/main", "parent")
    assert change_of(mine) == ("origin/main", ["mine.py"])


@pytest.mark.parametrize("pushed_as", ["topic", "users/me/other-name"])
def test_neither_the_pushed_copy_nor_shared_history_is_a_base(mine, pushed_as):
    mine.git("checkout", "-q", "-b", "topic")
    work(mine, "first")
    mine.git("branch", "backup")
    mine.git("push", "-q", "-u", "origin", f"topic:{pushed_as}")
    work(mine, "second")
    assert change_of(mine) == ("origin/main", ["first.py", "second.py"])


def test_work_begun_on_main_belongs_to_the_branch_that_takes_it(mine):
    work(mine, "mine")
    assert change_of(mine) == ("origin/main", ["mine.py"])
    mine.git("checkout", "-q", "-b", "topic")
    assert change_of(mine) == ("origin/main", ["mine.py"])


@pytest.mark.parametrize("flags", [[], ["--single-branch"], ["--depth=1"]])
def test_a_clone_of_a_checkout_on_a_feature_branch(project, tmp_path, flags):
    project.branch({"start.py": "x = 1\n"}, {"mine.py": MARKED})
    copy = clone(project, tmp_path / "copy", *flags)
    assert change_of(copy) == ("origin/main", ["mine.py"])
    copy.git("checkout", "-q", "--detach")
    assert change_of(copy) == ("origin/main", ["mine.py"])


def test_a_servers_default_branch_may_have_any_name(mine):
    mine.git("checkout", "-q", "-b", "canary", "--no-track", "origin/develop")
    mine.git("push", "-q", "-u", "origin", "canary")
    mine.git("remote", "set-head", "origin", "canary")
    mine.git("remote", "set-url", "origin", "https://git.invalid/acme/widgets")
    work(mine, "mine")
    assert change_of(mine) == ("origin/canary", ["mine.py"])


def test_merging_the_base_brings_in_only_the_resolution_of_a_conflict(project):
    project.branch({"both.py": "x = 1\n"}, {"both.py": "x = 2\n", "earlier.py": MARKED})
    before = project.git("rev-parse", "HEAD")
    project.git("checkout", "-q", "main")
    project.commit({"both.py": "x = 3\n", "theirs.py": MARKED})
    project.git("checkout", "-q", "feature")
    project.git("merge", "-q", "--no-commit", "-X", "ours", "main")
    project.commit({"both.py": "x = 5  # TODO_BUG\n"})
    assert accounts(mock_review(project, "--commit", "HEAD")) == {"both.py": "reviewed"}
    work(project, "later")
    assert change_of(project, since=before) == ("main", ["both.py", "later.py"])
    assert change_of(project) == ("main", ["both.py", "earlier.py", "later.py"])
    project.git("branch", "release", "main~1")
    assert "theirs.py" in change_of(project, since="release")[1]
