"""Go: a feature for each package that `go list ./...` would give."""

import re
from collections.abc import Iterator
from pathlib import Path

from clawsweep.mapping.ecosystem import Ecosystem, Entry, Package, Seed, argument, folder_of, join, name_of, run_in
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.queries import Query
from clawsweep.mapping.tree import Tree
from clawsweep.state.features import FeatureKind

HERE = Path(__file__).parent
MODULE = Query(HERE / "module.scm", grammar="gomod", prepare=lambda text: text.partition("\nrequire")[0] + "\n")
CLAUSE = Query(
    HERE / "clause.scm", (b"package main", b"//go:build"), prepare=lambda text: text.partition("\nimport")[0]
)
_IGNORED_FOLDER = re.compile(r"(?:^|/)(?:testdata(?:/|\Z)|[._])")
# A constraint without any of these needs a tag of the project's own, such as `ignore` or `integration`.
_HOLDS_SOMEWHERE = re.compile(r"!|\b(?:linux|darwin|windows|unix|\w+bsd|js|wasm|cgo|amd64|arm64|go1\.\d+)\b")


def read_package(tree: Tree, manifest: str) -> Package:
    root = folder_of(manifest)
    name = next((match["module"].strip('"') for match in tree.matches(manifest, MODULE)), "")
    checks = {"typecheck": "go build ./...", "lint": "go vet ./...", "test": "go test ./..."}
    package = Package(name, manifest, {check: run_in(root, line) for check, line in checks.items()}, "go")

    def test_one(path: str) -> str | None:
        folder = folder_of(package.inside(path))
        is_test = path.endswith("_test.go") and not _IGNORED_FOLDER.search(folder)
        return run_in(root, f"go test {argument(folder and f'./{folder}')}") if is_test else None

    package.test_command = test_one
    return package


def packages(tree: Tree, module: Package) -> Iterator[Seed]:
    by_folder = group_by((path for path in module.below("") if path.endswith(".go")), folder_of)
    for folder, paths in by_folder.items():
        inside = folder_of(module.inside(paths[0]))
        code = [path for path in paths if not path.endswith("_test.go")]
        files = code or paths
        if _IGNORED_FOLDER.search(inside) or not (found := _first_built(tree, files)):
            continue
        path, is_command = found
        import_path, name = join(module.name, inside), inside or name_of(module.name)
        entry = Entry(path, import_path, command=name_of(name) if is_command and code else None)
        context = [_main_file(by_folder[other]) for other in _imported(tree, module, files) if other in by_folder]
        if entry.command:
            yield Seed(f"Go command {entry.command}", "cli-command", "go-cmd", folder, files, [entry], "", context)
        else:
            kind: FeatureKind = "library" if code else "test-suite"
            yield Seed(f"Go package {name}", kind, "go-package", folder, files, [entry], "", context)


def _first_built(tree: Tree, files: list[str]) -> tuple[str, bool] | None:
    """Returns a file that is built without special tags, and whether its package is `main`."""
    for path in filter(tree.facts, dict.fromkeys([_main_file(files), *files])):
        matches = tree.matches(path, CLAUSE)
        if all(_HOLDS_SOMEWHERE.search(match["constraint"]) for match in matches if "constraint" in match):
            return path, any(match["package"] == "main" for match in matches)
    return None


def _main_file(files: list[str]) -> str:
    """Returns the file that a reader of the package would open first."""
    names = ("main.go", f"{name_of(folder_of(files[0]))}.go")
    return next((path for path in files if name_of(path) in names), files[0])


def _imported(tree: Tree, module: Package, files: list[str]) -> list[str]:
    imports = " ".join(facts.imports for path in files if (facts := tree.facts(path))).replace('"', " ").split()
    return [module.path(one[len(module.name) + 1 :]) for one in imports if f"{one}/".startswith(f"{module.name}/")]


ECOSYSTEM = Ecosystem(
    "Go", ("go.mod",), read_package, (packages,), settings=r"go\.work|\.golangci\.\w+", tests_by_folder=True
)
