"""Rust: the targets of each crate, declared in `Cargo.toml` or found where Cargo looks for them."""

import re
from collections.abc import Iterator
from functools import cache

from clawsweep.mapping.ecosystem import Ecosystem, Entry, Package, Seed, argument, below, folder_of, name_of
from clawsweep.mapping.manifests import read
from clawsweep.mapping.tree import Tree
from clawsweep.state.features import FeatureKind

_FOLDERS = {"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}
_USUAL_ROOT = re.compile(r"/([^/]+?)(?:/main)?\.rs")
_SUITES: dict[str, tuple[str, FeatureKind]] = {
    "test": ("integration tests", "test-suite"),
    "example": ("examples", "library"),
    "bench": ("benchmarks", "test-suite"),
}


def read_package(tree: Tree, manifest: str) -> Package:
    cargo = read(tree, manifest)
    where = f" --manifest-path {argument(manifest)}" if folder_of(manifest) else ""
    scope = where + " --workspace" * bool(cargo["workspace"])
    commands: dict[str, str | None] = {"typecheck": f"cargo check{scope} --all-targets", "test": f"cargo test{scope}"}
    commands["format"] = f"cargo fmt{scope.replace('--workspace', '--all')} --check"
    frameworks = [name for name in ("actix-web", "axum", "clap", "rocket", "tokio") if cargo["dependencies"][name]]
    package = Package(cargo["package"]["name"].text, manifest, commands, "cargo", frameworks)
    tests = cache(lambda: {file: name for name, file in _targets(tree, package, "test").items()})

    def test_one(path: str) -> str | None:
        return f"cargo test{where} --test {argument(tests()[path])}" if path in tests() else None

    package.test_command = test_one
    return package


def targets(tree: Tree, package: Package) -> Iterator[Seed]:
    cargo = read(tree, package.manifest)
    if package.manifest and not cargo["package"]:
        return
    library = tree.first(package.path(cargo["lib"]["path"].text or "src/lib.rs"))
    binaries = _targets(tree, package, "bin")
    for name, path in sorted(binaries.items(), key=lambda target: -len(target[1])):
        has_folder = name_of(path) == "main.rs" and folder_of(path) not in (package.root, folder_of(library or "/"))
        files = [path, *(below(package.files, folder_of(path)) if has_folder else [])]
        entry = Entry(path, "main", command=name)
        yield Seed(f"Rust command {name}", "cli-command", "rust-command", path, files, [entry], name)
    if library:
        name = cargo["lib"]["name"].text or package.name.replace("-", "_")
        files = [library, *below(package.files, folder_of(library))]
        yield Seed(f"Rust library {name}", "library", "rust-library", library, files, [Entry(library, name)])
    for target, (noun, kind) in _SUITES.items():
        if found := _targets(tree, package, target):
            folder = package.path(_FOLDERS[target])
            files, entries = [*found.values(), *package.below(folder)], [Entry(at, name) for name, at in found.items()]
            yield Seed(f"Rust {noun} of {package.name}", kind, f"rust-{target}", folder, files, entries)


def _targets(tree: Tree, package: Package, kind: str) -> dict[str, str]:
    """Returns the root file of each target of a kind, by name."""
    cargo, folder = read(tree, package.manifest), package.path(_FOLDERS[kind])
    found = {match[1]: path for path in package.below(folder) if (match := _USUAL_ROOT.fullmatch(path, len(folder)))}
    if kind == "bin" and (main := tree.first(package.path("src/main.rs"))):
        found[package.name] = main
    declared = {
        target["name"].text: package.path(target["path"].text) if target["path"] else found.get(target["name"].text, "")
        for target in cargo[kind].elements
    }
    if cargo["package"]["autobenches" if kind == "bench" else f"auto{kind}s"].is_false:
        found = {}
    taken = set(declared.values())
    found = {name: path for name, path in found.items() if path not in taken} | declared
    return {name: path for name, path in found.items() if path in tree}


ECOSYSTEM = Ecosystem(
    "Rust",
    ("Cargo.toml",),
    read_package,
    (targets,),
    settings=r"build\.rs|\.cargo/config\.toml|(?:rust-toolchain|\.?rustfmt|\.?clippy|deny)\.toml",
)
