"""Choosing the commands that check a patch. They are configured or detected, and never come from a model."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import cache, partial
from typing import NamedTuple, Self

from clawsweep.fix.startup import cannot_start, has_program, runnable
from clawsweep.mapping.ecosystem import Ecosystem, Package, upwards
from clawsweep.mapping.packages import find_packages
from clawsweep.mapping.project import detect_commands
from clawsweep.mapping.tree import Tree
from clawsweep.repo.paths import folder_of
from clawsweep.source.languages import language_of
from clawsweep.state.config import Commands
from clawsweep.workspace import Workspace


class Check(NamedTuple):
    kind: str  # format, typecheck, lint or test
    command: str

    @property
    def rewrites(self) -> bool:
        return self.kind in ("format", "lint")


class Checks:
    """The commands that check a patch to `paths`. With `detect` off, only the configured commands run."""

    def __init__(
        self,
        workspace: Workspace,
        configured: Commands,
        paths: Collection[str] = (),
        *,
        detect: bool = True,
    ) -> None:
        self._configured = configured.as_json()
        tree = Tree(workspace, "commands") if detect else None
        self._detected = detect_commands(tree).as_json() if tree else {}
        self._packages = find_packages(tree) if tree else {}
        self._touched = self._packages_of(paths)
        self.nearest_tests: Sequence[str] = ()
        self._root = workspace.root
        self._runnable = cache(partial(runnable, root=workspace.root))

    def covering(self, paths: Iterable[str]) -> Self:
        """Return a copy that also has the commands of these files' packages, since a patch may reach into them."""
        wider = copy(self)
        wider._touched = self._touched | self._packages_of(paths)
        return wider

    def in_order(self) -> list[Check]:
        """Return the checks as they run: format, typecheck, lint, and then the tests, the narrowest first."""
        return self._adapted(self._wanted())

    def not_installed(self) -> list[str]:
        """Return the detected format, typecheck and lint commands that are left out for lack of their program."""
        return [check.command for check in self._wanted() if not self._adapted([check])]

    def require_programs(self) -> None:
        """Raise an error that says what to configure if a test command, or a configured one, has no program."""
        for check in self.in_order():
            if not has_program(check.command, self._root):
                raise cannot_start(check.kind, check.command)

    def _adapted(self, checks: Iterable[Check]) -> list[Check]:
        """Return the checks with each detected command changed to use the tools at hand, such as pytest without uv."""
        adapted = []
        for check in checks:
            command = check.command if self._set_by_hand(check.kind) else self._runnable(check.command)
            if command or check.kind == "test":
                adapted.append(Check(check.kind, command or check.command))
        return adapted

    def _wanted(self) -> list[Check]:
        static = [Check(kind, command) for kind in ("format", "typecheck", "lint") for command in self._commands(kind)]
        in_package = [path for path in self.nearest_tests if self._package_of(path) in self._touched]
        tests = [*self._narrow(in_package or self.nearest_tests), *self._commands("test")]
        return list({check.command: check for check in (*static, *(Check("test", each) for each in tests))}.values())

    def for_tests(self, paths: Sequence[str]) -> list[Check]:
        """Return the commands that run these test files: one for each where its runner allows, else the suite."""
        commands = list(self._narrow(paths)) or list(self._commands("test"))[:1]
        return self._adapted(Check("test", command) for command in dict.fromkeys(commands)) if paths else []

    def _commands(self, kind: str) -> Iterator[str]:
        if self._set_by_hand(kind):
            yield self._configured[kind]
            return
        yield from (command for package in self._touched if (command := package.commands.get(kind)))
        if (command := self._detected.get(kind)) and not self._is_foreign(kind, command):
            yield command

    def _is_foreign(self, kind: str, command: str) -> bool:
        """Say whether a root command belongs to another ecosystem, as `npm test` does for a Python package."""
        kin = (package for package, ecosystem in self._packages.items() if ecosystem in self._touched.values())
        has_tests = self._touched and all(package.commands.get("test") for package in self._touched)
        return bool(has_tests) and all(package.commands.get(kind) != command for package in kin)

    def _narrow(self, paths: Sequence[str]) -> Iterator[str]:
        if self._set_by_hand("test"):
            return
        for path in paths:
            if language_of(path) and (package := self._package_of(path)):
                yield from filter(None, [package.test_command(path)])

    def _set_by_hand(self, kind: str) -> bool:
        """Say whether the user wrote this command. It then replaces the detected ones, which may lack set-up."""
        return self._configured[kind] not in (None, self._detected.get(kind))

    def _packages_of(self, paths: Iterable[str]) -> dict[Package, Ecosystem]:
        return {package: self._packages[package] for path in paths if (package := self._package_of(path))}

    def _package_of(self, path: str) -> Package | None:
        """Return a file's package, judged by folder and language because the file may be new."""
        language = language_of(path)
        for folder in upwards(folder_of(path)):
            for package in (package for package in self._packages if package.root == folder):
                known = filter(None, map(language_of, (*package.files, *package.tests)))
                if language is None or any(other.family == language.family for other in known):
                    return package
        return None
