"""What one unit is about: the symbols that it changes and the names that it uses."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from clawsweep.changes.changed_symbols import Edit, Touched, touched_symbols
from clawsweep.changes.units import Unit
from clawsweep.context.named_uses import FAMILIES
from clawsweep.repo.policy import is_test
from clawsweep.source.call_rules import NOTHING
from clawsweep.source.calls import Use
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.resolve import COMMENT, Resolver, uses_on
from clawsweep.source.resolve.guesses import is_common, is_distinctive
from clawsweep.source.resolve.meanings import Unresolved, owner_name

_MOST_USES = 300
_MOST_REPLACED = 12


class Subject:
    def __init__(self, unit: Unit, index: Index) -> None:
        self.unit, self.index = unit, index
        self.resolver = Resolver(index)

    @cached_property
    def is_test(self) -> bool:
        """Whether the unit lies in a test file, or in a module of tests beside the code."""
        file, line = self.unit.file.new, (self.unit.added or [self.unit.start])[0]
        return is_test(self.unit.file.path) or (file is not None and in_test(file, line))

    @cached_property
    def touched(self) -> list[Touched]:
        """The changed symbols that other code can depend on."""
        file = self.unit.file
        language = side.language if (side := file.new or file.old) else None
        if file.audited or file.only_adds_tests or language is None or language.family in FAMILIES:
            return []
        may_break = (Edit.REMOVED, Edit.SIGNATURE)
        named = (one for one in touched_symbols(self.unit) if one.symbol.name != "_")
        return [one for one in named if one.edit in may_break or not (self.is_test or one.symbol.local)]

    @cached_property
    def used(self) -> list[Use]:
        """The uses on the new lines."""
        return worth_resolving(self.unit.file.new, self.unit.added)

    @cached_property
    def dropped(self) -> list[Use]:
        """The calls that only removed lines make."""
        kept = {use.name for use in self.used}
        return [use for use in self._formerly_used if use.called and use.name not in kept] if self.unit.file.new else []

    @cached_property
    def nearby(self) -> list[Use]:
        """The calls on the unchanged lines of the unit."""
        lines = sorted(self.unit.shown.difference(self.unit.added))
        return [use for use in worth_resolving(self.unit.file.new, lines) if use.called]

    @cached_property
    def vanished(self) -> list[str]:
        """The distinctive keys and parameters that the change takes out of the file altogether."""
        old, new = self.unit.file.old, self.unit.file.new
        if not old or not new:
            return []
        lines = (text for line in self.unit.removed if not COMMENT.match(text := old.lines[line - 1]))
        words = {
            word for text in lines for word in WORD.findall(text[:1000]) if len(word) >= 8 and is_distinctive(word)
        }
        words -= {use.name for use in self._formerly_used} | {one.symbol.name for one in self.touched}
        return sorted(words - self.index.once((WORD, new), lambda: set(WORD.findall(new.text))))[:20]

    @cached_property
    def replaced(self) -> dict[str, list[str]]:
        """Some lines of product code that the unit rewrites or removes, each with the words to find its likes by."""
        old, new = self.unit.file.old, self.unit.file.new
        if not (old and new and old.language) or old is new or self.is_test:
            return {}
        kept = {new.raw_lines(line, line).strip() for line in self.unit.added}
        texts = (old.raw_lines(line, line).strip() for line in self.unit.removed if line not in old.import_lines)
        code = (text for text in texts if text not in kept and not COMMENT.match(text))
        return dict(islice(((text, words) for text in code if (words := _telling_words(text))), _MOST_REPLACED))

    @cached_property
    def abandoned_calls(self) -> dict[str, str]:
        """The callees such as `log.debug`, with their last names, that the file called repeatedly and now never."""
        old, new = self.unit.file.old, self.unit.file.new
        if not (old and new and self.replaced):
            return {}
        calls = (use for use in self._formerly_used if use.called and WORD.fullmatch(use.qualifier))
        callees = ((f"{use.qualifier}.{use.name}", use) for use in calls if not is_common(use.name))
        gone = ((one, use) for one, use in callees if old.text.count(f"{one}(") > 1 and one not in new.text)
        # Another function's variable of the same name is another thing.
        return {one: use.name for one, use in gone if not self._is_variable(old, use)}

    @cached_property
    def removed_names(self) -> set[str]:
        """The distinctive names of the symbols that the unit removes from product code."""
        removed = (one.symbol for one in self.touched if one.edit is Edit.REMOVED and not self.is_test)
        return {symbol.name for symbol in removed if not symbol.local and is_distinctive(symbol.name)}

    def names_to_search(self) -> set[str]:
        """Returns the names that the sources of context will probably search for, so that one search serves all."""
        names = {*self.vanished, *(name for one in self.touched for name in (one.symbol.name, owner_name(one.symbol)))}
        names.update(word for words in self.replaced.values() for word in words)
        names.update(self.abandoned_calls.values())
        file = self.unit.file.new
        if file and file.language:
            names.update(use.name for use in (*self.used, *self.dropped, *self.nearby) if not is_common(use.name))
            if file.rules and file.rules.has_prototypes:
                shown = uses_on(file, self.unit.shown)
                names.update(use.name for use in shown if use.node and use.node.type == "type_identifier")
            names -= file.rules.provided if file.rules else set()
        return names - {""}

    def _is_variable(self, file: SourceFile, call: Use) -> bool:
        """Says whether the receiver of a call is a variable or a parameter of its function."""
        return self.resolver.meaning(file, Use(call.qualifier, "", call.line)) is Unresolved.LOCAL

    @cached_property
    def _formerly_used(self) -> list[Use]:
        return worth_resolving(self.unit.file.old, self.unit.removed if self.unit.file.new else ())


def in_test(file: SourceFile, line: int) -> bool:
    """Says whether a line belongs to a test."""
    return is_test(file.path) or any(one.kind == "block" and one.name == "tests" for one in file.enclosing(line))


def _telling_words(line: str) -> list[str]:
    """Returns the first few names of several words on a line, or else its longest word if that is not short."""
    words = [word for word in dict.fromkeys(WORD.findall(line[:300])) if len(word) > 5 and not is_common(word)]
    return [word for word in words if is_distinctive(word)][:4] or sorted(words, key=len)[-1:]


def worth_resolving(file: SourceFile | None, lines: Iterable[int]) -> list[Use]:
    """Returns calls, members, types and constants, each once. Any other word is most likely a local variable."""
    found: dict[tuple[str, str, bool, object], Use] = {}
    if file is None or file.language is None:
        return []
    package = re.compile(file.rules.package if file.rules else NOTHING)
    code = (line for line in lines if line not in file.import_lines and not package.match(file.raw_lines(line, line)))
    for use in uses_on(file, code):
        is_telling = (
            use.called or use.qualifier or use.name[0].isupper() or use.name[0] == "@" or is_distinctive(use.name)
        )
        is_declaration = any(one.name == use.name and one.line == use.line for one in file.enclosing(use.line))
        if is_telling and not use.name.startswith("$") and (use.certain or not is_declaration):
            found.setdefault((use.name, use.qualifier, use.called, use.arguments), use)
            if len(found) == _MOST_USES:
                break
    return list(found.values())
