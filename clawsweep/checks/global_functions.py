"""A function outside any type, in a language where files share their names."""

import re
from functools import cached_property

from clawsweep.changes.changed_symbols import is_distinctive
from clawsweep.checks.lineage import Declared, same_family
from clawsweep.checks.names import may_be_rebound, sees
from clawsweep.checks.targets import MOST_DECLARERS, Target
from clawsweep.source.calls import Use
from clawsweep.source.index import SourceFile

_PROSE = (".md", ".rst", ".txt", ".adoc", ".html", "ChangeLog", "NEWS", "CHANGES")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh")
_STAND_INS = re.compile(r"compat|polyfill|shim|\bport|missing|fallback")


class GlobalFunction(Target):
    def concerns(self, user: SourceFile) -> bool:
        return user.path == self.function.home or not _is_private(self.function.old_file, self.function.symbol.line)

    def reached(self, user: SourceFile, use: Use) -> list[Declared] | None:
        written = self.written(use)
        if not written or self.namesakes is None or may_be_rebound(user, self.name, use.line):
            return None
        in_type = any("." in symbol.qualified for symbol in user.enclosing(use.line)) and self.rules.implicit_self
        if (in_type or use.foreign) and not is_distinctive(self.name):
            return None  # it may be an inherited method
        if not sees(user, written, self.function.old_file, self.function.symbol):
            return None
        if found := [(file, one) for file, one in self.namesakes if file is user or not _is_private(file, one.line)]:
            return found
        return [] if self._is_gone and not self.may_be_imported(user) else None

    @cached_property
    def _is_gone(self) -> bool:
        return not self._may_be_a_stand_in() and not self._may_be_pasted() and self._is_only_used()

    def _may_be_a_stand_in(self) -> bool:
        """For a function of the platform, which takes over. Those stand under a condition, or in files of their own."""
        old, line = self.function.old_file, self.function.symbol.line
        if self.name in self.rules.provided or re.search(self.rules.open_scope, old.text) or _is_conditional(old, line):
            return True
        body = "\n".join(old.lines[line : self.function.symbol.end])
        if re.search(rf"(\\|::){re.escape(self.name)}\(", body):
            return True  # it wrapped a namesake
        if _is_private(old, line):
            return False
        file_stays = self.function.new_file and self.function.new_file.outline.symbols
        return not (self._has_the_projects_prefix() or (file_stays and not _STAND_INS.search(old.path)))

    def _has_the_projects_prefix(self) -> bool:
        prefix, separator, _ = self.name.partition("_")
        files = filter(None, (self.index.file(hit.path) for hit in self.hits[:5]))
        names = (symbol.name for file in files for symbol in file.outline.symbols)
        return bool(prefix and separator) and any(name.startswith(f"{prefix}_") for name in names)

    def _may_be_pasted(self) -> bool:
        """A macro can join a name from pieces, which no search finds."""
        texts = (file.new.text for file in self.diff.files if file.new and "##" in file.new.text)
        joins = (join for text in texts for join in re.findall(r"\b\w++(?: ?## ?\w+)+", text))
        pieces = (re.findall(r"\w+", join) for join in joins)
        return any(self.name.startswith(parts[0]) or self.name.endswith(parts[-1]) for parts in pieces)

    def _is_only_used(self) -> bool:
        """This search takes in vendored code and files without a grammar."""
        paths = {hit.path for hit in self.index.snapshot.search([self.name]) if not hit.path.endswith(_PROSE)}
        old = self.function.old_file
        return len(paths) <= MOST_DECLARERS and all(
            file and same_family(file, old) and not self.unexplained_in(file) for file in map(self.index.file, paths)
        )


def _is_private(file: SourceFile, line: int) -> bool:
    """The keyword may stand on the line above, with the return type."""
    above = file.lines[line - 2] if line > 1 and not re.search(r"[;{}()=]", file.lines[line - 2]) else ""
    starts = (text.lstrip() for text in (above, file.lines[line - 1]))
    marked = any(text.startswith(("static ", "private ", "fileprivate ")) for text in starts)
    return marked and not file.path.endswith(_HEADERS)


def _is_conditional(file: SourceFile, line: int) -> bool:
    """Under a preprocessor condition other than a header's guard."""
    above = [text.replace(" ", "") for text in file.lines[:line] if text.lstrip().startswith("#")]
    depth = sum(text.startswith("#if") - text.startswith("#endif") for text in above)
    return depth > file.path.endswith(_HEADERS)
