"""Which mentions of a name are uses of one symbol, the likeliest first."""

import posixpath
import re
from bisect import bisect
from collections import defaultdict
from functools import lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple

from clawsweep.changes.changed_symbols import COMMENT, Edit, Touched, is_common, is_distinctive, without_prose
from clawsweep.context.resolve import can_see, module_names, same_package
from clawsweep.repo.grep import Hit
from clawsweep.repo.policy import is_test
from clawsweep.source.declaring import declaration_odds
from clawsweep.source.index import Index

_NEAR_FILES = 200  # considered for one symbol, however many use its name
_MOST_FILES = 60  # read for one name
_FEW_FILES = 6  # with so few, each is worth a look even without a sign that it means this symbol
_IMPORT = re.compile(
    r"""\s*(?:import|from|(?:pub )?use|using|require|#include)\b|.*(?: from ['"]|require\()|\s*\w+,\s*$"""
)
_DOCUMENTATION = re.compile(r"``.*?``|:\w+:`.*?`|(?:\b[a-z]+,? ){6}.*")
_IMPORTS_BY_NAME = (".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".rs")
_CALLS_WITHOUT_BRACKETS = (".rb", ".rake", ".erb", ".ex", ".exs", ".fs")


class _Uses(NamedTuple):
    paths: list[str]  # sorted, so that the files of a folder are together
    hits: dict[str, list[Hit]]
    declaring: dict[str, list[Hit]]


def find_uses(index: Index, touched: Touched, home: str) -> list[Hit]:
    """`home` is where the symbol's file is now. Files take turns, so that none crowds out the others."""
    name = touched.name
    paths, written, declared = _written_uses(index, name, touched.symbol.kind == "value" and not touched.owner)
    first = max(min(bisect(paths, home), len(paths) - _NEAR_FILES // 2) - _NEAR_FILES // 2, 0)
    near = paths[first : first + _NEAR_FILES]
    by_path = {path: written[path] for path in near if can_see(path, home) and _is_visible(touched, path, home)}
    may_break = touched.edit in (Edit.REMOVED, Edit.SIGNATURE)
    rivals = sum(len(declared[path]) for path in by_path) > 1
    benefit_of_doubt = is_distinctive(name) or (may_break and len(by_path) <= _FEW_FILES and not is_common(name))
    nearest = sorted(
        by_path,
        key=lambda path: (is_test(path), -_shared(posixpath.dirname(path), posixpath.dirname(home)), path != home),
    )
    odds = {}
    for path in nearest[:_MOST_FILES]:
        hits, own = by_path[path], declared[path]
        if own and path != home and not touched.owner:
            # The file calls its own symbol of this name, which may be a twin that has to keep in step.
            by_path[path], odds[path] = own, int(is_distinctive(name))
        else:
            reach = _reach(index, hits, touched, home)
            odds[path] = (0 if rivals and reach == 2 else reach) or int(benefit_of_doubt)
            if rivals and touched.owner and not may_break and not is_distinctive(name):
                hits = [hit for hit in hits if _names_receiver(hit, touched, home)]
            by_path[path] = sorted(hits, key=is_import)
    ranked = sorted(
        filter(odds.get, odds),
        key=lambda path: (odds[path] == 1 and not is_distinctive(name), is_test(path), -odds[path]),
    )
    return [hit for hit in chain.from_iterable(zip_longest(*(by_path[path] for path in ranked))) if hit]


@lru_cache(maxsize=1024)
def _written_uses(index: Index, name: str, is_global: bool) -> _Uses:
    hits: dict[str, list[Hit]] = defaultdict(list)
    for hit in index.mentions([name])[name]:
        if _is_written_as_use(hit, name, is_global):
            hits[hit.path].append(hit)
    declaring = {path: [hit for hit in own if declaration_odds(name, hit.text) == 2] for path, own in hits.items()}
    return _Uses(sorted(hits), hits, declaring)


@lru_cache(maxsize=4096)
def _shared(folder: str, other: str) -> int:
    return len(posixpath.commonpath([folder, other]))


@lru_cache(maxsize=1024)
def find_prose(index: Index, name: str) -> list[Hit]:
    """Comments and docstrings that point at a name in backticks, and may have gone stale."""
    return [
        hit for hit in index.mentions([name])[name] if re.search(rf"`~?[\w.:]*\b{re.escape(name)}(\(\))?`", hit.text)
    ]


def is_import(hit: Hit) -> bool:
    return bool(_IMPORT.match(hit.text)) and not hit.text.rstrip().endswith(",")


def _reach(index: Index, hits: list[Hit], touched: Touched, home: str) -> int:
    """How surely a file means this symbol: 4 by a qualified name, 3 or 2 by what it can see, else 0."""
    path, owner = hits[0].path, touched.owner
    outer = module_names(home) | ({owner} if owner else set())
    qualified = [f"{name}{dot}{touched.symbol.name}".lower() for name in outer for dot in (".", "::", "->")]
    if path == home or any(form in hit.text.lower() for hit in hits for form in qualified):
        return 4
    if same_package(path, home):
        return 3
    if is_common(touched.name):
        return 3 * any(f"{word}::{touched.name}" in hit.text for hit in hits for word in ("crate", "super"))
    file = index.file(path)
    if file is None or (home.endswith(".go") and not owner):
        return 0
    if owner and touched.name != owner:
        return 3 * (owner in file.text)
    names_module = any(name in file.text for name in outer)
    if path.endswith(_IMPORTS_BY_NAME):
        return (2 + names_module) * any(_IMPORT.match(hit.text) is not None for hit in hits)
    return 3 * names_module


def _names_receiver(hit: Hit, touched: Touched, home: str) -> bool:
    """For a method such as `next` or `build`, which many types have."""
    receiver = re.search(r"(\w+)(?:\.|::|->)$", hit.text.partition(touched.name)[0])
    if receiver is None or receiver[1] in ("self", "this", "Self"):
        return hit.path == home or touched.name == touched.owner
    return receiver[1].lower().strip("_") in touched.owner.lower()


def _is_written_as_use(hit: Hit, name: str, is_global: bool) -> bool:
    before, found, after = _DOCUMENTATION.sub("", without_prose(hit.text)).partition(name.rstrip("?!"))
    if COMMENT.match(hit.text) or not found:
        return False
    if is_distinctive(name) or name[0].isupper() or hit.path.endswith(_CALLS_WITHOUT_BRACKETS):
        return True
    # A plain word is also the name of variables, so it must be written as a call, a member or an import.
    return (
        is_global
        or before.endswith((".", "->", "::", "@"))
        or after.startswith(("(", "<"))
        or bool(_IMPORT.match(hit.text))
    )


def _is_visible(touched: Touched, path: str, home: str) -> bool:
    if path == home or touched.symbol.local:
        return path == home
    if home.endswith(".go"):
        return not touched.name[0].islower() or same_package(path, home)
    line = touched.file.lines[touched.symbol.line - 1].lstrip()
    return not (line.startswith(("private ", "defp ")) or (home.endswith(".c") and line.startswith("static ")))
