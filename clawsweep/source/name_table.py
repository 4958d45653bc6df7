"""A table of the files that declare each name, which spares an audit of a large repository its searches."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from clawsweep.secrets import issued_secrets
from clawsweep.source.languages import Language
from clawsweep.source.outline import extract_outline

LARGE = 5000  # files; among fewer, a search takes less time than keeping a table of names
_NAME = re.compile(r"[$@#~]?\w+[?!=]?")


class NameTable(NamedTuple):
    """Each name has one string of places in `paths`, since JSON loads that much faster than a list."""

    paths: list[str]
    names: dict[str, str]
    types: dict[str, str]

    @classmethod
    def of(cls, files: Iterable[tuple[str, list[list[str]]]]) -> "NameTable":
        """Returns the table for paths, each with what `declared_in` gave for it."""
        paths: list[str] = []
        columns: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
        for place, (path, declared) in enumerate(files):
            paths.append(path)
            for column, names in zip(columns, declared, strict=True):
                for name in names:
                    column[name].append(str(place))
        return cls(paths, *({name: " ".join(places) for name, places in column.items()} for column in columns))

    def declarers(self, name: str) -> list[str]:
        """Returns the files that declare a name."""
        return [self.paths[int(place)] for place in self.names.get(name, "").split()]

    def declared_types(self, suffixes: tuple[str, ...]) -> dict[str, list[str]]:
        """Returns the files with these suffixes that declare each type."""
        found = {
            name: [path for at in places.split() if (path := self.paths[int(at)]).endswith(suffixes)]
            for name, places in self.types.items()
        }
        return {name: paths for name, paths in found.items() if paths}


def declared_in(language: Language, text: str) -> list[list[str]]:
    """Returns the names that a file declares for others to use, and those of its types."""
    symbols = [one for one in extract_outline(language, text).symbols if not one.local and is_name(one.name)]
    return [sorted({one.name for one in symbols}), sorted({one.name for one in symbols if one.kind == "type"})]


def is_name(text: str) -> bool:
    """Tells a name from a string that names a test or a key, which may hold a credential and must not be stored."""
    may_be_token = len(text) >= 20 and re.search(r"\d", text)
    return bool(_NAME.fullmatch(text)) and not (may_be_token and any(issued_secrets(text)))
