"""The symbol index: parses a file only when it is asked for, and finds names through git grep."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from clawsweep.repo.grep import Hit
from clawsweep.repo.notebooks import masked_lines
from clawsweep.repo.policy import Policy, Skip
from clawsweep.repo.snapshots import Snapshot
from clawsweep.secrets import mask
from clawsweep.source import outline as outlines
from clawsweep.source.declaring import likely_declarers
from clawsweep.source.languages import Language, is_source, language_of, languages
from clawsweep.source.outline import Import, Outline, Symbol
from clawsweep.state.cache import Cache
from clawsweep.text import digest, split_lines
from clawsweep.workspace import Workspace

WORD = re.compile(r"[^\W\d]\w*")
_STRETCH = 32
# No grammar of ours reads these, but they call code that one does.
_CALLER_SUFFIXES = (".erb", ".heex", ".razor", ".cshtml", ".scala", ".groovy", ".vb")


@dataclass(eq=False)
class SourceFile:
    path: str
    text: str  # as it is, secrets included: for parsers, never for a prompt or a record

    @cached_property
    def language(self) -> Language | None:
        return language_of(self.path, self.text)

    @cached_property
    def lines(self) -> list[str]:
        """With secrets masked."""
        return masked_lines(self.text)

    @cached_property
    def outline(self) -> Outline:
        if self.language is None or not self.text:
            return Outline([], [])
        key = digest(_extractor_version(self.language), self.text)
        if rows := _outline_cache().get(key):
            return Outline([Symbol(*row) for row in rows[0]], [Import(*row) for row in rows[1]])
        found = _masked(outlines.extract_outline(self.language, self.text))
        _outline_cache().put(key, found)
        return found

    def raw_lines(self, start: int, end: int) -> str:
        """Unmasked, for digests only."""
        return "\n".join(self._raw[start - 1 : end])

    @cached_property
    def _raw(self) -> list[str]:
        return split_lines(self.text)

    def enclosing(self, line: int) -> list[Symbol]:
        """The symbols around a line, outermost first."""
        return [symbol for symbol in self._stretches.get(line // _STRETCH, ()) if symbol.start <= line <= symbol.end]

    @cached_property
    def _stretches(self) -> dict[int, list[Symbol]]:
        """Symbols by the stretches of lines that they touch, so that a look-up need not try them all."""
        stretches = defaultdict(list)
        for symbol in self.outline.symbols:
            for stretch in range(symbol.start // _STRETCH, symbol.end // _STRETCH + 1):
                stretches[stretch].append(symbol)
        return stretches

    @cached_property
    def symbols_named(self) -> dict[str, list[Symbol]]:
        """By qualified name."""
        symbols: dict[str, list[Symbol]] = {}
        for symbol in self.outline.symbols:
            symbols.setdefault(symbol.qualified, []).append(symbol)
        return symbols

    @cached_property
    def import_lines(self) -> set[int]:
        return {line for entry in self.outline.imports for line in range(entry.start, entry.end + 1)}

    def symbol_at(self, line: int) -> Symbol | None:
        """The innermost symbol that is not local to a function."""
        return next((symbol for symbol in reversed(self.enclosing(line)) if not symbol.local), None)


class Index:
    """The files of one snapshot that a model may see."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        config = workspace.config
        self.snapshot = snapshot
        self.policy = Policy(snapshot, is_source, config.include, config.exclude, workspace.state_folder)
        self._files: dict[str, SourceFile | None] = {}
        self._hits: dict[str, list[Hit]] = {}

    def file(self, path: str) -> SourceFile | None:
        """None for a file that is missing or may not be shown. Generated code may be: other code calls it."""
        if path not in self._files:
            hidden = self.policy.skip_by_name(path) not in (None, Skip.GENERATED)
            text = Skip.EXCLUDED if hidden else self.policy.read_content(path, trust_marks=False)
            self._files[path] = None if isinstance(text, Skip) else SourceFile(path, text)
        return self._files[path]

    def adopt(self, path: str, text: str) -> SourceFile:
        """The file for text that the caller has already read and judged."""
        file = self._files[path] = self._files.get(path) or SourceFile(path, text)
        return file

    def mentions(self, names: Collection[str]) -> dict[str, list[Hit]]:
        """The source lines that hold each name, comments and strings included. Ask for many names at once."""
        if new := {name for name in names if name not in self._hits}:
            stems = {name: (WORD.findall(name) or [name])[0] for name in new}  # Ruby and Elixir end names in ? or !
            wanted = set(stems.values())
            found: dict[str, list[Hit]] = defaultdict(list)
            allowed = cache(lambda path: self.policy.skip_by_name(path) in (None, Skip.GENERATED))
            for hit in self.snapshot.search(wanted, [*languages(), *_CALLER_SUFFIXES]):
                if allowed(hit.path):
                    for word in wanted.intersection(WORD.findall(hit.text)):
                        found[word].append(hit)
            self._hits |= {name: found[stem] for name, stem in stems.items()}
        return {name: self._hits[name] for name in names}

    def declarations(self, name: str, most_files: int = 30) -> Iterator[tuple[SourceFile, Symbol]]:
        """Where a name, or a qualified name such as `Store.save`, is declared."""
        last = name.replace("::", ".").rpartition(".")[2]
        for path in likely_declarers(last, self.mentions([last])[last])[:most_files]:
            if file := self.file(path):
                for symbol in file.outline.symbols:
                    if symbol.name == last and symbol.kind != "block" and not symbol.local:
                        yield file, symbol


def _masked(found: Outline) -> Outline:
    """A name can be a string literal, as in `describe("...")`, and names end up in prompts and on disk."""
    texts = "\n".join([*(symbol.name for symbol in found.symbols), *(entry.text for entry in found.imports)])
    if mask(texts) == texts:
        return found
    symbols = [symbol._replace(name=mask(symbol.name), qualified=mask(symbol.qualified)) for symbol in found.symbols]
    return Outline(symbols, [entry._replace(text=mask(entry.text)) for entry in found.imports])


@cache
def _outline_cache() -> Cache:
    return Cache("outlines")


@cache
def _extractor_version(language: Language) -> str:
    sources = (*language.queries, Path(outlines.__file__))
    return digest(language.grammar, *(source.read_text("utf-8") for source in sources))
