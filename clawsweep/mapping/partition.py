"""Gives every source file exactly one owner: first the seeds of the mappers, then groups of what is left."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from clawsweep.mapping import grouping
from clawsweep.mapping.ecosystem import Ecosystem, Entry, Package, Seed, folder_of, name_of, stem_of, upwards
from clawsweep.mapping.packages import find_packages
from clawsweep.mapping.tree import Tree
from clawsweep.source.languages import suffix_of
from clawsweep.state.features import FeatureKind

_MOST_WITH_TESTS = grouping.MAX_BYTES * 4 // 3
_TEST_AFFIX = re.compile(r"^tests?[_-]|[_-](?:test|spec)s?$|(?<=[a-z\d])(?:Tests?|Spec|IT)$")
_MOST_CANDIDATES = 30
_FOREIGN = {"": "Scripts", ".sh": "Scripts", ".sql": "SQL", ".html": "Templates", ".erb": "Templates"}


@dataclass(eq=False)
class Slice:
    """The files and symbols that one feature owns."""

    seed: Seed
    package: Package
    files: list[str]
    entries: list[Entry] = field(default_factory=list)
    symbols: dict[str, list[str]] = field(default_factory=dict)  # in files whose rest another slice owns
    tests: list[str] = field(default_factory=list)
    size_of_shares: int = 0  # bytes gained from other slices' files, less those given up
    is_leftover: bool = False  # nothing but its folder holds it together


class Partition:
    """The slices of a repository. The `chosen` seeds take their files before those of the mappers do."""

    def __init__(self, tree: Tree, chosen: Sequence[Seed] = ()) -> None:
        self.tree = tree
        self.packages = find_packages(tree)
        self.package_of = {path: package for package in self.packages for path in (*package.files, *package.tests)}
        self.tests = {path for package in self.packages for path in package.tests}
        self.slices: list[Slice] = []
        self.owners: dict[str, Slice] = {}
        self._taken_symbols: set[tuple[str, str | None]] = set()
        self._unplaced: list[Entry] = []
        for seed in chosen:
            homes = (self.package_of[path] for path in seed.files if path in self.package_of)
            self._claim(seed, next(homes, list(self.packages)[-1]))
        for package, seed in self._seeds():
            self._claim(seed, package)
        for package in self.packages:
            self._group(package, package.files, "library", "source")
        self._place_tests()
        for entry in self._unplaced:
            if owner := self.owners.get(entry.path):
                owner.entries.append(entry)

    def _seeds(self) -> Iterator[tuple[Package, Seed]]:
        projects = self._project_files()
        for package, ecosystem in self.packages.items():
            for finder in ecosystem.finders:
                yield from ((package, seed) for seed in finder(self.tree, package))
            if package.manifest:
                title, source = f"{ecosystem.label} project {package.name}", f"{ecosystem.name}-project"
                entries = package.entries or [Entry(package.manifest, package.name)]
                yield package, Seed(title, "config", source, package.manifest, projects[package], entries)

    def _project_files(self) -> dict[Package, list[str]]:
        """Returns each package's manifest and the settings files beside it."""
        found = {package: [package.manifest] for package in self.packages}
        at_root = grouping.group_by((package for package in found if package.manifest), lambda package: package.root)
        patterns = {one: _settings_pattern(one) for one in set(self.packages.values())}
        for folder, paths in grouping.group_by(self.tree.paths, folder_of).items():
            for package in (package for root in list(upwards(folder))[:2] for package in at_root.get(root, ())):
                fits = patterns[self.packages[package]].fullmatch
                found[package] += [path for path in paths if fits(package.inside(path))]
        return found

    def _claim(self, seed: Seed, package: Package) -> None:
        free = self._free(seed.files)
        if grouping.is_large(self.tree, free):
            parts = [self._add(part, package) for part in _parts(self.tree, seed, free)]
        else:
            parts = [self._add(seed._replace(files=free), package)]
        for entry in (entry for entry in seed.entries if entry.path in self.tree):
            owner = self.owners.get(entry.path)
            if owner in parts:
                owner.entries.append(entry)
            elif (seed.shares and self._share(entry, parts[0])) or free:
                parts[0].entries.append(entry)
            else:
                self._unplaced.append(entry)
            self._taken_symbols.add((entry.path, entry.symbol))
        if not (free or parts[0].symbols):
            self.slices.pop()

    def _free(self, paths: Iterable[str]) -> list[str]:
        return [path for path in dict.fromkeys(paths) if path not in self.owners and self.tree.facts(path)]

    def _add(self, seed: Seed, package: Package) -> Slice:
        self.slices.append(added := Slice(seed, package, list(seed.files)))
        self.owners |= dict.fromkeys(seed.files, added)
        return added

    def _share(self, entry: Entry, taker: Slice) -> bool:
        """Gives `taker` the entry's symbol in a file that another slice owns, and tells whether that worked."""
        if not entry.symbol or entry.path not in self.owners:
            return False
        if (entry.path, entry.symbol) in self._taken_symbols:
            return any(other[:2] == entry[:2] for other in taker.entries)
        file = self.tree.file(entry.path)
        declared = (one for one in (file.outline.symbols if file else ()) if not one.local)
        by_name = self.tree.once(f"symbols\0{entry.path}", lambda: grouping.group_by(declared, lambda one: one.name))
        symbols = by_name.get(entry.symbol, [])
        if not file or len({symbol.qualified for symbol in symbols}) != 1:
            return False
        size = sum(len(line) + 1 for symbol in symbols for line in file.lines[symbol.start - 1 : symbol.end])
        taker.symbols.setdefault(entry.path, []).append(symbols[0].qualified)
        taker.size_of_shares += size
        self.owners[entry.path].size_of_shares -= size
        return True

    def _group(self, package: Package, files: Sequence[str], kind: FeatureKind, noun: str) -> None:
        for group in grouping.divide(self.tree, self._free(files), package.root):
            self._add(_group_seed(self.packages[package], package.root, group, kind, noun), package).is_leftover = True

    def _place_tests(self) -> None:
        """Adds each test that lies beside its subject to the subject's slice, and groups the others into suites."""
        for test, subject in _subjects_of_tests(self.packages):
            if (owner := self.owners.get(subject)) and self.tree.facts(test):
                owner.tests.append(test)
                is_beside = folder_of(test).removesuffix("/__tests__") == folder_of(subject)
                if is_beside and test not in self.owners and self.tree.size([*owner.files, test]) <= _MOST_WITH_TESTS:
                    owner.files.append(test)
                    self.owners[test] = owner
        for package in self.packages:
            self._group(package, package.tests, "test-suite", "tests")


