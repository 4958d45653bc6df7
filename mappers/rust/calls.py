import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath

from clawsweep.repo.snapshots import Snapshot
from clawsweep.source.call_rules import Binding, CallRules, Lookup, Modules

_CRATE_NAME = re.compile(r'^name\s*=\s*"(.+)"', re.MULTILINE)
_LONGEST_PATH = 30
_FOLDER_MODULES = ("mod", "lib", "main")
_FROM_TRAITS = """as_mut as_ref borrow clone cmp default drop eq fmt from from_str hash into into_iter max min ne
partial_cmp to_owned to_string try_from try_into"""


def _bindings(statement: str) -> Iterator[Binding]:
    tree = re.sub(r"//.*", "", statement).partition("use ")[2]
    prefixes: list[tuple[str, ...]] = [()]
    for text, mark in re.findall(r"([^{},;]*)([{},;]|$)", tree):
        written, _, alias = text.partition(" as ")
        path = (*prefixes[-1], *re.findall(r"[\w*]+", written))
        if len(path) > _LONGEST_PATH:
            return
        if mark == "{":
            prefixes.append(path)
        elif written.strip() and path:
            path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
            yield Binding(alias.strip() or path[-1], path)
        if mark == "}" and len(prefixes) > 1:
            prefixes.pop()


def _locate(lookup: Lookup, module: tuple[str, ...]) -> str | None:
    if not module:
        return lookup.user.path
    user = PurePosixPath(lookup.user.path)
    folder = user.parent if user.stem in _FOLDER_MODULES else user.with_suffix("")
    if module[0] == "super" and re.search(r"\bmod \w+ \{", lookup.user.text):
        return None  # it depends on the inline module that says so
    for position, step in enumerate(module):
        if step == "crate":
            roots = (one for one in user.parents if lookup.first([str(one / "lib.rs"), str(one / "main.rs")]))
            folder = next(roots, user)
        elif position == 0 and (library := _libraries(lookup.snapshot).get(step)):
            folder = library
        elif step == "super":
            folder = folder.parent
        elif step != "self":
            folder = _passed_on(lookup, folder, step) or folder / step
    return _file_of(lookup, folder)


def _file_of(lookup: Lookup, module: PurePosixPath) -> str | None:
    return lookup.first([f"{module}.rs", *(str(module / f"{stem}.rs") for stem in _FOLDER_MODULES)])


def _passed_on(lookup: Lookup, module: PurePosixPath, name: str) -> PurePosixPath | None:
    """A crate that the module offers under this name."""
    text = lookup.snapshot.text(_file_of(lookup, module) or "") or ""
    offer = re.search(rf"^pub (?:extern crate|use) (\w+) as {re.escape(name)};", text, re.MULTILINE)
    return _libraries(lookup.snapshot).get(offer[1]) if offer else None


@lru_cache(maxsize=2)
def _libraries(snapshot: Snapshot) -> dict[str, PurePosixPath]:
    """The source folder of each crate in the repository."""
    manifests = (PurePosixPath(path) for path in snapshot.paths if path.endswith("Cargo.toml"))
    names = ((_CRATE_NAME.search(snapshot.text(str(path)) or ""), path.parent / "src") for path in manifests)
    return {name[1].replace("-", "_"): folder for name, folder in names if name}


RULES = {
    "rust": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        Modules(_bindings, _locate, absolute_paths=True),
        open_scope=r"(?m)^(?! +use super::\*) *(pub\S* )?use [^;]{0,2000}\*|^[\w:]+! ?[({]"
        r"|^impl\b.*\b(Deref|Iterator|\w*Read|\w*Write|Future|Stream) for ",
        provided=frozenset([*_FROM_TRAITS.split(), "size_of", "align_of", "Result", "Option", "Box", "String", "Vec"]),
    )
}
