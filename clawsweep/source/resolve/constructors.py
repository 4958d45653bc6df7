"""Constructors, which code reaches by the name of their type or of a subtype that inherits them."""

import re

from clawsweep.repo.policy import is_test
from clawsweep.source.index import Index
from clawsweep.source.resolve.meanings import Declared, owner_name

_GENERATIONS = 2  # each costs a search
_MOST_SUBTYPES = 12  # read in one generation
_CLASS = re.compile(r"\bclass (\w+)\b(.*)")


def is_constructor(declared: Declared) -> bool:
    """Says whether a symbol is a function that makes the instances of its type."""
    file, symbol = declared
    if symbol.kind != "function" or file.rules is None:
        return False
    return symbol.name == (file.rules.constructor or owner_name(symbol))


def heirs_of_constructor(index: Index, declared: Declared) -> list[str]:
    """Returns the names of the classes that seem to extend a constructor's type and to have none of their own."""
    constructor, heirs = declared.symbol.name, list[str]()
    bases = [owner_name(declared.symbol)]
    for _ in range(_GENERATIONS):
        subtypes = [
            (hit.path, found[1])
            for base, hits in index.mentions(bases).items()
            for hit in hits
            if (found := _CLASS.search(hit.text)) and re.search(rf"\b{re.escape(base)}\b", found[2])
        ]
        nearest = sorted(subtypes, key=lambda one: is_test(one[0]))[:_MOST_SUBTYPES]
        bases = [name for path, name in nearest if not _declares(index, path, name, constructor)]
        heirs += bases
    return list(dict.fromkeys(heirs))


def _declares(index: Index, path: str, owner: str, name: str) -> bool:
    file = index.file(path)
    symbols = file.outline.symbols if file and name in file.text else ()
    return any(one.name == name and owner_name(one) == owner for one in symbols)
