"""The types and helpers with which a mapper's `features.py` describes an ecosystem."""

import re
import shlex
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from clawsweep.mapping.tree import Tree
from clawsweep.repo.paths import folder_of as folder_of
from clawsweep.repo.paths import join as join
from clawsweep.repo.paths import name_of as name_of
from clawsweep.repo.paths import stem_of as stem_of
from clawsweep.repo.paths import upwards as upwards
from clawsweep.source.languages import mappers
from clawsweep.state.features import FeatureKind, TrustBoundary

_LONGEST_NAME = 300  # of a package, which is repeated in each of its features


class Entry(NamedTuple):
    """An entry point of a feature: a file, with the symbol, route or command that it provides."""

    path: str
    symbol: str | None = None
    route: str | None = None
    command: str | None = None


class Seed(NamedTuple):
    """A feature that a mapper proposes.

    The first seed to name a file owns it. The entries of a seed that gets no file go to the owners of their files.
    """

    title: str
    kind: FeatureKind
    source: str  # the finder's name
    anchor: str  # a path that, with the kind, the source and the key, makes the id
    files: Sequence[str]
    entries: Sequence[Entry] = ()
    key: str = ""
    context: Sequence[str] = ()
    boundaries: Sequence[TrustBoundary] = ()
    shares: bool = False  # in a file that is already owned, it takes the symbols of its entries
    summary: str = ""
    feature_id: str = ""  # of the stored feature that it was made from


@dataclass(eq=False)
class Package:
    """A project or workspace member. Paths are relative to the repository's root, and commands run there."""

    name: str
    manifest: str = ""  # none for the files that lie in no package
    commands: dict[str, str | None] = field(default_factory=dict)  # by `typecheck`, `lint`, `format` and `test`
    manager: str = ""
    frameworks: Sequence[str] = ()
    test_command: Callable[[str], str | None] = lambda _: None  # for one test file
    entries: Sequence[Entry] = ()  # of the feature that owns the manifest
    context: Sequence[str] = ()  # for each of its features
    only_tests: bool = False
    folder: str = ""  # its root, where it has no manifest
    # The source files that are nearer to this manifest than to any other; the engine fills them in.
    files: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(self.name) > _LONGEST_NAME:
            self.name = ""

    @property
    def root(self) -> str:
        return self.folder or folder_of(self.manifest)

    def path(self, *parts: str) -> str:
        return join(self.root, *parts)

    def inside(self, path: str) -> str:
        return path.removeprefix(f"{self.root}/")

    def below(self, folder: str) -> list[str]:
        """Returns the package's source files and tests at any depth in a folder."""
        return below(self.files, folder) + below(self.tests, folder)


Finder = Callable[[Tree, Package], Iterable[Seed]]


@dataclass(eq=False)
class Ecosystem:
    """How to find the packages and features of one family of languages."""

    label: str  # opens the titles of its features
    manifests: Sequence[str] = ()  # file names, or `*.suffix`; in a folder with several, the first wins
    read_package: Callable[[Tree, str], Package | None] = lambda *_: None
    finders: Sequence[Finder] = ()
    bare_packages: Callable[[Tree], Iterable[Package]] = lambda _: ()  # those that have no manifest
    settings: str = ""  # a pattern for the paths, from a package's root, that are owned with its manifest
    suffixes: tuple[str, ...] = ()  # of its source files; those of the mapper's languages are added
    tests_by_folder: bool = False  # a test is about its folder's code, whatever its name
    name: str = ""  # the mapper's folder


def ecosystems(tree: Tree) -> Iterator[Ecosystem]:
    """Yields the ecosystems that the repository uses.

    A mapper counts if a file is in one of its languages or in its `signs.txt`, and always if it has no languages.
    """
    for mapper in sorted(mappers(), key=lambda mapper: not getattr(mapper, "LANGUAGES", ())):
        folder = Path(mapper.__path__[0])
        suffixes = tuple(suffix for language in getattr(mapper, "LANGUAGES", ()) for suffix in language.suffixes)
        signs = (folder / "signs.txt").read_text("utf-8").split() if (folder / "signs.txt").exists() else []
        if (folder / "features.py").exists() and (
            not suffixes or tree.has_any([*(f"*{suffix}" for suffix in suffixes), *signs])
        ):
            ecosystem: Ecosystem = import_module(f"{mapper.__name__}.features").ECOSYSTEM
            ecosystem.name = folder.name
            ecosystem.suffixes = tuple(dict.fromkeys((*suffixes, *ecosystem.suffixes)))
            yield ecosystem


def below(paths: list[str], folder: str) -> list[str]:
    """Returns the sorted paths that are in the folder, at any depth."""
    return paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")] if folder else paths


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", name)]


def argument(path: str) -> str:
    """Returns a path as one shell word that no program takes for an option."""
    return shlex.quote(f"./{path}" if path.startswith("-") else path or ".")


def run_in(folder: str, command: str) -> str:
    return f"cd {argument(folder)} && {command}" if folder else command
