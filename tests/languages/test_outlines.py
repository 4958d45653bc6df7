"""Each fixture's `.outline` lists its imports by line, then its symbols: kind, name and four line numbers."""

import json
from pathlib import Path

import pytest

from clawsweep.source.languages import language_of, languages
from clawsweep.source.outline import Symbol, extract_outline

FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("*.txt"))


def describe(outline):
    imports = [f"import {entry.start}-{entry.end}" for entry in outline.imports]
    return imports + [
        f"{'local ' * one.local}{one.kind} {one.qualified} {one.start} {one.line} {one.header_end} {one.end}"
        for one in outline.symbols
    ]


def names(path, text):
    return [symbol.name for symbol in extract_outline(language_of(path), text).symbols]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda fixture: fixture.stem)
def test_outline(fixture):
    outline = extract_outline(language_of(fixture.stem), fixture.read_text())
    assert describe(outline) == fixture.with_suffix(".outline").read_text().splitlines()
    assert all(symbol.qualified.endswith(symbol.name) for symbol in outline.symbols)
    assert [Symbol(*row) for row in json.loads(json.dumps(outline.symbols))] == outline.symbols


def test_every_language_has_a_fixture():
    assert {language_of(fixture.stem) for fixture in FIXTURES} == set(languages().values())


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda fixture: fixture.stem)
def test_a_file_cut_off_anywhere_gives_ordered_lines(fixture):
    text = fixture.read_text()
    for size in range(0, len(text), 7):
        for symbol in extract_outline(language_of(fixture.stem), text[:size]).symbols:
            assert 1 <= symbol.start <= symbol.line <= symbol.header_end <= symbol.end <= text[:size].count("\n") + 1


def test_deep_nesting_keeps_the_symbols_around_it():
    nested = "[" * 20_000 + "]" * 20_000
    assert names("a.js", f"const deep = {nested};\nfunction after() {{}}\n") == ["deep", "after"]


def test_names_outside_ascii_survive_the_edge_of_a_chunk():
    written = [f"größe_{'変' * (number % 7)}{number}" for number in range(600)]
    assert names("a.py", "".join(f"def {name}(): ...\n" for name in written)) == written