def _settings_pattern(ecosystem: Ecosystem) -> re.Pattern[str]:
    manifests = [re.escape(name).replace(r"\*", "[^/]*") for name in ecosystem.manifests]
    return re.compile("|".join([*manifests, ecosystem.settings]))


def _group_seed(ecosystem: Ecosystem, root: str, group: grouping.Group, kind: FeatureKind, noun: str) -> Seed:
    is_native = noun == "tests" or any(path.endswith(ecosystem.suffixes) for path in group.files)
    what = f"{ecosystem.label} {noun}" if is_native else _FOREIGN.get(suffix_of(group.files[0]), "Source")
    title = f"{what} {grouping.place(grouping.common_folder(group.files), root)}"
    title = f"{title}: {group.label}" if group.label else title
    key = f"{group.folder}:{group.key}" if group.key else group.folder
    return Seed(title, kind, f"{ecosystem.name}-{noun}-group", group.folder, group.files, key=key)


def _parts(tree: Tree, seed: Seed, files: list[str]) -> Iterator[Seed]:
    """Splits a seed that is too large. The first part keeps the seed's id."""
    top = grouping.common_folder(files)
    for number, group in enumerate(grouping.divide(tree, files, folder_of(top))):
        label = ", ".join(filter(None, [grouping.common_folder(group.files)[len(top) :].lstrip("/"), group.label]))
        key = f"{seed.key}:{group.folder}:{group.key}" if number else seed.key
        yield seed._replace(title=f"{seed.title}: {label}" if label else seed.title, files=group.files, key=key)


def _subjects_of_tests(packages: Mapping[Package, Ecosystem]) -> Iterator[tuple[str, str]]:
    """Yields each test with the source file that it is about, judged by their names and folders."""
    by_name: dict[tuple[object, ...], list[str]] = {}
    for package, ecosystem in packages.items():
        for path in package.files:
            folder, stem = folder_of(path), stem_of(path)
            keys = (folder, stem), (package, stem), (package, "/", name_of(folder)), (ecosystem, stem)
            for key in (*keys, (folder,)) if ecosystem.tests_by_folder else keys:
                by_name.setdefault(key, []).append(path)
    for package, ecosystem in packages.items():
        for test in package.tests:
            folder, stem = folder_of(test).removesuffix("/__tests__"), _TEST_AFFIX.sub("", stem_of(test))
            elsewhere = ecosystem if package.only_tests else package
            guesses = (folder, stem), (folder,), (elsewhere, stem), (package, "/", stem)
            if candidates := next(filter(None, map(by_name.get, guesses)), None):
                yield test, _nearest(test, candidates)


def _nearest(test: str, candidates: list[str]) -> str:
    parts = set(test.split("/"))
    return max(candidates[:_MOST_CANDIDATES], key=lambda path: len(parts.intersection(path.split("/"))))
