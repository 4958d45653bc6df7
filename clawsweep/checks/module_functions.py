"""A function at the top level of a module, in a language where other files must import it."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from clawsweep.changes.changed_symbols import COMMENT
from clawsweep.checks.lineage import Declared
from clawsweep.checks.names import bindings, imports_from, is_import, may_be_rebound
from clawsweep.checks.targets import Target
from clawsweep.source.call_rules import Lookup
from clawsweep.source.calls import Use, calls_in
from clawsweep.source.index import SourceFile


class ModuleFunction(Target):
    def concerns(self, user: SourceFile) -> bool:
        *_, folder, name = ["", *self.function.home.split("/")]
        by_path = any(word and word in user.text for word in (folder, name.partition(".")[0]))
        return (by_path or not self.rules.folder_is_module or user.path in self._module) and self._now is not None

    def reached(self, user: SourceFile, use: Use) -> list[Declared] | None:
        written = self.written(use)
        # Where a re-export is broken, that is the one place to mend.
        if not written or not imports_from(self.index, user, written, self.function.home, hops=3 if self._now else 1):
            return None
        if use.qualifier:
            return None if _is_variable(user, written[0], use.line) else self._now
        if may_be_rebound(user, self.name, use.line):
            return None
        if user.path not in self._module:
            return None if any(one.qualified == self.name for one in user.outline.symbols) else self._now
        is_script = self.rules.marks_module and not re.search(self.rules.marks_module, user.text)
        if self.name in self.rules.provided or (is_script and not self._now and self.namesakes != []):
            return None
        return self._now

    def broken_imports(self, user: SourceFile) -> Iterator[int]:
        if self.rules.modules and self._now == []:
            lookup = Lookup(self.index.snapshot, user, self.function.home)
            for binding, lines in bindings(user):
                module, name = binding.path[:-1], binding.path[-1]
                if name == self.name and module and self.rules.modules.locate(lookup, module) == lookup.home:
                    yield next((line for line in lines if name in user.lines[line - 1]), lines[0])

    @cached_property
    def _module(self) -> list[str]:
        """The home, and the files that share its names and mention this one."""
        home = self.function.home
        paths = dict.fromkeys([home, *(hit.path for hit in self.hits if self.rules.folder_is_module)])
        return [path for path in paths if posixpath.dirname(path) == posixpath.dirname(home)]

    @cached_property
    def _now(self) -> list[Declared] | None:
        """What the module has under the name after the change; None if there is no telling."""
        home = self.index.file(self.function.home)
        if home is None and self.function.home in self.index.snapshot.paths:
            return None
        if home and any(binding.local == self.name for binding, _ in bindings(home)):
            return None
        forms = (self.name, f"exports.{self.name}", f"module.exports.{self.name}")
        if found := [(file, symbol) for file, symbol in self.declared_in(self._module) if symbol.qualified in forms]:
            return found
        for file in filter(None, map(self.index.file, self._module)):
            calls = calls_in(file)
            imported = any(re.search(rf"\b{re.escape(self.name)}\b", entry.text) for entry in file.outline.imports)
            if not calls or calls.is_open or self.unexplained_in(file) or (imported and file is home):
                return None
        return None if self._became_a_file() else []

    def _became_a_file(self) -> bool:
        """In Python, a submodule of that name or a compiled module can take over."""
        home = self.function.home
        is_package = home.endswith("__init__.py")
        stem = home.removesuffix("__init__.py") + self.name if is_package else home.removesuffix(".py")
        endings = (".py", "/__init__.py", ".pyx") if is_package else (".pyx",)
        return any(stem + ending in self.index.snapshot.paths for ending in endings)


def _is_variable(user: SourceFile, name: str, line: int) -> bool:
    """Whether the function around the line gives the name of a module to something else."""
    binds = re.compile(rf"(?<![\w.\"'/]){re.escape(name)}\b(?!\.|::)")
    functions = [symbol for symbol in user.enclosing(line) if symbol.kind == "function"][:1]
    lines = (
        at
        for function in functions
        for at in range(function.line, max(line, function.line + 1))
        if not is_import(user, at)
    )
    code = (re.sub(r'"[^"]*"', "", user.lines[at - 1]) for at in lines)
    return any(binds.search(text) and not COMMENT.match(text) for text in code)
