"""What a mapper says, as `RULES` in its calls.py, about how its languages find and call functions."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from clawsweep.repo.snapshots import Snapshot
from clawsweep.source.languages import Language

WILDCARD = "*"
DEFAULT_EXPORT = "default"
CONSTRUCTOR = "<constructor>"  # its name for a supplier
NOTHING = r"(?!)"


class Binding(NamedTuple):
    """One imported name. `from a.b import c as d` has the local name `d`, the module `a.b` and the path `c`."""

    local: str  # WILDCARD brings in every member
    path: tuple[str, ...]
    module: str = ""  # without one, the path starts at the root namespace
    relative: bool = False  # the path starts with a name that the file itself can see
    is_type: bool = False  # it can only be a type or a namespace, which spares a search


class Module(NamedTuple):
    place: str  # its path without a suffix, or its folder
    files: tuple[str, ...]


class Modules:
    """Finds the files of a module, in a language where the names of other files must be imported."""

    def __init__(self, snapshot: Snapshot, paths: Collection[str]) -> None:
        self.snapshot = snapshot
        self.paths = paths  # may include files that the change deleted

    def locate(self, user: str, specifier: str) -> Module | None:
        """Returns the module that the file `user` imports by this text, or None if it is a library's."""
        raise NotImplementedError

    def own(self, path: str) -> Module:
        """Returns the module that a file belongs to."""
        return Module(path, (path,))

    def child(self, module: Module, name: str) -> Module | None:
        """Returns a submodule."""
        return None

    def unimported(self, user: str, name: str, around: list[str]) -> Module | None:
        """Returns a module that needs no import. `around` holds the first lines of the blocks around the name."""
        return None


class Supplier(NamedTuple):
    """A feature that can give a type or a module a member which its source does not declare."""

    text: str  # matches code that uses the feature
    names: str = r".*"  # matches the names that it can supply
    after_a_rename: bool = True  # False if it could take over from a function only by design, as when that is deleted


@dataclass(frozen=True)
class CallRules:
    queries: tuple[Path, ...]
    scopes: frozenset[str]  # the types of the nodes that limit a variable

    # Finding a name in another file. A language without `modules` has namespaces.
    bindings: Callable[[str], Iterable[Binding]] = lambda _: ()  # of one import statement
    exports: Callable[[str], Iterable[Binding]] = lambda _: ()  # of a whole file: names given to its own symbols
    modules: type[Modules] | None = None
    export_prefixes: tuple[str, ...] = ()  # symbols with these in front belong to the module itself
    marks_module: str = ""  # if set, a file that this does not match shares its names with other such files
    keeps_in: Callable[[str, str], bool] = lambda text, name: False  # a module does not export a name that it declares
    package: str = NOTHING  # captures the namespace of a whole file
    shared_import: str = ""  # the word that starts an import which holds for every file
    nested_namespaces: bool = False  # code sees the names of the namespaces around its own
    types_are_namespaces: bool = False  # another file can declare a type inside this one
    type_keywords: tuple[str, ...] = ()  # one of them stands before the name in each declaration of a type
    has_globals: bool = True  # functions and values can stand outside any type
    file_private: str = NOTHING  # matches the header of a declaration that no other file can name
    declares_by_keyword: bool = False  # so a line that starts with a bare name declares no function
    has_prototypes: bool = False  # a function is declared in one place and defined in another
    macro_body: str = ""  # the type of the node that holds the unparsed text of a macro
    # From a path, its text, a line, the name declared there and the user's path: most builds get the name elsewhere.
    stands_in: Callable[[str, str, int, str, str], bool] = lambda *_: False
    provided: frozenset[str] = frozenset()  # names that work without any declaration

    # Finding a member.
    selves: frozenset[str] = frozenset({"this"})
    supers: frozenset[str] = frozenset({"super"})
    member_accessors: frozenset[str] = frozenset()  # these follow a type or a value, and never a namespace
    namespace_separator: str | None = None  # it follows only a namespace, which may share its name with a type
    implicit_self: bool = False  # a bare name can mean a method
    constructor: str = ""  # where it does not bear the name of its type
    constructor_calls: frozenset[str] = frozenset()  # the words by which one constructor calls another
    makers: frozenset[str] = frozenset()  # undeclared methods of a type that return an instance of it
    wrappers: frozenset[str] = frozenset()  # generic types that have the members of their argument
    containers: frozenset[str] = frozenset()  # generic types that hold their first argument, whoever declares them
    unwrappers: frozenset[str] = frozenset()  # methods and operators that return what a container holds
    enter_methods: tuple[str, ...] = ()  # they return what a block that enters an object binds
    call_method: str = ""  # it runs when an object is called
    library_methods: frozenset[str] = frozenset()  # on an unknown receiver, these are most likely the library's
    bases_in_body: bool = False  # a type can name a base anywhere in its body
    scattered_members: bool = False  # other files can add members to a type
    extends_libraries: bool = False  # also to a library's type
    imports_extensions: bool = False  # such a member is in scope just as a plain function is
    opaque_libraries: bool = False  # what a library's function returns is hardly ever of the project's types
    structural: bool = False  # a type can fit an interface without naming it
    dynamic: bool = False  # a call is bound when it runs, so a subclass or an assignment can supply the method
    only_adds_hints: Callable[[str, str], bool] = lambda old, new: False  # to a header, which no caller notices

    # Judging a call.
    overloads: bool = False  # an inherited function of the same name stays callable
    marks_overrides: bool = False  # a method that replaces a base's says so
    counts_arguments: bool = True
    allows_extra_arguments: bool = False
    copies_implicitly: bool = False  # every type has a constructor that takes one of its kind
    ignores_case: bool = False
    keywords_make_a_hash: bool = False
    type_suppliers: tuple[Supplier, ...] = ()
    module_suppliers: tuple[Supplier, ...] = ()
    compiled_suffixes: tuple[str, ...] = ()  # of files that can stand in for a module's source


def words(text: str) -> frozenset[str]:
    """Returns the words of a text as a set."""
    return frozenset(text.split())


@cache
def rules_for(language: Language | None) -> CallRules | None:
    """Returns the rules of a language, or None if its mapper has only a symbol query."""
    if language is None or not language.queries:
        return None
    if not find_spec(module := f"clawsweep.mappers.{language.queries[0].parent.name}.calls"):
        return None
    rules: dict[str, CallRules] = import_module(module).RULES
    return rules.get(language.name) or rules.get(language.grammar)
