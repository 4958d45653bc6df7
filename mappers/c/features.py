"""C, C++ and CUDA: the targets of CMake and Automake, and programs that stand alone."""

from collections.abc import Iterable, Iterator

from clawsweep.mapping.ecosystem import (
    Ecosystem,
    Entry,
    Package,
    Seed,
    below,
    folder_of,
    join,
    name_of,
    stem_of,
    upwards,
)
from clawsweep.mapping.queries import Query
from clawsweep.mapping.tree import Tree
from clawsweep.repo.policy import is_test
from clawsweep.state.features import FeatureKind

from .automake import automake_targets
from .cmake import COMMANDS, CMake
from .targets import HERE, Target

MAIN = Query(HERE / "main.scm", (rb"main(?<!\wmain)\s*\(",))
_BUILD_FILES = ("CMakeLists.txt", "Makefile.am")
_HEADERS = (".h", ".hpp", ".hh", ".cuh")


def read_package(tree: Tree, manifest: str) -> Package | None:
    """Returns a package for the outermost build file, and None for those below it, which are its parts."""
    root = folder_of(manifest)
    if root and any(join(above, name) in tree for above in upwards(folder_of(root)) for name in _BUILD_FILES):
        return None
    if name_of(manifest) == "Makefile.am":
        return Package("", manifest, manager="autotools")
    names = (one.argument(0) for one in tree.matches(manifest, COMMANDS) if one["command"].lower() == "project")
    return Package(next((name.strip('"') for name in names if "$" not in name), ""), manifest, manager="cmake")


def build_targets(tree: Tree, package: Package) -> Iterator[Seed]:
    if package.manifest:
        yield from _seeds(tree, "CMake", CMake(tree, package.path("CMakeLists.txt")).targets.values())
        makefiles = below(tree.once("makefiles", lambda: tree.named("Makefile.am")), package.root)
        yield from _seeds(tree, "Autotools", (one for path in makefiles for one in automake_targets(tree, path)))


def _seeds(tree: Tree, system: str, targets: Iterable[Target]) -> Iterator[Seed]:
    """Yields a seed for each target, libraries first, since programs often list their sources again."""
    for target in sorted(targets, key=lambda target: target.is_program):
        sources = [path for path in dict.fromkeys(target.sources) if path in tree]
        headers = [path.rpartition(".")[0] + suffix for path in sources for suffix in _HEADERS]
        path = next((path for path in sources if stem_of(path) == "main"), (sources or [target.build_file])[0])
        kind: FeatureKind = "cli-command" if target.is_program else "library"
        kind = "test-suite" if sources and is_test(path) else kind
        entry = Entry(path, command=target.name) if target.is_program else Entry(path, target.name)
        title = f"{system} {'program' if target.is_program else 'library'} {target.name}"
        source = f"{system.lower()}-{'bin' if target.is_program else 'lib'}"
        yield Seed(title, kind, source, target.build_file, sources + headers, [entry], target.name, [target.build_file])


def programs(tree: Tree, package: Package) -> Iterator[Seed]:
    for path in package.files:
        if path.endswith((".c", ".cc", ".cpp", ".cxx", ".cu")) and tree.matches(path, MAIN):
            yield Seed(f"Program {package.inside(path)}", "cli-command", "c-main", path, [path], [Entry(path, "main")])


ECOSYSTEM = Ecosystem(
    "C/C++",
    _BUILD_FILES,
    read_package,
    (build_targets, programs),
    settings=r"configure\.ac|autogen\.sh|CMakePresets\.json|conanfile\.txt|vcpkg\.json",
)
