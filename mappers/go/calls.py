import posixpath
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from clawsweep.source.call_rules import Binding, CallRules, Lookup, Modules


def _bindings(statement: str) -> Iterator[Binding]:
    *alias, quoted = statement.split()
    path = quoted.strip('"`')
    yield Binding(alias[0] if alias else posixpath.basename(re.sub(r"/v\d+$", "", path)), (path,))


def _locate(lookup: Lookup, module: tuple[str, ...]) -> str | None:
    """A package is a folder, and the home stands for all files in its own."""
    folder = PurePosixPath(lookup.home).parent
    if not module:
        return lookup.home if PurePosixPath(lookup.user.path).parent == folder else None
    for root in (folder, *folder.parents):
        if declared := re.search(r"^module\s+(\S+)", lookup.snapshot.text(str(root / "go.mod")) or "", re.MULTILINE):
            return lookup.home if module == (str(declared[1] / folder.relative_to(root)),) else None
    return None


RULES = {
    "go": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        Modules(_bindings, _locate),
        folder_is_module=True,
        open_scope=r'(?m)^(import|[ \t])[ \t]*\. "|^//go:generate',
        provided=frozenset({"min", "max", "clear", "copy", "close", "delete", "new", "len", "print", "println", "any"}),
    )
}
