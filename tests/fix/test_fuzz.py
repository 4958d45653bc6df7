"""Whatever a model answers or a command prints ends in a result or a refusal."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clawsweep.fix.contents import edited, fit_diff, read_contents, text_of
from clawsweep.fix.patch import Edit, Rejected, render_diff, replacements
from clawsweep.fix.patch_rules import check_patch
from clawsweep.fix.proposal import Proposal, Substitutions
from clawsweep.providers.answers import parse_answer
from clawsweep.source.index import Index
from clawsweep.workspace import open_workspace
from tests.fix.samples import FILES

PATHS = ["calc.py", "./calc.py", "calc.py/x", "tests", "tests/test_calc.py", "new", "new/a.rs", "a b.json", "", "/a"]
PATHS += ["../a", "a//b", "a\0", "a\n", " a", "a ", "-a", "é" * 126, "x" * 300, "d/" * 3000 + "a", ".git/a", "\ud800"]
PIECES = ["values", "mean", "\n", "\r", "\r\n", "\0", "\ufeff", "\udc80", "é", "(", "    ", "#", "[REDACTED]", "return"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
SUBSTITUTIONS = st.fixed_dictionaries(
    {"path": st.sampled_from(PATHS), "line": st.none() | st.integers(), "find": st.just("") | TEXTS, "replace": TEXTS}
)


class Answering:
    has_tools = False

    def __init__(self, edits):
        self.reply = json.dumps({"plan": "", "edits": edits})

    def ask(self, *_, **__):
        return parse_answer(self.reply, Substitutions)


@pytest.fixture
def propose(project):
    """The files' new bytes after an answer."""
    project.commit(FILES | {"table.py": "a\n" * 60_000})
    workspace = open_workspace(project.root)
    index = Index(workspace, workspace.files())

    def run(*edits):
        (proposal := Proposal()).request(Answering(edits), index, "", None, None)
        diff = render_diff(proposal.edits)
        check_patch(workspace, index, proposal.edits, None, needs_source=False)
        before = read_contents(project.root, (edit.path for edit in proposal.edits))
        after = edited(before, fit_diff(diff, before))
        assert list(map(text_of, after.values())) == [edit.after for edit in proposal.edits]
        return after

    return run


def test_any_edits_are_written_as_given_or_refused(propose):
    @settings(max_examples=200)
    @given(st.lists(SUBSTITUTIONS, min_size=1, max_size=2))
    def check(edits):
        with suppress(Rejected):
            propose(*edits)

    check()


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("x" * 300, "a", "over the limit"),
        ("new.py", "x = " + "-" * 100_000 + "(", "no longer parses"),
        ("new.txt", "a\r", "would not read back"),
    ],
    ids=["name", "nesting", "ending"],
)
def test_a_refusal_names_its_cause(propose, path, text, reason):
    with pytest.raises(Rejected, match=reason):
        propose({"path": path, "line": None, "find": "", "replace": text})


def test_one_of_very_many_equal_lines_is_found_by_its_number(propose):
    after = propose({"path": "table.py", "line": 50_000, "find": "a", "replace": "b"})
    assert after["table.py"].index(b"b") == 2 * 49_999


def test_a_line_among_repeated_ones_is_a_small_change():
    half = "a\nb\n" * 150
    assert [change[1:] for change in replacements(half * 2, f"{half}x\n{half}")] == [([], ["x\n"])]


@given(st.sets(st.integers(0, 39), min_size=1), st.sampled_from(["", "new\n", "one\ntwo\n"]))
def test_hunks_near_and_far_apply_with_git(places, replacement):
    lines = [f"line {number}\n" for number in range(40)]
    edit = Edit("a", "".join(lines), "".join(replacement if at in places else line for at, line in enumerate(lines)))
    assert fit_diff(render_diff([edit]), {"a": edit.before.encode()}) == [edit]
