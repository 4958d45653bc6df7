"""Swift: the targets of a SwiftPM package."""

import re
from collections.abc import Iterator
from pathlib import Path

from clawsweep.mapping.ecosystem import Ecosystem, Entry, Package, Seed, argument, folder_of, name_of, upwards
from clawsweep.mapping.queries import Query, literal, nested
from clawsweep.mapping.tree import Tree

MANIFEST = Query(Path(__file__).with_name("package.scm"))
_HOMES = {"testTarget": "Tests", "plugin": "Plugins"}


def read_package(tree: Tree, manifest: str) -> Package:
    root = folder_of(manifest)
    where = f" --package-path {argument(root)}" if root else ""
    names = (call.argument(None, "name") for call in tree.matches(manifest, MANIFEST) if call["call"] == "Package")
    package = Package(literal(next(names, "")) or "", manifest, {"typecheck": f"swift build{where}"}, "swiftpm")
    suites = {folder: name for folder, (name, call) in _declared(tree, package).items() if call == "testTarget"}
    package.commands["test"] = f"swift test{where}" if suites else None
    package.test_command = lambda path: next(
        (f"swift test{where} --filter {argument(suites[at])}" for at in upwards(path) if at in suites),
        None,
    )
    return package


def targets(tree: Tree, package: Package) -> Iterator[Seed]:
    usual = (re.match(r"(Sources|Tests)/([^/]+)(?=/)", package.inside(path)) for path in package.below(""))
    found = {package.path(one[0]): (one[2], "testTarget" if one[1] == "Tests" else "target") for one in usual if one}
    for folder, (name, call) in sorted((found | _declared(tree, package)).items(), reverse=True):
        files = package.below(folder)
        main = next((path for path in files if name_of(path) == "main.swift"), None)
        if call == "testTarget":
            yield Seed(f"Swift test suite {name}", "test-suite", "swift-test", folder, files, key=name)
        elif files and (main or call == "executableTarget"):
            entry = Entry(main or files[0], command=name)
            yield Seed(f"Swift command {name}", "cli-command", "swift-target", folder, files, [entry], name)
        else:
            yield Seed(f"Swift target {name}", "library", "swift-target", folder, files, key=name)


def _declared(tree: Tree, package: Package) -> dict[str, tuple[str, str]]:
    """Returns the name and the declaring call of each target, by its folder. A nested call is only a dependency."""
    found = {}
    for call, around in nested(tree.matches(package.manifest, MANIFEST)):
        name, path = literal(call.argument(None, "name")), literal(call.argument(None, "path"))
        if name and call["call"] != "Package" and all(outer["call"] == "Package" for outer in around):
            found[package.path(path or f"{_HOMES.get(call['call'], 'Sources')}/{name}")] = name, call["call"]
    return found


ECOSYSTEM = Ecosystem("Swift", ("Package.swift",), read_package, (targets,), settings=r"Package@swift-[\d.]+\.swift")
