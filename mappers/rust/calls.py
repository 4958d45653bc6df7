import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from clawsweep.repo.paths import folder_of, join, name_of, upwards
from clawsweep.source.call_rules import WILDCARD, Binding, CallRules, Module, Modules, Supplier, words

_LONGEST_PATH = 30
_FOLDER_MODULES = ("mod.rs", "lib.rs", "main.rs")
_FOLDERS_OF_CRATES = ("tests", "examples", "benches", "bin")


def _bindings(statement: str) -> Iterator[Binding]:
    if crate := re.search(r"extern crate (\w+) as (\w+)", statement):
        yield Binding(crate[2], (crate[1],), relative=True)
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
            yield Binding(alias.strip() or path[-1], path[:-1] if path[-1] == WILDCARD else path, relative=True)
        if mark == "}" and len(prefixes) > 1:
            prefixes.pop()


class _Modules(Modules):
    def own(self, path: str) -> Module:
        is_root = name_of(path) in _FOLDER_MODULES or name_of(folder_of(path)) in _FOLDERS_OF_CRATES
        return Module(folder_of(path) if is_root else path.removesuffix(".rs"), (path,))

    def child(self, module: Module, name: str) -> Module | None:
        return self._at(folder_of(module.place) if name == "super" else join(module.place, name))

    def unimported(self, user: str, name: str, around: list[str]) -> Module | None:
        if name == "self" or (name == "super" and any(re.search(r"\bmod \w+", line) for line in around)):
            return self.own(user)
        if name == "crate":
            roots = (join(folder, file) for folder in upwards(folder_of(user)) for file in ("lib.rs", "main.rs"))
            return self.own(next(filter(self.paths.__contains__, roots), user))
        if (child := self.child(self.own(user), name)) and user not in child.files:
            return child
        return self._at(self._crates[name]) if name in self._crates else None

    def _at(self, place: str) -> Module | None:
        paths = (f"{place}.rs", *(join(place, name) for name in _FOLDER_MODULES))
        return next((Module(place, (path,)) for path in paths if path in self.paths), None)

    @cached_property
    def _crates(self) -> dict[str, str]:
        """Returns the source folder of each crate in the repository."""
        # Of two with one name the outermost wins, since the other is likely a test's sample.
        manifests = sorted((path for path in self.paths if name_of(path) == "Cargo.toml"), key=len, reverse=True)
        texts = ((path, self.snapshot.text(path) or "") for path in manifests)
        names = ((re.search(r'(?m)^name\s*=\s*"(.+)"', text), join(folder_of(path), "src")) for path, text in texts)
        return {name[1].replace("-", "_"): folder for name, folder in names if name}


RULES = {
    "rust": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        scopes=words("""block function_item function_signature_item closure_expression for_expression match_arm
            if_expression while_expression field_declaration_list declaration_list"""),
        bindings=_bindings,
        modules=_Modules,
        declares_by_keyword=True,
        provided=words("""as_mut as_ref borrow clone cmp default drop eq fmt from from_str hash into into_iter max min
            ne partial_cmp to_owned to_string try_from try_into size_of align_of Result Option Box String Vec Some None
            Ok Err std core alloc"""),
        selves=words("self Self"),
        supers=frozenset(),
        makers=words("default clone from"),
        wrappers=words("Box Rc Arc Cow Ref RefMut Pin MutexGuard"),
        containers=words("Result Option"),
        unwrappers=words("? unwrap expect"),
        scattered_members=True,
        extends_libraries=True,
        marks_overrides=True,
        type_suppliers=(Supplier(r"(?m)^impl\b.*\bDeref for "),),
    )
}
