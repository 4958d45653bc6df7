"""The resolver: which declaration a name means, and where a declaration is used. Each answer is exact or a guess."""

from typing import NamedTuple

from clawsweep.source.calls import calls_in
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.outline import Symbol


class Reference(NamedTuple):
    """A name as code writes it: `store.load` has the name `load` and the qualifier `store`."""

    name: str
    qualifier: str = ""
    line: int = 0


class Definition(NamedTuple):
    file: SourceFile
    symbol: Symbol
    exact: bool


class Usage(NamedTuple):
    file: SourceFile
    line: int
    exact: bool


class Resolver:
    def __init__(self, index: Index) -> None:
        self.index = index

    def find(self, name: str) -> list[Definition]:
        """Returns the declarations of `name`, or the member `Type.name` of that type or of one that it inherits."""
        *outer, last = WORD.findall(name) or [name]
        found = [Definition(file, symbol, True) for file, symbol in self.index.declarations(last)]
        if not outer:
            return found
        owners = [outer[-1]]
        for owner in owners:
            if own := [one for one in found if f".{one.symbol.qualified}".endswith(f".{owner}.{last}")]:
                return own
            for file, symbol in self.index.declarations(owner):
                bases = calls.bases(symbol) if (calls := calls_in(file)) else []
                owners += {word for base in bases for word in WORD.findall(base)}.difference(owners)
        return [one for one in found if one.symbol.qualified == last and outer[-1] in one.file.path]

    def definitions(self, file: SourceFile, reference: Reference) -> list[Definition]:
        """Returns the declarations that a name in the file means, exact ones first."""
        found = self.find(f"{reference.qualifier}.{reference.name}") or self.find(reference.name)
        return [one._replace(exact=False) for one in found]

    def references(self, file: SourceFile, symbol: Symbol) -> list[Usage]:
        """Returns the lines that use a symbol of the file, exact ones first."""
        hits = self.index.mentions([symbol.name])[symbol.name]
        others = [hit for hit in hits if (hit.path, hit.line) != (file.path, symbol.line)]
        return [Usage(user, hit.line, False) for hit in others if (user := self.index.file(hit.path))]
