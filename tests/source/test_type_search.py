"""The types that a large repository keeps must be those that a new search finds."""

from clawsweep.repo.snapshots import Folder, Revision, WorkTree
from clawsweep.source import type_search
from clawsweep.workspace import open_workspace

CHANGES = [
    {"draft.php": "class Draft {}\n"},
    {"a.php": "class Renamed {}\n", "notes.txt": "class Note\n"},
    {"b.php": None, "c/b.php": "final class B {}\nclass Renamed {}\n"},
    {"draft.php": None},
]


def test_kept_types_follow_edits_commits_and_lost_commits(project, monkeypatch, tmp_path):
    monkeypatch.setattr(type_search, "LARGE", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    project.commit({"a.php": "class A {}\n", "b.php": "class B {}\n"})
    git = open_workspace(project.root).git

    def types(files):
        return type_search.declared_types(files, ["class"], [".php"])

    first = git.commit("HEAD")
    for change in CHANGES:
        project.write(change)
        assert types(WorkTree(git)) == types(Folder(project.root))
        assert types(Revision(git, first)) == {"A": ["a.php"], "B": ["b.php"]}
        project.commit({})
        assert types(Revision(git, git.commit("HEAD"))) == types(Folder(project.root))
    assert list((tmp_path / "cache").glob("clawsweep/types/*/*"))

    project.git("checkout", "-q", "--orphan", "anew")
    project.commit({})
    project.git("branch", "-D", "main")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    assert git.commit(first) is None
    assert types(WorkTree(git)) == {"B": ["c/b.php"], "Renamed": ["a.php", "c/b.php"]}
