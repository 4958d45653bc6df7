"""Finds the packages of a repository, and the source files of each."""

import re
from collections.abc import Iterator
from functools import cache, partial

from clawsweep.mapping.ecosystem import Ecosystem, Package, ecosystems, folder_of, name_of, upwards
from clawsweep.mapping.tree import Tree
from clawsweep.repo.policy import is_test
from clawsweep.source.languages import is_source

_FIXTURES = re.compile(r"(?:^|/)(?:_*fixtures?_*|testdata)/")
_TEMPLATE = re.compile(r"(?:^|/)(?:templates|views)/.*\.(?:html|jinja2?|j2|twig|hbs|ejs|haml|slim)\Z")


def find_packages(tree: Tree) -> dict[Package, Ecosystem]:
    """Returns each package with its ecosystem.

    Each source file is in exactly one, so every ecosystem has a package at the root for loose files.
    """
    return tree.once("packages", lambda: _find(tree))


def _find(tree: Tree) -> dict[Package, Ecosystem]:
    found: dict[Package, Ecosystem] = {}
    by_suffix: dict[str, dict[str, Package]] = {}
    for ecosystem in ecosystems(tree):
        by_root = {package.root: package for package in _declared(tree, ecosystem)}
        by_root.setdefault("", Package(tree.name))
        found |= dict.fromkeys(by_root.values(), ecosystem)
        by_suffix |= dict.fromkeys(ecosystem.suffixes, by_root)
    loose = Package(tree.name)
    anywhere = {"": loose} | {package.root: package for package in found if package.manifest}
    for suffix, paths in tree.paths_by_suffix.items():
        nearest = cache(partial(_nearest, by_suffix.get(suffix, anywhere)))
        for path in paths if suffix in by_suffix else _other_sources(tree, suffix):
            package = nearest(folder_of(path))
            (package.tests if package.only_tests or is_test(path) else package.files).append(path)
    found[loose] = Ecosystem("Other", name="other")
    for package in found:
        package.files.sort()
        package.tests.sort()
    return found


def _nearest(by_root: dict[str, Package], folder: str) -> Package:
    return next(by_root[above] for above in upwards(folder) if above in by_root)


def _declared(tree: Tree, ecosystem: Ecosystem) -> Iterator[Package]:
    """Yields the packages of an ecosystem. Within a folder, the most preferred manifest comes last."""
    yield from ecosystem.bare_packages(tree)
    for name in reversed(ecosystem.manifests):
        for path in tree.named(name):
            if not _FIXTURES.search(path) and (package := ecosystem.read_package(tree, path)):
                package.name = package.name or name_of(package.root) or tree.name
                yield package


def _other_sources(tree: Tree, suffix: str) -> list[str]:
    paths = tree.paths_by_suffix[suffix]
    if not suffix:
        return [path for path in paths if (facts := tree.facts(path)) and facts.is_script]
    return paths if suffix == ".sql" or is_source(paths[0]) else [path for path in paths if _TEMPLATE.search(path)]
