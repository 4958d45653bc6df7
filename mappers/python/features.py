"""Python: project metadata, console scripts, and Flask, FastAPI and Django routes."""

import re
from collections.abc import Iterator
from itertools import islice

from clawsweep.mapping.ecosystem import (
    Ecosystem,
    Entry,
    Package,
    Seed,
    argument,
    below,
    folder_of,
    join,
    name_of,
    run_in,
    upwards,
)
from clawsweep.mapping.manifests import read
from clawsweep.mapping.queries import Query, literal, literals
from clawsweep.mapping.roles import Role, by_path
from clawsweep.mapping.tree import Tree

from .django import django_routes
from .modules import HERE, Modules
from .routes import decorated_routes

SETUP = Query(HERE / "setup.scm")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_FRAMEWORKS = ("django", "fastapi", "flask", "celery", "pytest")
_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "dev-requirements.txt", "requirements/dev.txt", "Pipfile")


def read_package(tree: Tree, manifest: str) -> Package | None:
    root = folder_of(manifest)
    if manifest.endswith((".txt", ".ini")) and name_of(root) in ("docs", "doc", "tests"):
        return None
    project = read(tree, join(root, "pyproject.toml"))
    locks = (manager for at in upwards(root) for lock, manager in _MANAGERS.items() if tree.exists(join(at, lock)))
    manager = next(locks, "pip")
    run = "" if manager == "pip" else f"{manager} run "
    uses = _tools_and_dependencies(tree, root)
    if "pytest" not in uses:
        uses |= _imported_by_tests(tree, root)
    checker = "mypy ." if "mypy" in uses else "pyright" if "pyright" in uses else None
    commands = {
        "typecheck": "mypy" if project["tool"]["mypy"]["files"] else checker,
        "lint": "ruff check --no-fix ." if "ruff" in uses else "flake8" if "flake8" in uses else None,
        "format": "black --check ." if "black" in uses else None,
        "test": "pytest" if "pytest" in uses else _standard_runner(tree, root, uses),
    }
    if project["tool"]["ruff"]["format"]:
        commands["format"] = "ruff format --check ."
    package = Package(
        project["project"]["name"].text or project["tool"]["poetry"]["name"].text or _legacy_name(tree, root),
        manifest,
        {name: command and run_in(root, run + command) for name, command in commands.items()},
        manager,
        [name for name in _FRAMEWORKS if name in uses],
    )

    def test_one(path: str) -> str | None:
        is_test_module = "pytest" in uses and re.search(r"(?:^|/)test_[^/]*\.py\Z|_test\.py\Z", path)
        return run_in(root, f"{run}pytest {argument(package.inside(path))}") if is_test_module else None

    package.test_command = test_one
    return package


def _imported_by_tests(tree: Tree, root: str) -> set[str]:
    """Returns the modules that tests import, which tell the test runner of a project that declares none."""
    found = set()
    for runner, folder in (("pytest", root), ("unittest", join(root, "tests"))):  # where each one's command looks
        tests = (path for path in below(tree.named("*.py"), folder) if name_of(path).startswith("test_"))
        imports = " ".join(facts.imports for path in islice(tests, 10) if (facts := tree.facts(path)))
        found.update(re.findall(rf"\b{runner}(?![\w.]| import mock)", imports))
    return found


def _standard_runner(tree: Tree, root: str, uses: set[str]) -> str | None:
    if join(root, "manage.py") in tree:
        return "python manage.py test"
    start = "" if join(root, "tests/__init__.py") in tree else " discover -s tests"
    return f"python -m unittest{start}" if "unittest" in uses else None


def _tools_and_dependencies(tree: Tree, root: str) -> set[str]:
    project, setup = read(tree, join(root, "pyproject.toml")), read(tree, join(root, "setup.cfg"))
    poetry = project["tool"]["poetry"]
    tables = [poetry["dependencies"], poetry["dev-dependencies"], project["tool"]]
    tables += [poetry["group"][group]["dependencies"] for group in poetry["group"].names]
    lists = [project["project"]["dependencies"], project["project"]["optional-dependencies"], setup["options"]]
    lists += [project["dependency-groups"], project["tool"]["uv"]["dev-dependencies"]]
    texts = [text for one in lists for text in one.texts] + [name for table in tables for name in table.names]
    texts += [tree.text(join(root, name)) for name in _REQUIREMENTS]
    texts += [text for name in ("install_requires", "extras_require") for text in literals(_setup(tree, root, name))]
    texts += [name.removeprefix("tool:") for name in setup.names]
    texts += [
        tool
        for tool in ("pytest", "mypy", "ruff")
        if tree.first(*(join(root, tool + end) for end in (".ini", ".toml")))
    ]
    texts += ["pytest"] * bool(tree.first(join(root, "conftest.py"), join(root, "tests/conftest.py")))
    return set(re.findall(r"(?m)^[ \t]*([\w.-]+)", "\n".join(texts).lower()))


def _setup(tree: Tree, root: str, keyword: str) -> str:
    return next((call.argument(None, keyword) for call in tree.matches(join(root, "setup.py"), SETUP)), "")


def _legacy_name(tree: Tree, root: str) -> str:
    return read(tree, join(root, "setup.cfg"))["metadata"]["name"].text or literal(_setup(tree, root, "name")) or ""


def console_scripts(tree: Tree, package: Package) -> Iterator[Seed]:
    project = read(tree, package.path("pyproject.toml"))
    tables = project["project"]["scripts"], project["project"]["gui-scripts"], project["tool"]["poetry"]["scripts"]
    lines = [f"{name}={table[name].text}" for table in tables for name in table.names]
    lines += read(tree, package.path("setup.cfg"))["options.entry_points"]["console_scripts"].text.splitlines()
    lines += literals(_setup(tree, package.root, "entry_points").partition("console_scripts")[2][1:].partition("]")[0])
    modules = Modules(tree, package)
    for line in lines:
        script = re.match(r"\s*([\w.-]+)\s*=\s*([\w.]+)(?::([\w.]+))?", line)
        if script and (path := modules.find(package.manifest, script[2])):
            name, entry = script[1], Entry(path, script[3], command=script[1])
            title = f"Python command {name}"
            yield Seed(title, "cli-command", "python-console-script", path, [path], [entry], name, shares=True)


ECOSYSTEM = Ecosystem(
    "Python",
    manifests=("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "manage.py", "pytest.ini"),
    read_package=read_package,
    finders=(
        console_scripts,
        decorated_routes,
        django_routes,
        by_path(
            "python-role",
            Role("Django commands of {}", "cli-command", r"(.+)/management/commands/"),
            Role("Migrations of {}", "service", r"(.+)/(?:migrations|alembic)/", ["database"]),
        ),
    ),
    settings=r"(?:tox|mypy)\.ini|requirements[\w/-]*\.(?:txt|in)|ruff\.toml|noxfile\.py",
)
