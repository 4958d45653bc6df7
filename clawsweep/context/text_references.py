"""Finds the code that an issue's text names: paths, stack frames, symbols, flags and messages."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, takewhile
from typing import NamedTuple

from clawsweep.repo.paths import name_of
from clawsweep.repo.policy import is_test
from clawsweep.source.excerpts import Span, merge_spans, numbered
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.languages import language_of, languages
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve import Resolver

_WHOLE = 90  # lines; a longer symbol or file is shown in part
_ASKED_FILE = 450
_AROUND = 12
_MOST_NAMES = 40
_MOST_NAMESAKES = 3
# A path, then perhaps its line as Python, most other languages, GitHub's links, .NET and PHP write it.
_PATH = re.compile(
    r"(?<![\w./\\@+-])([\w./\\@+-]{1,300}\.[A-Za-z]\w{0,9})\b(?:(?:\", line |:|#L|:line |\(| on line )(\d{1,7})\b)?"
)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_NAME = re.compile(r"(?<!\w)[A-Za-z_]\w{2,80}(?:(?:\.|::|#)[A-Za-z_]\w{0,80}){0,8}")
_LOOKS_LIKE_CODE = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|^_|\w\w(\.|::|#)\w\w")
_MESSAGE = re.compile(
    r"\"([^\"\n]{15,200})\"|`([^`\n]{15,200})`|(?i:error|exception|panic|fatal|warning): ([^\n]{15,200})"
)
_FLAG = re.compile(r"(?<![\w-])--([a-z]\w{0,40}(?:-\w{1,40}){1,10})\b")
_PHRASE = re.compile(r"[A-Za-z]+(?: [A-Za-z]+){2,}")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}")


class _Excerpt(NamedTuple):
    file: SourceFile
    span: Span


def named_code(index: Index, text: str, most_characters: int, asked: str = "") -> dict[SourceFile, list[Span]]:
    """Returns the surest matches, as many as fit. Every word of `asked` is taken for a name."""
    chosen: dict[SourceFile, list[Span]] = defaultdict(list)
    for file, span in chain(_places(index, asked, every_word=True), _places(index, text, every_word=False)):
        if not any(start <= span[0] and span[1] <= end for start, end in chosen[file]):
            size = sum(map(len, numbered(file, *span)))
            if size <= most_characters:
                most_characters -= size
                chosen[file] = merge_spans([*chosen[file], span])
            if most_characters < 500:
                break
    return {file: spans for file, spans in chosen.items() if spans}


def _places(index: Index, text: str, *, every_word: bool) -> Iterator[_Excerpt]:
    if not text:
        return
    paths = list(islice(_paths(index, text), _MOST_NAMES))
    files = list(dict.fromkeys(file for file, _ in paths))
    words = set(WORD.findall(text))
    yield from (_around(file, line) for file, line in paths if 0 < line <= len(file.lines))
    # Line numbers in a report are those of an older version, but its function names still hold.
    for file in files:
        named = [symbol for symbol in file.outline.symbols if symbol.name in words and symbol.kind == "function"]
        yield from (_declaration(file, symbol) for symbol in named[:6])
    yield from _symbols(index, _names(text, every_word), files)
    yield from _literals(index, text)
    located = {file for file, line in paths if line}
    for file in (file for file in files if file not in located):
        last = min(len(file.lines), _ASKED_FILE if every_word else _WHOLE)
        yield from (_Excerpt(file, (start, min(start + _WHOLE - 1, last))) for start in range(1, last + 1, _WHOLE))


def _paths(index: Index, text: str) -> Iterator[tuple[SourceFile, int]]:
    """Yields the files and lines that the text names, by the longest ending, since reports hold others' paths."""

    @cache
    def ending_in(*parts: str) -> list[str]:
        if len(parts) == 1:
            return index.once(_by_name, lambda: _by_name(index)).get(parts[0], [])
        ending = "/" + "/".join(parts)
        return [path for path in ending_in(*parts[1:]) if f"/{path}".endswith(ending)]

    for written, line in dict.fromkeys(_PATH.findall(text)):
        parts = written.replace("\\", "/").split("/")
        found = takewhile(bool, (ending_in(*parts[-length:]) for length in range(1, len(parts) + 1)))
        if len(best := [[], *found][-1]) <= _MOST_NAMESAKES:
            yield from ((file, int(line or 0)) for file in filter(None, map(index.file, best)))


