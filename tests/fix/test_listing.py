"""A workspace that reuses listings and searches must give what a fresh one does."""

import pytest

from clawsweep.fix import listing
from clawsweep.fix.stamps import differing, stamps_in_index
from clawsweep.workspace import open_workspace

CHANGES = [
    {"a/one.py": "\n\nalpha = beta\n"},
    {"a/new.py": "alpha()\n", "a/notes.txt": "alpha\n"},
    {"b/deep/new.py": "beta\n"},
    {"two.py": None},
    {".gitignore": "b/\n"},
]


@pytest.mark.parametrize("most_changed", [100, 1])
def test_listings_and_searches_follow_each_change(project, monkeypatch, most_changed):
    monkeypatch.setattr(listing, "_MOST_CHANGED", most_changed)
    project.commit({"a/one.py": "alpha = 1\n", "two.py": "alphabet\nalpha, beta\n", ".gitignore": ""})
    fresh = open_workspace(project.root)
    reusing = listing.reusing_listing(fresh)
    for change in [{}, *CHANGES]:
        project.write(change)
        reusing.note_changed(change)
        assert set(reusing.files().paths) == set(fresh.files().paths)
        for words in (["alpha", "beta"], ["beta"], ["alphabet", "alpha"]):
            assert sorted(reusing.files().search(words, [".py"])) == sorted(fresh.files().search(words, [".py"]))


@pytest.mark.parametrize("mark", ["", "--assume-unchanged", "--skip-worktree", "--add"])
def test_each_edit_changes_a_stamp_whatever_git_is_told_about_the_file(project, mark):
    project.commit({"a.py": "one = 1\n", "b.py": "two = 2\n"})
    project.git("config", "core.trustctime", "false")
    project.git("update-index", *mark.split(), "a.py")
    reusing = listing.reusing_listing(open_workspace(project.root))
    for text in ("one = 2\n", "one = 33\n", None):
        before = reusing.stamps()
        project.write({"a.py": text})
        if mark == "--add":
            project.git("add", "a.py")
        assert differing(before, reusing.stamps()) == ["a.py"]


def test_only_a_file_that_git_stores_byte_for_byte_goes_uncopied(project):
    project.write({".gitattributes": "*.txt text\n*.bin filter=swap\n", "plain.py": "a\n", "same.bin": "ab\n"})
    (project.root / "crlf.txt").write_bytes(b"a\r\n")
    project.git("config", "filter.swap.clean", "tr ab ba")
    project.commit({})
    assert set(stamps_in_index(open_workspace(project.root).git)) == {".gitattributes", "plain.py"}
