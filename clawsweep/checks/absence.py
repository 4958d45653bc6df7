"""Tells whether something that the resolver cannot see could supply a function that the change removed.

The name meant that function before. So a supplier is either new in the change, or was hidden by the function until now.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from clawsweep.changes.changed_symbols import declared, header
from clawsweep.changes.diff import Diff
from clawsweep.checks.changed_functions import ChangedFunction
from clawsweep.source.call_rules import WILDCARD, CallRules, Supplier
from clawsweep.source.calls import Use
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.languages import is_source, language_of
from clawsweep.source.resolve import COMMENT, Resolver, uses_on
from clawsweep.source.resolve.declarations import can_see, is_member
from clawsweep.source.resolve.declaring import may_declare
from clawsweep.source.resolve.guesses import is_distinctive
from clawsweep.source.resolve.meanings import Declared, Unresolved, owner_name
from clawsweep.text import compact

_PROSE = (".md", ".rst", ".txt", ".adoc", ".html", "ChangeLog", "NEWS", "CHANGES")
_MANIFEST = re.compile(r"(requirements.*\.(txt|in)|\.toml|setup\.(py|cfg)|Pipfile|package\.json|go\.mod)$")
_STAND_INS = re.compile(r"compat|polyfill|shim|\bport|missing|fallback")
_OVERRIDE = re.compile(r"\b[oO]verride\b|@impl\b|\bimpl\b.{0,500} for ")
_CALL_OF_A_NAMESAKE = r"\b(super|parent|base)\b(\(.*\))?(\.|::){0}\b|\bsuper\b(?![.(:])|[\s(](\\|::){0}\("
_MIXIN = re.compile(r"\b(module|trait|protocol|interface) |Mixin\b")


class Absence:
    """Judges the uses that still resolve to one removed function."""

    def __init__(self, diff: Diff, function: ChangedFunction, rules: CallRules) -> None:
        self._diff, self._function, self._rules = diff, function, rules
        self._resolver = Resolver(diff.after)
        self._name = function.symbol.name
        self._target = Declared(function.old_file, function.symbol)

    def is_certain(self, user: SourceFile, use: Use, now: Unresolved) -> bool:
        """Says whether a use, which now resolves to no declaration, must fail."""
        if not self._is_gone or (not self._rules.modules and self._has_new_import(user)):
            return False
        # Each sign speaks against a namesake in a library that the function would have hidden.
        signs = self._was_renamed + is_distinctive(self._name) + self._rules.marks_overrides
        is_foreign = not use.qualifier and use.node and user.calls and user.calls.is_marked("foreign", use.node)
        if (now is Unresolved.UNSEEN or is_foreign) and signs < 2:
            return False
        on_self = self._owner is not None and use.qualifier in {"", *self._rules.selves}
        return not any(self._may_serve(one, on_self) for one in self._namesakes)

    @cached_property
    def was_the_only_one(self) -> bool:
        """Whether the function was renamed from a distinctive name that it alone had and did not call."""
        old, symbol = self._target
        wraps_a_namesake = self._name in old.raw_lines(symbol.header_end + 1, symbol.end)
        return is_distinctive(self._name) and self._was_renamed and not (wraps_a_namesake or self._namesakes)

    @cached_property
    def _is_gone(self) -> bool:
        old, symbol = self._target
        name, rules = self._name, self._rules
        hid_nothing = self._owner and rules.dynamic and self._was_renamed
        if name.startswith("__") or (name in rules.provided and not hid_nothing):
            return False
        if rules.ignores_case and any(one.lower() == name.lower() for one in self._new_siblings):
            return False
        if re.search(_CALL_OF_A_NAMESAKE.format(re.escape(name)), old.raw_lines(symbol.line + 1, symbol.end)):
            return False
        if self._may_be_misread() or self._may_be_added():
            return False
        return self._is_gone_from_type() if self._is_method else self._is_gone_from_module()

    @cached_property
    def _is_method(self) -> bool:
        old, symbol = self._target
        blocks = [one for one in old.enclosing(symbol.line) if one.kind == "block" and one.name == owner_name(symbol)]
        return is_member(self._target) and not any(re.search(r"\b(namespace|mod) ", header(old, one)) for one in blocks)

    @cached_property
    def _owner(self) -> Declared | None:
        """The type that had the method, as it is after the change."""
        owner = Resolver(self._diff.after, [self._target.file]).owner(self._target)
        if owner is None or owner.file is not self._target.file:
            return owner
        home = self._function.new_file
        return next((Declared(home, one) for one in declared(home, owner.symbol.qualified)), None) if home else None

    def _is_gone_from_type(self) -> bool:
        old, symbol = self._target
        blocks = (header(old, one) for one in old.enclosing(symbol.line) if one.kind == "block")
        opening = _code(old.raw_lines(symbol.start, symbol.header_end))
        if _OVERRIDE.search(" ".join([opening, *blocks])):
            return False
        if self._owner is None:  # it extended a library's type, or its own type is gone
            is_added = any(one.kind == "block" for one in old.enclosing(symbol.line))
            return is_added and not self._rules.modules and self.was_the_only_one
        types = self._resolver.lineage(self._owner).types
        return all(
            self._is_as_before(one) and not type_may_supply(one, self._name, renamed=self._was_renamed) for one in types
        )

    def _is_gone_from_module(self) -> bool:
        old, home = self._target.file, self._function.new_file
        stem = old.path.rpartition(".")[0]
        if any(stem + suffix in self._diff.after.snapshot.paths for suffix in self._rules.compiled_suffixes):
            return False
        if home is None and (old.path in self._diff.after.snapshot.paths or self._may_be_a_dependency()):
            return False
        if _may_supply(self._rules.module_suppliers, (home or old).text, self._name):
            return False
        return bool(self._rules.modules) or not (self._may_be_a_stand_in() or self._may_be_declared_out_of_sight())

    def _may_be_a_dependency(self) -> bool:
        """Says whether a manifest newly names the deleted file or one of its folders, which a package may replace."""
        parts = set(WORD.findall(self._target.file.path.rpartition(".")[0].lower()))
        manifests = ((one.new, one.added) for one in self._diff.files if one.new and _MANIFEST.search(one.path))
        lines = (file.raw_lines(line, line).lower() for file, added in manifests for line in added)
        return any(parts.intersection(WORD.findall(f"{text} {text.replace('-', '_')}")) for text in lines)

    @cached_property
    def _namesakes(self) -> list[Declared]:
        found = self._resolver.namesakes(self._target.file, self._name)
        return [
            one
            for one in found
            if not self._rules.has_prototypes or one.symbol.kind != "function" or one.symbol.has_body
        ]

    def _may_serve(self, other: Declared, on_self: bool) -> bool:
        """Says whether another declaration of the name could take the function's place unnoticed by the resolver."""
        resolver, rules = self._resolver, self._rules
        if self._owner is None:
            is_script = rules.marks_module and not re.search(rules.marks_module, self._target.file.text)
            is_shared = not rules.modules and not resolver.declarations.is_private(other)
            return bool(is_script or is_shared) and resolver.owner(other) is None
        holder = resolver.owner(other)
        if holder is None:
            return resolver.extends_a_library(other) or (on_self and rules.implicit_self)
        names = {one.symbol.name for one in resolver.lineage(self._owner).types}
        is_new = any(file.new is other.file and other.symbol.line in file.added for file in self._diff.files)
        if resolver.is_extension(other) or (
            holder.symbol.name in names and rules.scattered_members and not rules.modules
        ):
            return True
        if is_new and (on_self or _MIXIN.search(header(*holder))):
            return True
        is_subtype = any(resolver.is_same(base, self._owner) for base in resolver.lineage(holder).types)
        return rules.dynamic and (is_subtype or (on_self and bool(_MIXIN.search(header(*self._owner)))))

    @cached_property
    def _new_siblings(self) -> dict[str, str]:
        """The text of each function that the change put beside this one, by name."""
        old, home = self._target.file, self._function.new_file
        outer = self._target.symbol.qualified.removesuffix(self._name)
        new = (one for one in (home.outline.symbols if home else ()) if one.qualified not in old.symbols_named)
        return {
            one.name: home.raw_lines(one.line, one.end)
            for one in reversed(list(new))
            if home and one.qualified == outer + one.name
        }

    @cached_property
    def _was_renamed(self) -> bool:
        old, symbol = self._target
        text = compact(old.raw_lines(symbol.line, symbol.end))
        return any(compact(new).replace(name, self._name) == text for name, new in self._new_siblings.items())

    def _may_be_misread(self) -> bool:
        """Says whether the function's first line is still in a file that the grammar cannot read in full."""
        (old, symbol), home = self._target, self._function.new_file
        first = old.raw_lines(symbol.line, symbol.line).strip()
        is_there = home is not None and home.text.count(first) >= old.text.count(first)
        return is_there and any(file and file.calls and file.calls.has_errors for file in (old, home))

    def _may_be_added(self) -> bool:
        """Says whether the change writes the name as neither a use nor a symbol, or in a file that is unread."""
        word = re.compile(rf"(?<!\w){re.escape(self._name)}(?!\w)")
        language, snapshot = self._target.file.language, self._diff.after.snapshot
        unread = (one.path for one in self._diff.skipped if can_see(language, language_of(one.path)))
        if any(not self._diff.after.file(path) and word.search(snapshot.text(path) or "") for path in unread):
            return True
        for change in self._diff.files:
            file = change.new
            if file and can_see(language, file.language) and self._name in file.text:
                lines = [line for line in change.added if word.search(file.raw_lines(line, line))]
                if not all(self._is_explained(file, line) for line in lines[:50]):
                    return True
        return False

    def _is_explained(self, file: SourceFile, line: int) -> bool:
        text = file.raw_lines(line, line)
        if any(one.name == self._name and one.line == line for one in file.enclosing(line)):
            return True
        if re.search(rf"\b{re.escape(self._name)}\s*=[^=]", text):
            return False
        uses = [use for use in uses_on(file, [line]) if use.name == self._name]
        is_in_body = any(one.kind == "function" for one in file.enclosing(line))
        is_use = any((use.called and use.certain) or is_in_body for use in uses)
        return is_use or line in file.import_lines or bool(COMMENT.match(text))

    def _has_new_import(self, user: SourceFile) -> bool:
        """Says whether the change gives the user an import that could bring the name from a library."""
        before = self._diff.before.file(user.path)
        known = {entry.text for entry in before.outline.imports} if before else set()
        new = [self._rules.bindings(entry.text) for entry in user.outline.imports if entry.text not in known]
        return any(not (names := [one.local for one in bindings]) or WILDCARD in names for bindings in new)

    def _is_as_before(self, declared_type: Declared) -> bool:
        """Says whether a type has the annotations and bases that it had, since a new one could generate the method."""
        file, symbol = declared_type
        before = self._diff.before.file(file.path)
        old = declared(before, symbol.qualified) if before else []
        return before is not None and any(_opening(Declared(before, one)) == _opening(declared_type) for one in old)

    def _may_be_a_stand_in(self) -> bool:
        """Says whether the platform's function may take over. Stand-ins have a condition, or files of their own."""
        old, symbol = self._target
        above = [text.replace(" ", "") for text in old.text.split("\n")[: symbol.line] if text.lstrip().startswith("#")]
        has_guard = [text[:7] for text in above[:2]] == ["#ifndef", "#define"]
        if self._was_renamed and self._has_the_projects_prefix():
            return False
        if sum(text.startswith("#if") - text.startswith("#endif") for text in above) > has_guard:
            return True
        if self._resolver.declarations.is_private(self._target):
            return False
        file_stays = self._function.new_file and self._function.new_file.outline.symbols
        return not (self._has_the_projects_prefix() or (file_stays and not _STAND_INS.search(old.path)))

    def _has_the_projects_prefix(self) -> bool:
        prefix, separator, _ = self._name.partition("_")
        hits = self._diff.after.mentions([self._name])[self._name]
        files = filter(None, (self._diff.after.file(hit.path) for hit in hits[:5]))
        names = (symbol.name for file in files for symbol in file.outline.symbols)
        return bool(prefix and separator) and any(name.startswith(f"{prefix}_") for name in names)

    def _may_be_declared_out_of_sight(self) -> bool:
        """Says whether a macro may join the name from pieces, or vendored or unparsed code declare it."""
        texts = (file.new.raw_lines(line, line) for file in self._diff.files if file.new for line in file.added)
        pieces = (
            WORD.findall(join) for text in texts if "##" in text for join in re.findall(r"\b\w++(?: ?## ?\w+)+", text)
        )
        if any(self._name.startswith(parts[0]) or self._name.endswith(parts[-1]) for parts in pieces if parts):
            return True
        index, language = self._diff.after, self._target.file.language
        hits = (hit for hit in index.snapshot.search([self._name]) if may_declare(self._name, hit.text))
        # C includes files of any name.
        paths = {hit.path for hit in hits if self._rules.has_prototypes or is_source(hit.path)}
        paths = {path for path in paths if not path.endswith(_PROSE)}
        return not all(can_see(language, language_of(path)) and index.file(path) for path in paths)


def type_may_supply(declared_type: Declared, name: str, *, renamed: bool = False) -> bool:
    """Says whether a type uses a feature that can give it a member of this name without declaring it."""
    file, symbol = declared_type
    text = "\n".join(file.raw_lines(part.start, part.end) for part in file.symbols_named[symbol.qualified])
    if file.rules is None:
        return True
    return _may_supply((one for one in file.rules.type_suppliers if one.after_a_rename or not renamed), text, name)


def _may_supply(suppliers: Iterable[Supplier], text: str, name: str) -> bool:
    fitting = (one.text for one in suppliers if re.fullmatch(one.names, name))
    return any(re.search(pattern, text) and re.search(pattern, _code(text)) for pattern in fitting)


def _code(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not COMMENT.match(line))


def _opening(declared_type: Declared) -> list[str]:
    file, symbol = declared_type
    *above, last = file.raw_lines(symbol.start, symbol.header_end).split("\n")
    return [line.strip() for line in [*above, last.partition("{")[0]] if not COMMENT.match(line)]
