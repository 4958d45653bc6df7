"""Following Python's imports from a name to the file that defines it."""

import posixpath
import re
from functools import cache, cached_property
from pathlib import Path

from clawsweep.mapping.ecosystem import Package, folder_of, join, name_of, upwards
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.queries import Query, literal
from clawsweep.mapping.tree import Tree

HERE = Path(__file__).parent
NAMES = Query(HERE / "names.scm")
_MOST_HOPS = 5
_DEEPEST_MODULE = 30
_SETTINGS = re.compile(r"(?:settings|config)(?:/\w+)?\.py\Z")


def _module(path: str) -> str:
    return f"/{path}".removesuffix(".py").removesuffix("/__init__")


class Modules:
    def __init__(self, tree: Tree, package: Package) -> None:
        self._tree, self._package = tree, package
        self._imports_of = cache(self._read_imports)
        self._constants_of = cache(self._read_constants)
        self._importable = cache(self._find_importable)

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        paths = (path for path in self._package.files if path.endswith(".py"))
        return group_by(paths, lambda path: name_of(_module(path)))

    def find(self, importer: str, dotted: str) -> str | None:
        """The file of a module."""
        relative = dotted.lstrip(".").replace(".", "/")
        if dots := len(dotted) - len(relative):
            base = join(folder_of(importer), *[".."] * (dots - 1), relative)
            return self._tree.first(join(base, "__init__.py"), f"{base}.py")
        found = self._importable(name_of(relative)).get(relative, ())
        return max(found, key=lambda path: (len(posixpath.commonprefix([path, importer])), -len(path)), default=None)

    def _find_importable(self, last_name: str) -> dict[str, list[str]]:
        """Files by each path under which they can be imported. A folder that is a package is not on the import path."""
        found: dict[str, list[str]] = {}
        for path in self._by_last_name.get(last_name, ()):
            module = _module(path)[1:]
            for root in upwards(folder_of(module)):
                if join(root, "__init__.py") not in self._tree:
                    found.setdefault(module[len(root) :].lstrip("/"), []).append(path)
        return found

    def locate(self, path: str, name: str) -> tuple[str, str]:
        """The file that defines a dotted name as it is written in `path`, and the name there: empty for a module."""
        for _ in range(_MOST_HOPS):
            head, dot, rest = name.partition(".")
            origin = self._imports_of(path).get(head)
            # `import a.b` is not recorded, so a dotted name that nothing imports may still start with a module.
            found = self.split(path, origin + dot + rest) if origin else self.split(path, name) if "." in rest else None
            if not found:
                break
            path, name = found
        return path, name

    def split(self, importer: str, dotted: str) -> tuple[str, str] | None:
        """The longest start of a dotted name that is a module, as its file, and the rest."""
        dots = len(dotted) - len(dotted.lstrip("."))
        parts = dotted[dots:].split(".")
        for count in range(min(len(parts), _DEEPEST_MODULE), -1 if dots else 0, -1):
            if path := self.find(importer, "." * dots + ".".join(parts[:count])):
                return path, ".".join(parts[count:])
        return None

    def string(self, path: str, expression: str) -> str:
        """The value of a literal or a constant. What cannot be known stays in braces."""
        if (text := literal(expression)) is None:
            return expression and self._constant(path, expression)
        if expression[0] in "fF":
            return re.sub(r"\{([\w.]+)\}", lambda field: self._constant(path, field[1]), text)
        return text

    def _constant(self, path: str, expression: str) -> str:
        home, name = self.locate(path, expression)
        last = name.rpartition(".")[2]
        # An attribute of an object, as in `settings.prefix`, has its default wherever the settings are declared.
        defaults = self._settings if "." in name else {}
        return self._constants_of(home).get(last, defaults.get(last, f"{{{expression}}}"))

    @cached_property
    def _settings(self) -> dict[str, str]:
        files = filter(_SETTINGS.search, reversed(self._package.files))
        return {name: value for file in files for name, value in self._constants_of(file).items()}

    def _read_constants(self, path: str) -> dict[str, str]:
        """Of several with one name, the first counts."""
        matches = reversed(self._tree.matches(path, NAMES))
        return {match["constant"]: value for match in matches if (value := literal(match["value"])) is not None}

    def _read_imports(self, path: str) -> dict[str, str]:
        return {
            match["alias"] or match["name"]: match["module"] + "." * match["module"][-1:].isalnum() + match["name"]
            for match in self._tree.matches(path, NAMES)
            if "name" in match
        }
