"""The symbol index, which parses a file only when it is asked for, and finds names through git grep."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

from clawsweep.repo.grep import Hit
from clawsweep.repo.notebooks import masked_lines
from clawsweep.repo.policy import Skip
from clawsweep.repo.snapshots import Snapshot
from clawsweep.secrets import mask
from clawsweep.source import conditionals
from clawsweep.source import outline as outlines
from clawsweep.source.call_rules import CallRules, rules_for
from clawsweep.source.calls import Calls
from clawsweep.source.languages import Language, is_source, language_of, languages
from clawsweep.source.name_table import NameTable
from clawsweep.source.outline import Import, Outline, Symbol
from clawsweep.state.cache import Cache
from clawsweep.text import digest, split_lines
from clawsweep.workspace import Workspace

WORD = re.compile(r"[^\W\d]\w*")
T = TypeVar("T")
_STRETCH = 32
# No grammar of ours reads these, but they call code that one does.
_CALLER_SUFFIXES = (".erb", ".heex", ".razor", ".cshtml", ".scala", ".groovy", ".vb")
_DOCUMENT_SUFFIXES = (".md", ".mdx", ".rst", ".adoc")


@dataclass(eq=False)
class SourceFile:
    path: str
    text: str  # as it is, secrets included: for parsers, never for a prompt or a record

    @cached_property
    def language(self) -> Language | None:
        return language_of(self.path, self.text)

    @cached_property
    def rules(self) -> CallRules | None:
        return rules_for(self.language)

    @cached_property
    def calls(self) -> Calls | None:
        return Calls(self.text, self.language.grammar, self.rules) if self.language and self.rules else None

    @cached_property
    def lines(self) -> list[str]:
        """The lines with secrets masked."""
        return masked_lines(self.text)

    @cached_property
    def outline(self) -> Outline:
        if self.language is None or not self.text:
            return Outline([], [])
        key = digest(extractor_version(self.language), self.text)
        if rows := _outline_cache().get(key):
            return Outline([Symbol(*row) for row in rows[0]], [Import(*row) for row in rows[1]])
        found = _masked(outlines.extract_outline(self.language, self.text))
        _outline_cache().put(key, found)
        return found

    def raw_lines(self, start: int, end: int) -> str:
        """Returns lines as they are. They may hold secrets, so they never go into a prompt or a record."""
        return "\n".join(self._raw[start - 1 : end])

    @cached_property
    def _raw(self) -> list[str]:
        return split_lines(self.text)

    def enclosing(self, line: int) -> list[Symbol]:
        """Returns the symbols around a line, outermost first."""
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
        """The symbols by qualified name."""
        symbols: dict[str, list[Symbol]] = {}
        for symbol in self.outline.symbols:
            symbols.setdefault(symbol.qualified, []).append(symbol)
        return symbols

    @cached_property
    def import_lines(self) -> set[int]:
        return {line for entry in self.outline.imports for line in range(entry.start, entry.end + 1)}

    def symbol_at(self, line: int) -> Symbol | None:
        """Returns the innermost symbol around a line that is not local to a function."""
        return next((symbol for symbol in reversed(self.enclosing(line)) if not symbol.local), None)


class Index:
    """The files of one snapshot that a model may see."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.policy = workspace.policy(snapshot, is_source)
        self._files: dict[str, SourceFile | None] = {}
        self._hits: dict[bool, dict[str, list[Hit]]] = {False: {}, True: {}}
        self._computed: dict[Hashable, Any] = {}
        self.lock = RLock()
        self.name_table: Callable[[], NameTable] | None = None  # where there is one, it replaces searches for declarers

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Returns what `compute` gave when this key was first asked for. It is kept as long as the index."""
        with self.lock:
            if key not in self._computed:
                self._computed[key] = compute()
            known: T = self._computed[key]
            return known

    def file(self, path: str) -> SourceFile | None:
        """Returns a file, or None if it is missing or may not be shown. Generated code may: other code calls it."""
        if path not in self._files:
            hidden = self.policy.skip_by_name(path) not in (None, Skip.GENERATED)
            text = Skip.EXCLUDED if hidden else self.policy.read_content(path, trust_marks=False)
            self._files.setdefault(path, None if isinstance(text, Skip) else SourceFile(path, text))
        return self._files[path]

    def adopt(self, path: str, text: str) -> SourceFile:
        """Returns the file for text that the caller has already read and judged."""
        file = self._files[path] = self._files.get(path) or SourceFile(path, text)
        return file

    def mentions(self, names: Collection[str], *, in_documents: bool = False) -> dict[str, list[Hit]]:
        """Returns the lines of source, or else of documentation, that hold each name. One search serves all."""
        known = self._hits[in_documents]
        if new := {name for name in names if name not in known}:
            suffixes = _DOCUMENT_SUFFIXES if in_documents else (*languages(), *_CALLER_SUFFIXES)
            stems = {name: (WORD.findall(name) or [name])[0] for name in new}  # Ruby and Elixir end names in ? or !
            wanted = set(stems.values())
            found: dict[str, list[Hit]] = defaultdict(list)
            allowed = cache(lambda path: self.policy.skip_by_name(path) in (None, Skip.GENERATED))
            for hit in self.snapshot.search(wanted, suffixes):
                if allowed(hit.path):
                    for word in wanted.intersection(WORD.findall(hit.text)):
                        found[word].append(hit)
            known |= {name: found[stem] for name, stem in stems.items()}
        return {name: known[name] for name in names}


def _masked(found: Outline) -> Outline:
    """Masks secrets in an outline, since a name can be a string literal and names end up in prompts and on disk."""
    texts = "\n".join([*(symbol.name for symbol in found.symbols), *(entry.text for entry in found.imports)])
    if mask(texts) == texts:
        return found
    symbols = [symbol._replace(name=mask(symbol.name), qualified=mask(symbol.qualified)) for symbol in found.symbols]
    return Outline(symbols, [entry._replace(text=mask(entry.text)) for entry in found.imports])


@cache
def _outline_cache() -> Cache:
    return Cache("outlines")


@cache
def extractor_version(language: Language) -> str:
    sources = (*language.queries, Path(outlines.__file__), Path(conditionals.__file__))
    return digest(language.grammar, *(source.read_text("utf-8") for source in sources))