def _by_name(index: Index) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for path in index.snapshot.paths:
        paths[name_of(path)].append(path)
    return paths


def _names(text: str, every_word: bool) -> list[list[str]]:
    """Returns names as their parts: those that look like code first, then plain words that stand in code."""
    text = re.sub(r"https?://\S+|(?<!\S)[\w.@+-]*/\S*\.\w{1,4}(?!\S)", " ", text)  # addresses and paths
    found = list(_NAME.finditer(text))
    sure = [
        name[0] for name in found if every_word or _LOOKS_LIKE_CODE.search(name[0]) or text.startswith("(", name.end())
    ]
    inline = [name for span in _CODE.findall(text) if "\n" not in span for name in _NAME.findall(span)]
    return [WORD.findall(name) for name in list(dict.fromkeys([*sure, *inline]))[:_MOST_NAMES]]


def _symbols(index: Index, names: list[list[str]], named_files: list[SourceFile]) -> Iterator[_Excerpt]:
    mentions = index.mentions([parts[-1] for parts in names])
    later = []
    for *outer, name in names:
        ranked = defaultdict(list)
        resolver = Resolver(index)
        for file, symbol, _ in resolver.find(".".join([*outer, name])) or resolver.find(name):
            agreement = sum(word in WORD.findall(f"{file.path} {symbol.qualified}") for word in outer)
            ranked[not is_test(file.path), agreement, file in named_files].append(_declaration(file, symbol))
        best = ranked[max(ranked)][:12] if ranked else []
        if len({place.file for place in best}) <= _MOST_NAMESAKES:
            later += best
            yield from (place for place in best if not is_test(place.file.path))
        if len(mentions[name]) <= 12:  # an option or a key is only ever used
            hits = sorted(mentions[name], key=lambda hit: is_test(hit.path))[:3]
            later += [_around(user, hit.line) for hit in hits if (user := index.file(hit.path))]
    yield from later


def _literals(index: Index, text: str) -> Iterator[_Excerpt]:
    """Yields the places where a command-line flag, or the fixed words of a quoted message, are written in source."""
    phrases = {phrase for found in _MESSAGE.findall(text) for phrase in _PHRASE.findall("".join(found))}
    wanted = [*sorted(phrases, key=len, reverse=True)[:10], *list(dict.fromkeys(_FLAG.findall(text)))[:10]]
    hits = [hit for hit in index.snapshot.search(wanted, languages().keys()) if not is_test(hit.path)]
    for literal in wanted:
        own = sorted((hit for hit in hits if literal in hit.text), key=lambda hit: f'"{literal}' not in hit.text)
        if len(own) <= 20:
            yield from (_around(file, hit.line) for hit in own[:3] if (file := index.file(hit.path)))


def _declaration(file: SourceFile, symbol: Symbol) -> _Excerpt:
    return _Excerpt(file, (symbol.start, min(symbol.end, symbol.start + _WHOLE)))


def _around(file: SourceFile, line: int) -> _Excerpt:
    symbol = file.symbol_at(line)
    if symbol and symbol.end - symbol.start <= _WHOLE:
        return _declaration(file, symbol)
    return _Excerpt(file, (max(line - _AROUND, 1), min(line + _AROUND, len(file.lines))))


def related_paths(index: Index, title: str, most: int) -> list[str]:
    """Returns the files whose paths share the rarer words of a title, for an issue that names no code."""
    wanted = _words(title)
    sources = index.once(_source_words, lambda: _source_words(index))
    shared = {path: wanted.intersection(words) for path, words in sources.items() if not wanted.isdisjoint(words)}
    holders = Counter(word for words in shared.values() for word in words)

    def score(path: str) -> float:
        return sum(math.log((len(sources) + 1) / holders[word]) for word in shared[path])

    ranked = sorted(shared, key=lambda path: (-round(score(path), 6), len(path)))[: most * 3]
    return [path for path in ranked if index.policy.skip_by_name(path) is None][:most]


def _source_words(index: Index) -> dict[str, tuple[str, ...]]:
    words_of = cache(_words)  # most folders hold many files
    stems = {path: path.rpartition(".")[0] for path in index.snapshot.paths if language_of(path) and not is_test(path)}
    return {path: tuple(word for part in stem.split("/") for word in words_of(part)) for path, stem in stems.items()}


def _words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _PLAIN_WORD.findall(text) if len(word) > 2}
