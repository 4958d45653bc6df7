"""Node packages, and the commands that check each: its own scripts, or its Nx targets or Turborepo tasks."""

import re
import shlex
from collections.abc import Iterator

from clawsweep.mapping.ecosystem import Entry, Package, argument, folder_of, join, name_of, run_in, upwards
from clawsweep.mapping.globs import Globs
from clawsweep.mapping.manifests import Data, read
from clawsweep.mapping.tree import Tree

_LOCKS = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_LOCKS |= {"bun.lockb": "bun", "package-lock.json": "npm"}
_EXECUTE = {"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}
_SCRIPTS = {
    "typecheck": ("typecheck", "type-check", "check-types"),
    "lint": ("lint:check", "lint"),
    "format": ("format:check", "format"),
    "test": ("test",),
}
_ENTRY_SCRIPTS = ("start", "build", "test", "lint", "typecheck", "format")
_NO_CHECK = re.compile(
    r"--(?:fix|write|apply)\b|prettier\b.{0,500} -w\b|[\w-]:(?:fix|write)\b|no test specified"
    r"|\b(?:oxfmt|pretty-quick|lint-staged|(?:dprint|deno|cargo|go|vp) fmt)\b(?![^&|;]{0,500}--(?:check|list))"
)
_ONE_TEST_RUNNER = re.compile(r"(?:vitest(?: run)?|jest|node --test)(?: --[\w=./-]+)*")
_FRAMEWORKS = {name: name for name in ("next", "react", "react-router", "express", "fastify", "hono", "vue", "svelte")}
_FRAMEWORKS |= {"react-router-dom": "react-router", "vitest": "vitest", "jest": "jest", "nx": "nx", "turbo": "turbo"}
_APP_FOLDERS = ("apps/*", "packages/*", "extensions/*", "plugins/*")


def read_package(tree: Tree, manifest: str) -> Package | None:
    root = folder_of(manifest)
    npm, nx = read(tree, join(root, "package.json")), read(tree, join(root, "project.json"))
    if name_of(manifest) == "project.json" and not (nx["targets"] or nx["projectType"] or "nx.json" in tree):
        return None
    if npm.names == ["type"]:  # it only tells Node how to load the folder's files
        return None
    manager = _manager(tree, root)
    package = Package(nx["name"].text or npm["name"].text, manifest, manager=manager)
    package.frameworks = _frameworks(tree, root, npm if npm else read(tree, "package.json"))
    package.commands = {check: _command(tree, package, names) for check, names in _SCRIPTS.items()}
    package.context = [join(root, "project.json"), "turbo.json", "nx.json"]
    package.entries = [
        Entry(manifest, name, command=f"{manager} run {name}") for name in _ENTRY_SCRIPTS if npm["scripts"][name].text
    ]
    if _ONE_TEST_RUNNER.fullmatch(npm["scripts"]["test"].text):
        run = f"{manager} run test{' --' * (manager == 'npm')}"
        package.test_command = lambda path: (
            run_in(root, f"{run} {argument(package.inside(path))}") if ".test." in path or ".spec." in path else None
        )
    return package


def bare_packages(tree: Tree) -> Iterator[Package]:
    """Yields the folders of source that lie among a workspace's members and have no manifest of their own."""
    patterns = Globs([*_APP_FOLDERS, *(glob for glob in _members(tree) if "**" not in glob or glob[0] == "!")])
    sources = (path for suffix in ("*.ts", "*.tsx", "*.js", "*.jsx", "*.mjs") for path in tree.named(suffix))
    declared = {above for path in tree.named("package.json") for above in upwards(folder_of(path))}
    for root in sorted({above for folder in set(map(folder_of, sources)) for above in upwards(folder)} - declared):
        if root and root in patterns:
            yield Package(name_of(root), folder=root, frameworks=_frameworks(tree, root, read(tree, "package.json")))


def _members(tree: Tree) -> list[str]:
    workspaces = read(tree, "package.json")["workspaces"]
    lists = workspaces, workspaces["packages"], read(tree, "pnpm-workspace.yaml")["packages"]
    return [member.text for members in lists for member in members.elements if member.text]


def _manager(tree: Tree, root: str) -> str:
    for folder in upwards(root):
        named = read(tree, join(folder, "package.json"))["packageManager"].text.partition("@")[0]
        locked = [manager for lock, manager in _LOCKS.items() if tree.exists(join(folder, lock))]
        if named in _EXECUTE or locked:
            return named if named in _EXECUTE else locked[0]
    return "npm"


def _frameworks(tree: Tree, root: str, npm: Data) -> list[str]:
    names = [name for name in _FRAMEWORKS if npm["dependencies"][name] or npm["devDependencies"][name]]
    if tree.first(*(join(root, f"next.config.{suffix}") for suffix in ("js", "mjs", "ts"))):
        names += ["next", "react"]
    return sorted({_FRAMEWORKS[name] for name in names})


def _command(tree: Tree, package: Package, names: tuple[str, ...]) -> str | None:
    """Returns the command that runs one of the named scripts, leaving out any that rewrites files."""
    scripts, nx = read(tree, package.path("package.json"))["scripts"], read(tree, package.path("project.json"))
    execute = _EXECUTE[package.manager]
    for name in names:
        if nx["targets"][name] and package.name:
            return f"{execute} nx run {argument(f'{package.name}:{name}')}"
        if scripts[name].text and not _NO_CHECK.search(scripts[name].text):
            if package.name and _is_turbo_task(tree, package, name):
                return f"{execute} turbo run {name} {shlex.quote(f'--filter={package.name}')}"
            return run_in(package.root, f"{package.manager} run {name}")
    return None


def _is_turbo_task(tree: Tree, package: Package, name: str) -> bool:
    turbo = read(tree, "turbo.json")
    tasks = turbo["tasks"] or turbo["pipeline"]
    is_task = bool(tasks[name] or tasks[f"{package.name}#{name}"])
    return is_task and package.root in tree.once("workspace members", lambda: Globs(_members(tree)))
