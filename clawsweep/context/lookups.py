"""The look-ups with which a model investigates. They read only masked text that the file policy allows."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from clawsweep.changes.target import Target
from clawsweep.changes.units import units_of
from clawsweep.context.history import line_history
from clawsweep.context.render import render_units
from clawsweep.repo.paths import join
from clawsweep.repo.patterns import git_patterns
from clawsweep.repo.policy import Skip, is_test
from clawsweep.source.excerpts import Span, show_path
from clawsweep.source.index import Index, SourceFile
from clawsweep.source.resolve import Definition, Resolver
from clawsweep.text import digest, plural, squeeze

REQUESTS = """\
`read PATH:10-40`, `read PATH`, `read FOLDER/` or `read Type.method` (a whole symbol); `old ...` (the same, before \
the change); `find NAME` (its definition and uses); `search TEXT` or `search TEXT in GLOB` (plain text; `a|b` is \
either); `history PATH:10-40` (the commits that made those lines); `diff PATH` (another file of this change)."""

PAGE = 8_000  # characters
_MOST_REQUEST = 300
_MOST_FILES_SEARCHED = 200
_MOST_DEFINITIONS = 6
_HIT_WIDTH = 160
_REQUEST = re.compile(r"(?:(read|old|find|search|history|diff)(?: +|$))?(.*?)(?: +page (\d{1,6}))?")
_PLACE = re.compile(r"(.*?)(?:[: ]L?(\d{1,9})(?:[-,:]L?(\d{1,9}))?|:(.+))?")
_MARGIN = re.compile(r"^\d+", re.MULTILINE)
# The names of these files are as private as their text.
_UNNAMED = (Skip.EXCLUDED, Skip.UNTRACKED, Skip.STATE)


class Lookups:
    """Answers requests about one target. `page` is the most characters in an answer."""

    def __init__(self, target: Target, page: int = PAGE) -> None:
        self._target, self._page = target, page
        self._answers: dict[str, str] = {}

    def answer(self, request: str) -> str:
        """The text that a request asks for, under a heading. A long one ends by saying how to get the next page."""
        request = squeeze(request).strip("`")[:_MOST_REQUEST]
        if request not in self._answers:
            self._answers[request] = f"# Look-up: {show_path(request)}\n{self._page_of(request)}"
        return self._answers[request]

    def digest(self, request: str) -> str:
        """A digest of the answer without its line numbers, which changes when what was looked up does."""
        return digest(_MARGIN.sub("", self.answer(request)))[:16]

    def _page_of(self, request: str) -> str:
        parts = _REQUEST.fullmatch(request)
        assert parts
        verb, subject, number = parts[1], parts[2], max(int(parts[3] or 1), 1)
        pages = _paged(self._whole(verb, subject), self._page)
        if number > len(pages):
            return f"There is no such page: the answer has {plural(len(pages), 'page')}."
        again = f"{verb or ''} {subject} page {number + 1}".strip()
        more = f"\n[Page {number} of {len(pages)}. For the rest ask `{again}`.]" if number < len(pages) else ""
        return pages[number - 1] + more

    def _whole(self, verb: str | None, subject: str) -> str:
        if verb == "search":
            return self._search(subject)
        subject = subject.strip("`'\"").removesuffix("()")
        if verb == "diff":
            return self._diff(subject)
        if verb == "history":
            return self._history(subject)
        if verb == "old":
            return self._read(self._old_resolver, subject) if self._old_resolver else "An audit has no old side."
        if verb == "read" or self._target.index.file(_place(subject)[0]):
            return self._read(self._resolver, subject)
        return self._find(subject)

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._target.index)

    @cached_property
    def _old_resolver(self) -> Resolver | None:
        return Resolver(self._target.diff.before) if self._target.diff else None

    def _read(self, resolver: Resolver, subject: str) -> str:
        path, span, name = _place(subject)
        file = resolver.index.file(path)
        if file and name:
            named = [each for each in file.outline.symbols if f".{each.qualified}".endswith(f".{name}")]
            return "\n".join(_lines(file, each.start, each.end) for each in named) or f"It declares no {name}."
        if file:
            return _lines(file, *(span or (1, len(file.lines))))
        if listing := _listing(resolver.index, path):
            return listing
        return _definitions(resolver.find(subject) if _is_name(subject) else []) or _missing(resolver.index, path)

    def _find(self, name: str) -> str:
        found = self._resolver.find(name) if _is_name(name) else []
        if not found:
            last = re.split(r"\.|::|#", name)[-1] if _is_name(name) else name
            return f"No definition is in the repository. The text stands here:\n{self._search(last)}"
        uses = [use for each in found[:_MOST_DEFINITIONS] for use in self._resolver.references(each.file, each.symbol)]
        parts = [_definitions(found)]
        for title, exact in (("Uses:", True), ("Guessed uses:", False)):
            if hits := _hits(((use.file, use.line) for use in uses if use.exact is exact), name):
                parts += [title, hits]
        return "\n".join(parts if uses else [*parts, "No use was found; `search` finds any other mention."])

    def _search(self, subject: str) -> str:
        index = self._target.index
        text, _, pattern = subject.rpartition(" in ")
        within = git_patterns([pattern.removeprefix("./")])
        if not (text and any(map(within, index.snapshot.paths))):
            text, within = subject, lambda _: True
        wanted = [part for part in (each.strip().strip("`'\"").lower() for each in text.split("|")) if len(part) > 1]
        if not wanted:
            return "Search for two characters or more."
        paths = sorted(filter(within, index.snapshot.files_holding(wanted)), key=is_test)
        # Only masked lines are matched and counted, so that no answer confirms a guess at a secret.
        found: list[tuple[SourceFile, int]] = []
        files = 0
        for file in filter(None, map(index.file, paths)):
            numbers = [n for n, line in enumerate(file.lines, 1) if any(map(line.lower().__contains__, wanted))]
            files += bool(numbers)
            if files > _MOST_FILES_SEARCHED:
                return f"More files match than are listed; narrow it with `in GLOB`.\n{_hits(found, wanted[0])}"
            found += [(file, number) for number in numbers]
        return _hits(found, wanted[0]) or "Nothing matches."

    def _history(self, subject: str) -> str:
        path, span, _ = _place(subject)
        if file := self._target.index.file(path):
            return line_history(self._target, file, span or (1, len(file.lines)))
        if found := self._resolver.find(subject) if _is_name(subject) else []:
            return line_history(self._target, found[0].file, (found[0].symbol.start, found[0].symbol.end))
        return _missing(self._target.index, path)

    def _diff(self, path: str) -> str:
        if not self._target.diff:
            return "An audit has no change."
        if file := next((each for each in self._target.diff.files if each.path == join(path)), None):
            return render_units(units_of(file, PAGE))
        return "\n".join(["The files of this change:", *changed_files(self._target)])


def changed_files(target: Target, leave_out: Iterable[str] = ()) -> list[str]:
    """A line for each file of the change, skipped ones too, apart from those in `leave_out`."""
    shown, files = set(leave_out), target.diff.files if target.diff else []
    skipped = target.diff.skipped if target.diff else []
    lines = [
        f"{show_path(each.path)} (+{len(each.added)} -{len(each.removed)})" for each in files if each.path not in shown
    ]
    private = {each.path for each in skipped if target.index.policy.excludes(each.path)}
    named = (each for each in skipped if each.path not in private and each.reason not in _UNNAMED)
    lines += [f"{show_path(each.path)} (not shown: {each.reason})" for each in named]
    return lines + [f"{plural(len(private), 'excluded file')}"] * bool(private)


def _place(subject: str) -> tuple[str, Span | None, str | None]:
    """The path of `PATH`, `PATH:10-40` or `PATH:Name`, with its lines or its name."""
    parts = _PLACE.fullmatch(subject)
    assert parts
    span = (max(int(parts[2]), 1), int(parts[3] or parts[2])) if parts[2] else None
    return join(parts[1]), span, parts[4]


def _is_name(subject: str) -> bool:
    return bool(re.fullmatch(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*[?!]?", subject))


def _missing(index: Index, path: str) -> str:
    if path.startswith(("/", "..")):
        return "Refused: that path is outside the repository."
    if reason := index.policy.skip_by_name(path):
        return f"Refused: a file of that name is not shown ({reason})."
    return "No such symbol, and no such file that may be shown. Try `search`, or `read FOLDER/`."


def _lines(file: SourceFile, start: int, end: int) -> str:
    rows = (f"{number}  {line}".rstrip() for number, line in enumerate(file.lines[start - 1 : end], start))
    return (
        "\n".join([f"## {show_path(file.path)}", *rows])
        if start <= len(file.lines)
        else f"It has {plural(len(file.lines), 'line')}."
    )


def _definitions(found: list[Definition]) -> str:
    whole = [_lines(each.file, each.symbol.start, each.symbol.end) for each in found[:_MOST_DEFINITIONS]]
    others = _hits(((each.file, each.symbol.line) for each in found[_MOST_DEFINITIONS:]), "")
    return "\n".join([*whole, *(["Also declared here; `read PATH:Name` shows one:", others] if others else [])])


def _listing(index: Index, folder: str) -> str:
    prefix = f"{folder}/" if folder else ""
    inside = (path for path in index.snapshot.paths if path.startswith(prefix) and not index.policy.skip_by_name(path))
    names = {"".join(path.removeprefix(prefix).partition("/")[:2]) for path in inside}
    return "\n".join(f"> {show_path(name)}" for name in sorted(names))


def _hits(hits: Iterable[tuple[SourceFile, int]], word: str) -> str:
    """Single lines under their paths. A long line is shown from near `word`."""
    rows, last = [], None
    for file, number in dict.fromkeys(hits):
        if file is not last:
            rows.append(f"## {show_path(file.path)}")
        last, line = file, file.lines[number - 1].strip()
        if len(line) > _HIT_WIDTH:
            start = max(line.lower().find(word.lower()) - _HIT_WIDTH // 3, 0)
            line = f"{line[start : start + _HIT_WIDTH]} [`read` has the whole line]"
        rows.append(f"{number}  {line}")
    return "\n".join(rows)


def _paged(text: str, size: int) -> list[str]:
    pages = [""]
    for row in _rows(text, size):
        if pages[-1] and len(pages[-1]) + len(row) > size:
            pages.append("")
        pages[-1] += f"{row}\n"
    return [page.rstrip("\n") for page in pages]


def _rows(text: str, size: int) -> Iterator[str]:
    """The lines, with one that is longer than a page in pieces. A piece is marked, so that it poses as no heading."""
    for line in text.split("\n"):
        yield line[:size]
        yield from (f"... {line[start : start + size]}" for start in range(size, len(line), size))
