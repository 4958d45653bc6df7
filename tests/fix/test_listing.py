"""A workspace that reuses listings and searches must give what a fresh one does."""

import pytest

from clawsweep.fix import listing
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
