"""What a mapper says, as `RULES` in its calls.py, about how its languages find and call functions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from clawsweep.repo.snapshots import Snapshot
from clawsweep.source.index import SourceFile
from clawsweep.source.languages import Language


class Binding(NamedTuple):
    """`from a.b import c as d` binds `d` to the path a, b, c."""

    local: str
    path: tuple[str, ...]


class Lookup(NamedTuple):
    snapshot: Snapshot
    user: SourceFile
    home: str  # the file that declared the function; the change may have deleted it

    def first(self, candidates: Iterable[str]) -> str | None:
        paths = list(candidates)
        present = (path for path in paths if path in self.snapshot.paths)
        return next(present, self.home if self.home in paths else None)


class Modules(NamedTuple):
    """For languages in which another file's function must be imported."""

    bindings: Callable[[str], Iterable[Binding]]  # of one import statement
    locate: Callable[[Lookup, tuple[str, ...]], str | None]  # the file for a module path; () is the user's own
    absolute_paths: bool = False  # a path can be written out without an import


@dataclass(frozen=True)
class CallRules:
    queries: tuple[Path, ...]
    modules: Modules | None = None
    folder_is_module: bool = False
    constructor: str = ""  # where it does not bear the name of its type
    implicit_self: bool = False  # a bare name can mean a method
    overloads: bool = False  # an inherited function of the same name stays callable
    dynamic: bool = False  # any code can give an object a new method
    counts_arguments: bool = True
    allows_extra_arguments: bool = False
    copies_implicitly: bool = False  # every type has a constructor that takes one of its kind
    ignores_case: bool = False
    marks_module: str = ""  # if set, a file that this does not match shares its names with other such files
    keywords_make_a_hash: bool = False
    # Matches a file that may declare more than it shows, through wildcards, hooks or generated code.
    open_scope: str = r"(?!)"
    provided: frozenset[str] = frozenset()  # names that work without any declaration


@cache
def rules_for(language: Language | None) -> CallRules | None:
    if language is None or not find_spec(module := f"clawsweep.mappers.{language.queries[0].parent.name}.calls"):
        return None
    rules: dict[str, CallRules] = import_module(module).RULES
    return rules.get(language.name)
