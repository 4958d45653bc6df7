"""Whether a name, as one file writes it, certainly means what another file declares at its top level."""

import re
from functools import lru_cache

from clawsweep.source.call_rules import Binding, Lookup, Modules, rules_for
from clawsweep.source.calls import calls_in
from clawsweep.source.index import Index, SourceFile
from clawsweep.source.outline import Symbol

_PATH = re.compile(r"\\?[\w$]+((\.|::|\\)[\w$]+)*")
_PACKAGE = re.compile(r"^(?:<\?php )?(?:package|namespace) +([\w.\\]+) *;?$", re.MULTILINE)


def split_path(written: str) -> tuple[str, ...]:
    """The parts of `a.b.c`; none for any other expression."""
    return tuple(re.findall(r"[\w$]+", written)) if _PATH.fullmatch(written) else ()


@lru_cache(maxsize=256)
def bindings(file: SourceFile) -> list[tuple[Binding, range]]:
    """What the file imports, with the lines of each statement."""
    rules = rules_for(file.language)
    if not (rules and rules.modules):
        return []
    read = rules.modules.bindings
    return [(one, range(entry.start, entry.end + 1)) for entry in file.outline.imports for one in read(entry.text)]


def imports_from(index: Index, user: SourceFile, written: tuple[str, ...], home: str, hops: int = 3) -> bool:
    """In a language with modules: whether the path leads to `home`, through imports and re-exports."""
    name = written[-1]
    for _ in range(hops):
        rules = rules_for(user.language)
        if not (rules and rules.modules) or (module := _module_of(user, written, rules.modules)) is None:
            return False
        path = rules.modules.locate(Lookup(index.snapshot, user, home), module)
        if path == home:
            return True
        following = index.file(path) if path and path != user.path else None
        if following is None or any(symbol.qualified == name for symbol in following.outline.symbols):
            return False
        user, written = following, (name,)
    return False


def _module_of(user: SourceFile, written: tuple[str, ...], modules: Modules) -> tuple[str, ...] | None:
    paths = {binding.path for binding, _ in bindings(user) if binding.local == written[0]}
    if not paths:
        return written[:-1] if len(written) == 1 or modules.absolute_paths else None
    full = (*paths.pop(), *written[1:])
    return full[:-1] if not paths and len(full) > 1 and full[-1] == written[-1] else None


def sees(user: SourceFile, written: tuple[str, ...], home: SourceFile, symbol: Symbol) -> bool:
    """In a language with packages or namespaces: whether the path is a way for the user to name the symbol."""
    package = _PACKAGE.search(home.text)
    full = (*split_path(package[1] if package else ""), *split_path(symbol.qualified))
    for entry in user.outline.imports:
        if imported := re.search(
            rf"((?<![\w.:\\])[\w.:\\]+[.:\\]{re.escape(written[0])}|\bas {re.escape(written[0])});?$", entry.text
        ):
            return (*split_path(imported[1]), *written[1:]) == full
    if full[-len(written) :] != written:
        return False
    outer = full[: -len(written)]
    prefix = r"(\.|::|\\|\s+(module|class|namespace)\s+|\s*\{\s*namespace\s+)".join(map(re.escape, outer))
    opened = rf"\b(package|using|namespace|module)\s+{prefix}\b|\bimport\s+(static\s+)?{prefix}(\.\*|$)"
    listed = rf"\balias {prefix}\.\{{[^{{}}]*\b{re.escape(written[0])}\b"
    nested = (
        user is home and re.search(rf"\b(class|interface|object|enum|struct) {outer[-1]}\b", user.text)
        if outer
        else True
    )
    return bool(nested or re.search(f"{opened}|{listed}", user.text, re.MULTILINE))


def may_be_rebound(user: SourceFile, name: str, line: int) -> bool:
    """Whether a parameter, a variable or a local function could have taken the name at that line."""
    calls = calls_in(user)
    around = [symbol for symbol in user.enclosing(line) if symbol.kind == "function"]
    declared = {symbol.line for symbol in user.outline.symbols if symbol.name == name and not symbol.local}
    for mention in calls.other_mentions(name) - declared if calls else ():
        functions = [symbol for symbol in user.enclosing(mention) if symbol.kind == "function"]
        if not is_import(user, mention) and (not functions or functions[:1] == around[:1]):
            return True
    return False


def is_import(file: SourceFile, line: int) -> bool:
    return line in file.import_lines
