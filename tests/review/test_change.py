"""Which content a review takes."""

import pytest

from tests.review.helpers import CALC, MARKED, accounts, mock_review, places, prompt
from tests.support.project import Project


def marked(name):
    return f"{name} = 1  # TODO_BUG\n"


@pytest.fixture
def layered(project):
    project.branch({"a.py": CALC}, {"committed.py": marked("committed")})
    project.write({"staged.py": marked("staged")})
    project.git("add", "staged.py")
    project.write({"staged.py": "x = 0\n" + marked("staged"), "untracked.py": marked("untracked")})
    return project


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], [("committed.py", 1), ("staged.py", 2), ("untracked.py", 1)]),
        (["--since", "main"], [("committed.py", 1)]),
        (["--staged"], [("staged.py", 1)]),
        (["--include-dirty"], [("staged.py", 2), ("untracked.py", 1)]),
        (["--since=main", "--staged"], [("committed.py", 1), ("staged.py", 1)]),
        (["--since", "HEAD@{1}", "--limit=3"], [("committed.py", 1)]),
    ],
)
def test_each_flag_reviews_exactly_its_content(layered, flags, expected):
    assert places(mock_review(layered, *flags)) == expected


def test_review_changes_nothing_that_git_sees(layered):
    before = layered.git("status", "--porcelain")
    mock_review(layered)
    assert layered.git("status", "--porcelain") == before


def test_later_work_on_the_base_is_not_part_of_the_change(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    project.git("checkout", "-q", "main")
    project.commit({"theirs.py": marked("theirs")})
    project.git("checkout", "-q", "feature")
    assert accounts(mock_review(project)) == {"calc.py": "reviewed"}


def clone(project, folder, *flags):
    project.git("clone", "-q", *flags, project.root.as_uri(), folder)
    return Project(folder)


def test_the_base_is_the_remotes_default_branch(project, tmp_path):
    project.commit({"a.py": CALC})
    project.git("checkout", "-q", "-b", "release")
    project.commit({"theirs.py": marked("theirs")})
    copy = clone(project, tmp_path / "copy")
    copy.git("checkout", "-q", "-b", "feature")
    copy.commit({"mine.py": marked("mine")})
    assert places(mock_review(copy)) == [("mine.py", 1)]


def test_an_unknown_base_is_asked_for(project):
    project.branch({"a.py": CALC}, {"a.py": MARKED})
    project.git("branch", "-m", "main", "stable")
    assert "--since" in project.run("review", "--provider", "mock", status=2).stderr


@pytest.fixture
def shallow(project, tmp_path):
    project.branch({"a.py": CALC}, {"mine.py": marked("mine")})
    project.commit({"more.py": "x = 1\n"})
    project.git("checkout", "-q", "main")
    project.commit({"theirs.py": marked("theirs")})
    return clone(project, tmp_path / "shallow", "--depth=1", "--branch=feature")


@pytest.mark.parametrize("flags", [[], ["--since", "origin/main"], ["--since", "main"], ["--since", "HEAD~2"]])
def test_a_shallow_clone_is_deepened(shallow, flags):
    assert accounts(mock_review(shallow, *flags)) == {"mine.py": "reviewed", "more.py": "reviewed"}


def test_a_shallow_clone_that_cannot_deepen_names_the_command(shallow):
    shallow.git("fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    shallow.git("remote", "set-url", "origin", shallow.root / "gone")
    done = shallow.run("review", "--provider", "mock", "--since", "origin/main", status=2)
    assert "git fetch --unshallow" in done.stderr


def test_a_repository_with_no_commit(project):
    project.write({"calc.py": MARKED})
    assert places(mock_review(project)) == [("calc.py", 6)]


def test_a_root_below_the_top_level_leaves_its_neighbours_out(project):
    project.branch({"app/calc.py": CALC, "b.py": CALC}, {"app/calc.py": MARKED, "b.py": MARKED})
    project.write({"app/new.py": marked("new"), "new.py": marked("new")})
    assert places(mock_review(project, "--root", "app")) == [("calc.py", 6), ("new.py", 1)]
    assert places(mock_review(project, "--root", "app", "--since", "main")) == [("calc.py", 6)]


def test_a_linked_worktree_needs_no_set_up(project, tmp_path):
    project.commit({"calc.py": CALC})
    project.git("worktree", "add", "-q", "-b", "other", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    linked.commit({"calc.py": MARKED})
    assert places(mock_review(linked)) == [("calc.py", 6)]


def test_git_configuration_changes_nothing(project, isolated_user):
    before = {"calc.py": CALC, "old näme.py": CALC * 3, "use.py": "from calc import first\n\nprint(first([1]))\n"}
    project.branch(before, {"calc.py": MARKED, "old näme.py": None, "new näme.py": CALC * 3 + "x = 1\n"})
    project.write({"untracked.py": marked("untracked")})
    expected = prompt(project), prompt(project, "--since", "main")
    (isolated_user / "attributes").write_text("*.py diff=broken\n")
    settings = (
        f"[core]\nattributesFile = {isolated_user / 'attributes'}\nquotePath = true\nabbrev = 4\n[color]\nui = always\n"
        "diff = always\ngrep = always\n[diff]\nexternal = false\nnoprefix = true\nrenames = false\ncontext = 9\n"
        'interHunkContext = 30\nrelative = true\nalgorithm = patience\n[diff "broken"]\ntextconv = false\n'
        "[grep]\npatternType = fixed\ncolumn = true\nfullName = true\n[status]\nshowUntrackedFiles = no\n"
        "[format]\npretty = oneline\n[log]\ndecorate = full\nshowSignature = true\n[i18n]\nlogOutputEncoding = UTF-16\n"
    )
    with (isolated_user / ".gitconfig").open("a") as file:
        file.write(settings)
    assert (prompt(project), prompt(project, "--since", "main")) == expected
    assert "print(first([1]))" in expected[0]


def test_a_diff_flag_with_no_change_says_so_as_clawpatch_does(project):
    project.commit({"calc.py": CALC})
    assert mock_review(project, "--since", "HEAD")["next"] == "no features touched by diff"
    assert "Nothing to review" in project.run("review", "--provider", "mock", "--since", "HEAD").stdout
