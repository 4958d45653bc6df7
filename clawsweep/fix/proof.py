"""Judging test failures: which of them show the defect, and which of them a patch has caused."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from clawsweep.fix.patch import Edit, replacements
from clawsweep.fix.test_changes import tests_in
from clawsweep.fix.test_reports import UNNAMED, TestReport, short_name
from clawsweep.repo.paths import name_of
from clawsweep.repo.policy import is_test
from clawsweep.source.index import WORD, SourceFile

_NOT_LOADED = re.compile(
    r"\b(?:Import|ModuleNotFound|Syntax|Indentation|Load|Parse|Compile)Error(?::| \()|NoClassDefFound|NoSuchMethodError"
    r"|collection failure|ERROR collecting|failed on setup|ERROR at setup|Test suite failed to run|'test failed'"
    r"|Cannot find (?:module|package)|Failed to (?:load url|resolve import)|\[(?:build|setup) failed\]"
    r"|could not compile|COMPILATION ERROR|Compilation failed|\berror (?:CS|TS)\d+|:\d+:\d+: (?:fatal )?error:"
)
# What dynamic languages raise where a compiler would have refused the test. A null value is no such case.
_NO_SUCH_NAME = re.compile(
    r"\b(?:Name|Reference|UndefinedFunction)Error\b|AttributeError: (?!'NoneType')|is not a (?:function|constructor)"
    r"|undefined method (?!.* for nil)|Call to undefined|Class .* not found|Unknown named parameter"
    r"|unexpected keyword argument|positional arguments?\b|wrong number of arguments|unknown keyword"
)
_REASON = re.compile(r"[aA]ssert|[eE]xpect|Error\b|Exception|Fail(?:ure|ed)[:/]|panic|_test\.go:\d")
_REASON_WITHOUT_A_NAME = re.compile(
    r"AssertionError|[aA]ssertion .*failed|^Traceback|^\w*Error: .*\n +at ", re.MULTILINE
)
_FAILURE_LINE = re.compile(r"\W*+(?:FAIL|ERROR|not ok|\d++\) )|\s*+[\u2716\u00d7\u25cf]|.*\bFAILED$")
_FAILURE_COUNT = re.compile(r"\b(\d+) (?:tests? )?fail|\bfail\w*[:=] ?(\d+)", re.IGNORECASE)


class _TestCode(NamedTuple):
    path: str
    lines: range
    text: str


class DefectTests:
    """The tests whose failure could show the defect: those that a patch changes, and those that name what it fixes."""

    def __init__(self, edits: Sequence[Edit], nearest: Sequence[SourceFile]) -> None:
        self._sources = [edit.path for edit in edits if not is_test(edit.path)]
        self._new_names: set[str] = set()
        fixed: set[str] = set()
        for edit in (edit for edit in edits if edit.path in self._sources):
            old, new = (SourceFile(edit.path, text or "") for text in (edit.before, edit.after))
            self._new_names |= _declared(new) - _declared(old)
            fixed |= {symbol.name for line in _new_lines(edit) if (symbol := new.symbol_at(line))}
        own = {edit.path: edit for edit in tests_in(edits)}
        self._tests: list[_TestCode] = []
        for edit in own.values():
            file = SourceFile(edit.path, edit.after or "")
            self._new_names -= _declared(file)
            self._tests += _tests_at(file, {*_new_lines(edit), *_lines_naming(file, fixed)})
        for file in (file for file in nearest if file.path not in own):
            self._tests += _tests_at(file, _lines_naming(file, fixed))

    def failing(self, report: TestReport) -> set[str]:
        """Return the tests that failed because of the defect, in a run without the fix."""
        return {name for name, text in report.failures.items() if not self._doubt(name, text)}

    def why_none(self, report: TestReport) -> str:
        """Return, as a clause, why no failure of this run shows the defect."""
        return next((doubt for name, text in report.failures.items() if (doubt := self._doubt(name, text))), "")

    def _doubt(self, name: str, text: str) -> str | None:
        if _NOT_LOADED.search(text):
            return "without the fix the test does not load or compile, which proves nothing"
        in_source = any(_cited_lines(text, path) for path in self._sources)
        if self._new_names.intersection(WORD.findall(text)) or (_NO_SUCH_NAME.search(text) and not in_source):
            return "without the fix the test fails only for lack of a name that the patch adds"
        if not (_REASON if name else _REASON_WITHOUT_A_NAME).search(text):
            return "the test command does not show why it fails without the fix"
        spelled = re.compile(rf"(?<!\w){re.escape(short_name(name) or chr(0))}(?!\w)")
        if not any(
            spelled.search(test.text) or any(line in test.lines for line in _cited_lines(text, test.path))
            for test in self._tests
        ):
            return "the test that fails without the fix is not about the patched code"
        return None


def newly_broken(before: TestReport, after: TestReport, *, strict: bool) -> list[str]:
    """Return the tests that a patch breaks in a suite that fails without it too.

    A test that could not even load without the patch is not counted, unless `strict`.
    """
    if before.failures.keys() == after.failures.keys() == {UNNAMED}:
        old, new = before.failures[UNNAMED], after.failures[UNNAMED]
        worse = not _failure_lines(new) <= _failure_lines(old) or _failure_count(new) > _failure_count(old)
        return [UNNAMED] * worse
    mended = (before.failures[name] for name in before.failures.keys() - after.failures.keys())
    now_loads = not strict and any(map(_NOT_LOADED.search, mended))
    broken = [
        name for name in after.failures if name not in before.failures and (name in before.passed or not now_loads)
    ]
    ended_early = len(after.passed) < len(before.passed)
    return broken or sorted(before.passed - after.passed if ended_early else ())


def why_no_test_starts(report: TestReport, sources: Iterable[str]) -> str | None:
    """Return the error that keeps every test from running, unless it may come from one of these source files."""
    texts = report.failures.values()
    if report.passed or not texts or not all(map(_NOT_LOADED.search, texts)):
        return None
    names = "|".join([*(rf"(?<![\w.-]){re.escape(name_of(path))}\b" for path in sources), r"[aA]ssert(?!ion[/.])"])
    if any(re.search(names, text) for text in texts):
        return None
    lines = next(iter(texts)).strip().splitlines()
    return next((line for line in reversed(lines) if re.search("[eE]rror", line)), lines[-1]).strip(": ")


def complaints(output: str, path: str) -> int:
    """Return how often a linter or type checker cites a line of this file."""
    return len(_cited_lines(output, path))


def _declared(file: SourceFile) -> set[str]:
    return {symbol.name for symbol in file.outline.symbols if not symbol.local and symbol.kind != "block"}


def _new_lines(edit: Edit) -> set[int]:
    """Return the numbers of the lines that an edit adds, or at which it deletes."""
    changes = replacements(edit.before, edit.after)
    return {index + 1 for change in changes for index in change.at.new or [max(change.at.new.start - 1, 0)]}


def _lines_naming(file: SourceFile, names: set[str]) -> set[int]:
    return {number for number, line in enumerate(file.lines, 1) if names.intersection(WORD.findall(line))}


def _tests_at(file: SourceFile, lines: set[int]) -> Iterator[_TestCode]:
    """Yield the test around each line, or the line itself where it is in none."""
    spans = set()
    for line in lines - file.import_lines:
        around = [each for each in file.enclosing(line) if each.kind in ("function", "block") and each.name != "tests"]
        tests = [each for each in around if not each.name.startswith(("describe", "context"))]
        spans.add((tests[-1].start, tests[-1].end) if tests else (line, line))
    return (_TestCode(file.path, range(start, end + 1), file.raw_lines(start, end)) for start, end in spans)


def _cited_lines(text: str, path: str) -> list[int]:
    """Return the lines of a file that a trace names, as in `a.py:3`, `a.py", line 3` and `a.cs:line 3`."""
    return [int(line) for line in re.findall(rf"(?<![\w.-]){re.escape(name_of(path))}\W{{1,3}}(?:line )?(\d+)", text)]


def _failure_lines(output: str) -> set[str]:
    """Return the lines that say what failed, else the last one, without their counts and timings."""
    lines = list(filter(_FAILURE_LINE.match, output.splitlines())) or output.splitlines()[-1:]
    return {re.sub(r"(?<![\w\[-])\d[\d.]*", "", line).strip() for line in lines}


def _failure_count(output: str) -> int:
    return sum(int(first or second) for first, second in _FAILURE_COUNT.findall(output))
