"""Separating a patch's tests from its fix, and refusing a patch that weakens existing tests."""

import re
from collections import Counter
from collections.abc import Sequence

from clawsweep.fix.patch import Edit, Rejected, Replacement, part_of, replacements
from clawsweep.repo.policy import is_test
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.text import squeeze

_SWITCHES_OFF = re.compile(
    r"\b(?:mark|pytest|unittest)\.(?:skip|xfail|expectedFailure|importorskip|exit)|@skip|\b[sS]kipTest\b|__test__"
    r"|\b(?:it|test|describe|suite|context|t)\.(?:skip|only|todo|Skip)|\b(?:xit|xtest|xdescribe|fdescribe)\b"
    r"|\b(?:skip|only|todo): *(?:true|['\"])|@(?:Disabled|Ignore)\b|#\[ignore|\[Ignore|\bSkip *=|markTestSkipped"
    r"|\bXCTSkip|GTEST_SKIP|collect_ignore|def pytest_(?:collection|ignore_collect|runtest|sessionfinish)"
    r"|//go:build|\b(?:os\._?[eE]xit|sys\.exit|process\.exit)\(|^\s*(?:skip|pending)\b *(?:$|['\"(])"
)
_CUTS_SHORT = re.compile(
    r"\s*(?:return\b(?: *+;? *$| +\w+;?$)|try\b|with .*(?:suppress|raises)|if *\(?(?:[fF]alse|0)\b)"
)
_ASSERTS = re.compile(r"assert|expect|should|require\.|\bt\.(?:Error|Fatal)", re.IGNORECASE)
_TEST_NAME = re.compile(r"[tT]est|(?:it|describe)\(")


def tests_in(edits: Sequence[Edit]) -> list[Edit]:
    """Return only the edits, or parts of edits, that change tests."""
    parts = [edit if is_test(edit.path) else _inline_tests(edit) for edit in edits]
    return [part for part in parts if part.before != part.after]


def check_tests_kept(edit: Edit) -> None:
    for part in tests_in([edit]):
        old, new = (SourceFile(part.path, text or "") for text in (part.before, part.after))
        for change in replacements(part.before, part.after):
            if line := _switched_off(change) or _removed(change, old.import_lines) or _cut_short(change, old):
                raise Rejected(f"it weakens the tests in {part.path}, at `{squeeze(line)}`; only add tests")
        before, after = (Counter(symbol.qualified for symbol in _tests(file)) for file in (old, new))
        # One more of a name replaces the first, in several languages.
        if name := next((name for name in before if before[name] != after[name]), None):
            raise Rejected(f"it removes or replaces {name} in {part.path}; only add tests, under new names")


def _inline_tests(edit: Edit) -> Edit:
    """Return the part of an edit that changes a Rust file's own test module."""
    if not edit.path.endswith(".rs") or edit.before is None:
        return edit._replace(after=edit.before)
    old, new = (_test_module_lines(edit.path, text) for text in (edit.before, edit.after))
    return part_of(edit, lambda change: not (old.isdisjoint(change.at.old) and new.isdisjoint(change.at.new)))


def _test_module_lines(path: str, text: str | None) -> set[int]:
    modules = (symbol for symbol in SourceFile(path, text or "").outline.symbols if symbol.name in ("test", "tests"))
    return {index for module in modules for index in range(module.start - 1, module.end)}


def _tests(file: SourceFile) -> list[Symbol]:
    return [symbol for symbol in file.outline.symbols if symbol.kind != "value" and not symbol.local]


def _switched_off(change: Replacement) -> str | None:
    old = set(change.old)
    return next((line for line in change.new if _SWITCHES_OFF.search(line) and line not in old), None)


def _removed(change: Replacement, import_lines: set[int]) -> str | None:
    """Return a line that the change removes. A wider import or a trailing comma removes nothing."""
    kept = {squeeze(line).rstrip(",") for line in change.new} | {""}
    words = set(WORD.findall("".join(change.new)))
    for index, line in zip(change.at.old, change.old, strict=True):
        is_wider_import = index + 1 in import_lines and words >= set(WORD.findall(line))
        if squeeze(line).rstrip(",") not in kept and not is_wider_import:
            return line
    return None


def _cut_short(change: Replacement, old: SourceFile) -> str | None:
    """Return a line, added to an existing test, that keeps the assertions below it from running."""
    start = change.at.old.start
    around = [symbol for symbol in old.enclosing(start + 1) if symbol.kind != "value" and symbol.line <= start]
    if not around or not _TEST_NAME.match(around[-1].name) or around[-1].kind == "type":
        return None
    if around[-1].name.startswith("describe") or around[-1].name in ("test", "tests"):
        return None
    line = next(filter(_CUTS_SHORT.match, change.new), None)
    return line if line and _ASSERTS.search(old.raw_lines(start + 1, around[-1].end)) else None
