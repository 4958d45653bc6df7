"""The things that a name or an expression can stand for."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, ParamSpec, TypeVar

from clawsweep.source.call_rules import Module
from clawsweep.source.grammars import Captures, Node
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.outline import Symbol

P = ParamSpec("P")
T = TypeVar("T")
_MOST_NESTING = 60


class Declared(NamedTuple):
    file: SourceFile
    symbol: Symbol


class Place(NamedTuple):
    """Where a name is written. Line 0 is the top level of the file."""

    file: SourceFile
    line: int = 0
    node: Node | None = None


class Unresolved(Enum):
    LIBRARY = "belongs to a library or to the language"
    LOCAL = "is a variable"
    UNSEEN = "may come from a base type or a wildcard import that the repository does not show"
    UNKNOWN = "cannot be told"


@dataclass(frozen=True)
class Found:
    """One declaration, with its overloads and prototypes. A type also stands for its instances."""

    declared: tuple[Declared, ...]


@dataclass(frozen=True)
class ModuleOf:
    module: Module
    importer: SourceFile  # its language's rules apply


@dataclass(frozen=True)
class Namespace:
    """The start of a full name, which may be read in several ways."""

    paths: tuple[tuple[str, ...], ...]
    user: SourceFile
    otherwise: Unresolved  # what it means if no declaration follows


@dataclass(frozen=True, eq=False)
class Variable:
    file: SourceFile
    bindings: list[Captures]


@dataclass(frozen=True)
class Container:
    """A library's collection or wrapper of one type."""

    element: "Meaning"


Meaning = Found | ModuleOf | Namespace | Variable | Container | Unresolved


def owner_name(symbol: Symbol) -> str:
    """Returns the name of the type or block that a symbol belongs to, or an empty string."""
    outer = [word for word in WORD.findall(symbol.qualified.removesuffix(symbol.name)) if word != "prototype"]
    return outer[-1] if outer else ""


class Memory:
    """Keeps the answers of functions that call each other. The caller holds the index's lock."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._depth = 0

    def keep(self, function: Callable[P, T], in_a_circle: T) -> Callable[P, T]:
        """Returns the function with a cache. A question that depends on itself, or on too many, gets `in_a_circle`."""

        def kept(*args: P.args, **named: P.kwargs) -> T:
            key = (function, args, *named.items())
            if key not in self._answers and self._depth < _MOST_NESTING:
                self._answers[key] = in_a_circle
                self._depth += 1
                try:
                    self._answers[key] = function(*args, **named)
                finally:
                    self._depth -= 1
            answer: T = self._answers.get(key, in_a_circle)
            return answer

        return kept
