""".NET: solutions, the projects of C#, F# and Visual Basic, and ASP.NET Core's routes."""

import re
from collections import Counter

from clawsweep.mapping.ecosystem import Ecosystem, Package, argument, folder_of, join, name_of
from clawsweep.mapping.manifests import read_xml
from clawsweep.mapping.roles import Role, by_path
from clawsweep.mapping.tree import Tree

from .routes import aspnet_routes

_PROJECTS = ("*.csproj", "*.fsproj", "*.vbproj")
_SOLUTIONS = ("*.slnx", "*.sln")
_TEST_PACKAGES = ("microsoft.net.test.sdk", "xunit", "xunit.v3", "nunit", "mstest", "mstest.testframework", "tunit")


def read_package(tree: Tree, manifest: str) -> Package:
    name, build = name_of(manifest).rpartition(".")[0], f"dotnet build {argument(manifest)}"
    if not manifest.endswith("proj"):
        return Package(name, manifest, _solution_commands(tree, manifest), "dotnet")
    testers = tree.once("testers", lambda: _testers(tree)).get(manifest, [])
    commands = {"typecheck": build, "test": " && ".join(f"dotnet test {argument(suite)}" for suite in testers) or None}
    frameworks = ["aspnetcore"] * ("Microsoft.NET.Sdk.Web" in read_xml(tree, manifest).get("Sdk", ""))
    return Package(name, manifest, commands, "dotnet", frameworks, only_tests=manifest in testers)


def _solution_commands(tree: Tree, solution: str) -> dict[str, str | None]:
    """Returns the commands that check a solution, unless its folder has several and the choice is unclear."""
    if tree.once("solutions", lambda: _solutions_by_folder(tree))[folder_of(solution)] > 1:
        return {}
    suites = tree.once("names of test projects", lambda: set(map(name_of, _test_projects(tree))))
    has_tests = not suites.isdisjoint(re.split(r'["\\/]', tree.text(solution)))
    return {
        "typecheck": f"dotnet build {argument(solution)}",
        "test": f"dotnet test {argument(solution)}" if has_tests else None,
    }


def _solutions_by_folder(tree: Tree) -> Counter[str]:
    return Counter(map(folder_of, {path.rpartition(".")[0] for name in _SOLUTIONS for path in tree.named(name)}))


def _test_projects(tree: Tree) -> list[str]:
    return [path for name in _PROJECTS for path in tree.named(name) if _is_test_project(tree, path)]


def _testers(tree: Tree) -> dict[str, list[str]]:
    """Returns for each project the test projects that refer to it. A test project has only itself."""
    suites = _test_projects(tree)
    found: dict[str, list[str]] = {}
    for suite in suites:
        for tested in _references(tree, suite):
            found.setdefault(tested, []).append(suite)
    return found | {suite: [suite] for suite in suites}


def _is_test_project(tree: Tree, path: str) -> bool:
    project = read_xml(tree, path)
    packages = {reference.get("Include", "").lower() for reference in project.iterfind(".//{*}PackageReference")}
    declared = project.findtext(".//{*}IsTestProject", "").strip().lower()
    return declared == "true" if declared else bool(packages.intersection(_TEST_PACKAGES))


def _references(tree: Tree, path: str) -> set[str]:
    references = read_xml(tree, path).iterfind(".//{*}ProjectReference")
    return {join(folder_of(path), reference.get("Include", "").replace("\\", "/")) for reference in references}


ECOSYSTEM = Ecosystem(
    ".NET",
    (*_PROJECTS, *_SOLUTIONS),
    read_package,
    (
        aspnet_routes,
        by_path("dotnet-role", Role("Migrations in {}", "service", r"((?:.*/)?Migrations)/", ["database"])),
    ),
    settings=r"Directory\.\w+\.(?:props|targets)|global\.json|(?i:nuget\.config)",
    suffixes=(".vb", ".razor", ".cshtml"),
)
