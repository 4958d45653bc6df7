"""Detects a project's languages and check commands, and writes its record and its first config file."""

import json
from collections import Counter
from pathlib import Path

from clawsweep.mapping.ecosystem import Package, name_of
from clawsweep.mapping.packages import find_packages
from clawsweep.mapping.tree import Tree
from clawsweep.repo.git import Git
from clawsweep.secrets import mask
from clawsweep.source.languages import language_of
from clawsweep.state.base import slug_id
from clawsweep.state.config import Commands, Config
from clawsweep.state.features import Detected, Project, ProjectGit
from clawsweep.state.files import write_atomically
from clawsweep.text import decode, json_text
from clawsweep.workspace import Workspace


def ensure_project(workspace: Workspace, tree: Tree | None = None) -> Project:
    """Returns the project record, which is detected and stored if there is none. Writes no config file."""
    if project := workspace.store.get(Project, "project"):
        return project
    with workspace.store.locked():
        workspace.store.save(project := _detect_project(workspace, tree or Tree(workspace)))
    return project


def initialise(workspace: Workspace, tree: Tree, force: bool, provider: str | None) -> Project:
    """Stores the project record, and writes a config file if there is none. Only `init` calls this."""
    with workspace.store.locked():
        stored = workspace.store.get(Project, "project")
        project = stored or ensure_project(workspace, tree)
        earlier = project.detected.commands
        if stored and (force or not workspace.config_path):
            fresh = _detect_project(workspace, tree)
            project.name, project.root_path = fresh.name, fresh.root_path
            project.git, project.detected = fresh.git, fresh.detected
            workspace.store.save(project)
        if not workspace.config_path:
            settings = Config(commands=project.detected.commands).as_json()
            del settings["provider"]["name"]  # written down, the default would count as the user's choice
            settings["provider"] = ({"name": provider} if provider else {}) | settings["provider"]
            workspace.store.write(config_path(workspace), json_text(settings))
        elif force:
            _refresh_commands(workspace.config_path, earlier, project.detected.commands)
    return project


def config_path(workspace: Workspace) -> Path:
    return workspace.config_path or workspace.store.path("config.json")


def detect_commands(tree: Tree) -> Commands:
    """Returns the commands that check the whole repository."""
    return _commands(_outermost_first(tree))


def _refresh_commands(path: Path, earlier: Commands, detected: Commands) -> None:
    """Updates the config's commands that are missing or still as detected earlier."""
    settings = json.loads(decode(path.read_bytes()).strip() or "{}")
    current, before = settings.get("commands", {}), earlier.as_json()
    updates = {name: new for name, new in detected.as_json().items() if current.get(name, before[name]) == before[name]}
    if current | updates != current:
        write_atomically(path, json_text(settings | {"commands": current | updates}))


def _outermost_first(tree: Tree) -> list[Package]:
    """Returns the packages at the root and then the others, each in order of size."""
    return sorted(find_packages(tree), key=lambda package: (bool(package.root), -len(package.files)))


def _commands(packages: list[Package]) -> Commands:
    """Returns the commands of the root's packages or, where there are none, of the only package below it."""
    able = [package for package in packages if any(package.commands.values())]
    chosen = able if len(able) == 1 else [package for package in able if not package.root]
    found = {name: command for package in chosen[::-1] for name, command in package.commands.items() if command}
    return Commands.model_validate(found)


def _detect_project(workspace: Workspace, tree: Tree) -> Project:
    packages = _outermost_first(tree)
    sources = (path for package in packages for path in (*package.files, *package.tests))
    languages = Counter(language.name for path in sources if (language := language_of(path)))
    git = _describe(workspace.git) if workspace.git else ProjectGit()
    declared = (package.name for package in packages if package.manifest and not package.root)
    name = mask(next(declared, name_of(git.remote_url or "").removesuffix(".git") or workspace.root.name))
    return Project(
        project_id=slug_id("prj", git.remote_url or str(workspace.root), name),
        name=name,
        root_path=str(workspace.root),
        git=git,
        detected=Detected(
            languages=[language for language, _ in languages.most_common()],
            frameworks=sorted({framework for package in packages for framework in package.frameworks}),
            package_managers=list(dict.fromkeys(package.manager for package in packages if package.manager)),
            commands=_commands(packages),
        ),
    )


def _describe(git: Git) -> ProjectGit:
    url, default = git.remote_url(), git.optional("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    return ProjectGit(
        remote_url=url and mask(url),
        default_branch=default and default.removeprefix("refs/remotes/origin/"),
        current_branch=git.branch(),
        head_sha=git.commit("HEAD"),
    )
