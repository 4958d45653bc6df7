"""Seeded properties of diffs, units, packing, identity, masking and the store."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from clawsweep.changes.diff import FileDiff
from clawsweep.changes.units import units_of
from clawsweep.context.render import render_units
from clawsweep.context.sources import UnitWithContext
from clawsweep.findings.quotes import cite, relocate
from clawsweep.repo.hunks import diff_texts
from clawsweep.review.packets import pack
from clawsweep.secrets import mask
from clawsweep.source.index import SourceFile
from clawsweep.state.dismissals import Dismissal, set_dismissal, stored_dismissals
from clawsweep.state.findings import Evidence, Finding
from clawsweep.state.store import Store
from clawsweep.text import split_lines

PIECES = [
    "def a():",
    "def b(x):",
    "class C:",
    "    def m(self):",
    "        return 1",
    "    y = 2",
    "",
    "z = 3",
    "# c",
    "@d",
]
lines = st.lists(st.sampled_from([*PIECES, "@@ -1 +1 @@", "diff --git a/old/0 b/new/0", "\x0c", "a\rb"]), max_size=40)


def joined(parts):
    return "".join(f"{part}\n" for part in parts)


@given(lines, lines)
def test_hunks_turn_the_old_text_into_the_new(old, new):
    rebuilt = list(old)
    for hunk in reversed(diff_texts([(joined(old), joined(new))])[0]):
        rebuilt[hunk.old.start - 1 : hunk.old.stop - 1] = [new[line - 1] for line in hunk.new]
    assert rebuilt == new


@given(lines, lines, st.integers(60, 600))
def test_each_changed_line_is_in_exactly_one_unit_and_one_packet(old, new, limit):
    [hunks] = diff_texts([(joined(old), joined(new))])
    file = FileDiff("a.py", SourceFile("a.py", joined(old)), SourceFile("a.py", joined(new)), hunks)
    units = [UnitWithContext(unit.file, unit.rows) for unit in units_of(file, limit)]
    assert sorted(line for unit in units for line in unit.added) == sorted(file.added)
    assert sorted(line for unit in units for line in unit.removed) == sorted(file.removed)
    assert Counter(unit for packet in pack(units, limit * 3) for unit in packet) == Counter(units)
    shown = render_units(units).split("\n")
    assert all(f"{line}+ {new[line - 1]}".rstrip() in shown for line in file.added)


@given(st.integers(0, 9), st.integers(0, 9), st.sampled_from(["    ", "\t", "  "]), st.sampled_from(["a", "renamed"]))
def test_a_place_is_found_again_after_edits_around_it(above, inside, indent, name):
    place = cite(SourceFile("a.py", "def a():\n    risky(1, 2)\n"), 2)
    text = "import os\n" * above + f"def {name}():\n" + f"{indent}log()\n" * inside + f"{indent}risky(1,2)\n"
    assert relocate(SourceFile("b.py", text), place).start_line == above + inside + 2
    assert relocate(SourceFile("b.py", text.replace("1,2", "1,3")), place) is None


@given(
    st.lists(
        st.sampled_from(
            ["\n", " ", "token = '", "a1b2c3d4e5", "'", "https://u:", "@", "-----BEGIN PRIVATE KEY-----", "A" * 40]
        )
    )
)
def test_masking_moves_no_line_and_is_stable(parts):
    text = "".join(parts)
    assert len(split_lines(mask(text))) == len(split_lines(text))
    assert mask(mask(text)) == mask(text)


@given(st.text(), st.dictionaries(st.sampled_from(["ticket", "x-y"]), st.lists(st.integers() | st.text())))
def test_records_and_dismissals_come_back_as_stored(tmp_path_factory, text, extra):
    store = Store(tmp_path_factory.mktemp("store"))
    dismissal = Dismissal(
        status="wont-fix", note=text, title=text, category="bug", severity="low", place=Evidence(path=text)
    )
    record = Finding.model_validate(dismissal.as_finding("fnd_1").as_json() | extra)
    store.save(record)
    set_dismissal(store, "fnd_1", dismissal)
    assert store.all(Finding) == [record]
    assert stored_dismissals(store) == {"fnd_1": dismissal}
