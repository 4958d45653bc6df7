"""Context for shell, SQL, Terraform and Protocol Buffers, whose names other code uses in strings or other spellings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clawsweep.changes.units import Unit
from clawsweep.repo.grep import Hit
from clawsweep.repo.paths import folder_of
from clawsweep.repo.policy import is_test
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.languages import language_of
from clawsweep.source.outline import Symbol

FAMILIES = ("shell", "sql", "terraform", "proto")
_NAME = r"""(?:[\w"`\[\]]+\.)*["`\[]?(\w+)["`\]]?"""
_ALTERED = re.compile(rf"\bALTER\s+TABLE\s+(?:IF\s+EXISTS\s+|ONLY\s+)*{_NAME}([^;]{{0,5000}})", re.IGNORECASE)
_OLD_COLUMN = re.compile(
    r"\b(?:RENAME|DROP|CHANGE)\s+(?!(?:TO|AS|CONSTRAINT|INDEX|KEY|PRIMARY|FOREIGN|NOT|DEFAULT)\b)"
    rf"(?:COLUMN\s+)?(?:IF\s+EXISTS\s+)?{_NAME}",
    re.IGNORECASE,
)
_DROPPED = re.compile(
    rf"\b(?:DROP\s+(?:TABLE|VIEW|FUNCTION|PROCEDURE|TYPE)|RENAME\s+TABLE)\s+(?:IF\s+EXISTS\s+)?{_NAME}", re.IGNORECASE
)
_TERRAFORM_PREFIXES = {"variable": "var", "locals": "local"}
_MOST_NAMES, _MOST_FILES, _MOST_USES, _MOST_CALLERS = 20, 60, 20, 4


class NamedUse(NamedTuple):
    """A line that names something which a unit changes."""

    hit: Hit
    name: str
    is_gone: bool  # the unit removes or renames it


class _Name(NamedTuple):
    text: str
    owner: str  # its table, message or type of resource
    is_gone: bool


def uses_by_name(unit: Unit, index: Index) -> Iterator[NamedUse]:
    """Yields the likeliest uses of the functions, tables, columns, resources and fields that a unit changes."""
    file = unit.file.new or unit.file.old
    if not (file and file.language and file.language.family in FAMILIES) or unit.file.audited:
        return
    family = file.language.family
    names = list(dict.fromkeys([*_changed_names(unit), *(_altered_names(unit) if family == "sql" else ())]))[
        :_MOST_NAMES
    ]
    spellings = {name: _spellings(name.text, family) for name in names}
    found = index.mentions([each for forms in spellings.values() for each in forms])
    for name in names:
        hits = [
            hit
            for each in spellings[name]
            for hit in found[each]
            if hit.path != file.path or hit.line not in unit.shown
        ]
        fitting = _likeliest(name, list(dict.fromkeys(hits)), file, family, index)
        yield from (
            NamedUse(hit, name.text, name.is_gone) for hit in fitting[: _MOST_USES if name.is_gone else _MOST_CALLERS]
        )


def _changed_names(unit: Unit) -> Iterator[_Name]:
    old, new = unit.file.old, unit.file.new
    for file, lines in ((old, unit.removed), (new, unit.added)):
        for symbol in filter(None, map(file.symbol_at, lines)) if file and old else ():
            if old and symbol.kind != "block" and symbol.qualified in old.symbols_named:
                yield _Name(symbol.name, _owner(symbol), not (new and symbol.qualified in new.symbols_named))


def _owner(symbol: Symbol) -> str:
    return symbol.qualified.removesuffix(symbol.name).rstrip(".").rpartition(".")[2]


def _altered_names(unit: Unit) -> Iterator[_Name]:
    """Yields the tables and columns that the statements of a migration rename or drop."""
    text = "\n".join(unit.text_of(row).partition("--")[0] for row in unit.rows if row.current)
    added = set(WORD.findall(" ".join(unit.text_of(row) for row in unit.rows if row.current and row.changed)))
    names = [_Name(name, "", True) for name in _DROPPED.findall(text)]
    for table, actions in _ALTERED.findall(text):
        names += [_Name(column, table, True) for column in _OLD_COLUMN.findall(actions)]
        names += [_Name(table, "", True)] if re.match(r"\s+RENAME\s+(TO|AS)\b", actions, re.IGNORECASE) else []
    declared = unit.file.new.symbols_named if unit.file.new else {}
    yield from (name for name in names if name.text in added and name.text not in declared)


def _spellings(name: str, family: str) -> list[str]:
    """Returns a name as code that is generated from it, or mapped to it, may write it."""
    if family not in ("sql", "proto"):
        return [name]
    capitals = "".join(part[:1].upper() + part[1:] for part in name.split("_"))
    camel = capitals[:1].lower() + capitals[1:]
    accessors = [f"{verb}{capitals}" for verb in ("get", "set", "Get", "has")] if family == "proto" else [name.upper()]
    return [each for each in dict.fromkeys([name, camel, capitals, *accessors]) if each]


def _likeliest(name: _Name, hits: list[Hit], home: SourceFile, family: str, index: Index) -> list[Hit]:
    """Returns the hits that may mean this name, those in code that is neither a test nor a migration first."""
    if family == "terraform":
        hits = [hit for hit in hits if hit.path.endswith(".tf") and _is_reference(name, hit, home.path)]
    elif family == "shell":
        word = re.compile(rf"(?<![\w./-]){re.escape(name.text)}(?![\w.-])")
        hits = [hit for hit in hits if word.search(hit.text) and language_of(hit.path, "#!/bin/sh") == home.language]
    hits.sort(key=lambda hit: (is_test(hit.path), "migrat" in hit.path.lower(), name.owner not in hit.text))
    if family not in ("sql", "proto") or not name.owner:
        return hits
    # A column or a field is often a plain word, so its file must also name the table or the message.
    stem = re.sub(r"(?:ies|e?s|y)$", "", name.owner.replace("_", "").lower()) or name.owner
    files = filter(None, map(index.file, list(dict.fromkeys(hit.path for hit in hits))[:_MOST_FILES]))
    related = {file.path for file in files if stem in file.text.replace("_", "").lower()}
    is_distinctive = "_" in name.text and len(hits) <= _MOST_USES
    return sorted(
        (hit for hit in hits if hit.path in related or is_distinctive), key=lambda hit: hit.path not in related
    )


def _is_reference(name: _Name, hit: Hit, home: str) -> bool:
    """Tells whether a line of Terraform refers to a name. Only variables and outputs are seen outside their folder."""
    text = re.escape(name.text)
    if name.owner == "output":
        return bool(re.search(rf"\bmodule\.[^\s.]+\.{text}(?![\w-])", hit.text))
    if folder_of(hit.path) != folder_of(home):
        return name.owner == "variable" and name.is_gone and bool(re.match(rf"\s*{text}\s*=", hit.text))
    return bool(
        re.search(rf"\b{re.escape(_TERRAFORM_PREFIXES.get(name.owner, name.owner))}\.{text}(?![\w-])", hit.text)
    )
