import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from clawsweep.mapping.manifests import Data
from clawsweep.repo.snapshots import Snapshot
from clawsweep.source.call_rules import Binding, CallRules, Lookup, Modules

HERE = Path(__file__).parent
_STATEMENT = re.compile(r"""(.*?)(?:\bfrom\s*|=\s*require\(\s*)["']([^"']+)["']""", re.DOTALL)
_MEMBER = re.compile(r"(?:type\s+)?([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?")
_WHOLE = re.compile(r"(?:^|^import\s+(?=[\w$]+\s*$)|\*\s*as\s+)([\w$]+)\s*$")
_ENDINGS = ("", ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".json", ".vue")
_GLOBALS = """fetch atob btoa structuredClone queueMicrotask setImmediate setTimeout clearTimeout parseInt parseFloat
isNaN isFinite escape unescape requestAnimationFrame requestIdleCallback alert open close print test it describe expect
require toString valueOf hasOwnProperty Request Response Headers URL URLSearchParams Event EventTarget CustomEvent
AbortController Blob File FormData Map Set WeakMap WeakRef Promise Symbol TextEncoder TextDecoder WebSocket"""


def _bindings(statement: str) -> Iterator[Binding]:
    if match := _STATEMENT.match(re.sub(r"\s//.*|/\*.*?(?:\*/|(?m:$))", "", statement)):
        names, module = match.groups()
        if "{" in names:
            for member in map(_MEMBER.fullmatch, map(str.strip, re.split(r"[{}]", names)[1].split(","))):
                if member:
                    yield Binding(member[2] or member[1], (module, member[1]))
        elif (whole := _WHOLE.search(names)) and ("*" in names or "require" in match[0]):
            yield Binding(whole[1], (module,))


def _locate(lookup: Lookup, module: tuple[str, ...]) -> str | None:
    if len(module) != 1:
        return None if module else lookup.user.path
    folders = PurePosixPath(lookup.user.path).parents
    if module[0].startswith("."):
        targets = [posixpath.normpath(folders[0] / module[0])]
    elif module[0].startswith(("@/", "~/")):  # the usual aliases of a package's source folder
        package = next((one for one in folders if str(one / "package.json") in lookup.snapshot.paths), folders[-1])
        targets = [str(package / source / module[0][2:]) for source in ("src", ".")]
    else:
        targets = _workspace_entries(lookup, module[0])
    # TypeScript is imported under the name of its output.
    stems = [stem for target in targets for stem in (target, re.sub(r"\.[cm]?jsx?$", "", target), f"{target}/index")]
    return lookup.first(posixpath.normpath(stem + ending) for stem in stems for ending in _ENDINGS)


def _workspace_entries(lookup: Lookup, specifier: str) -> list[str]:
    """Where the function's own package starts, if another imports it by name. Built files stand for their source."""
    manifests = (str(folder / "package.json") for folder in PurePosixPath(lookup.home).parents[:-1])
    if not (manifest := next(filter(lookup.snapshot.paths.__contains__, manifests), None)):
        return []
    package = _manifest(lookup.snapshot, manifest)
    if package["name"].text != specifier:
        return []
    entries = filter(None, (package[key].text for key in ("source", "main", "module")))
    root = PurePosixPath(manifest).parent
    return [str(root / re.sub(r"^(\./)?(dist|build)/", "src/", entry)) for entry in entries]


@lru_cache(maxsize=16)
def _manifest(snapshot: Snapshot, path: str) -> Data:
    with suppress(ValueError, RecursionError):
        return Data(json.loads(snapshot.text(path) or ""))
    return Data(None)


_TYPED = CallRules(
    (HERE / "typescript-calls.scm", HERE / "calls.scm"),
    Modules(_bindings, _locate),
    constructor="constructor",
    dynamic=True,
    marks_module=r"\b(import|exports?|require)\b",
    open_scope=r"export\s+(type\s+)?\*\s+from|Object\.(assign|define|setProto)|exports\s*=\s*(?![\s{])|exports\[|\.\.\.require"
    r"|exports\s*=\s*\{[^}]{0,10000}\.\.\.|new Proxy\(|prototype\[|\binherits\(|declare global",
    provided=frozenset(_GLOBALS.split()),
)
# JavaScript takes any number of arguments.
_PLAIN = replace(_TYPED, queries=(HERE / "javascript-calls.scm", HERE / "calls.scm"), counts_arguments=False)
RULES = {"javascript": _PLAIN, "typescript": _TYPED, "tsx": _TYPED}
