"""Reads CMake files far enough to know each target's sources. Every branch of an `if` is taken, and nothing is run."""

import re
from collections.abc import Sequence

from clawsweep.mapping.ecosystem import below, folder_of, join, name_of, stem_of
from clawsweep.mapping.globs import fits, fixed_start
from clawsweep.mapping.queries import Match, Query, nested
from clawsweep.mapping.tree import Tree

from .targets import HERE, LONGEST_VALUE, Effort, Target

COMMANDS = Query(HERE / "cmake.scm", grammar="cmake")
_TOP = "\0"  # stands for the repository's root in absolute paths
_REFERENCE = re.compile(r"\$\{([\w.-]+)\}")
_MOST_DEPTH = 30
Variables = dict[str, str]  # lists are joined with semicolons, as in CMake


class CMake:
    def __init__(self, tree: Tree, top_file: str) -> None:
        self._tree = tree
        self.targets: dict[str, Target] = {}
        self._bodies: dict[Match | str, list[Match]] = {}  # the commands of each block and file
        self._functions: dict[str, Match] = {}
        self._effort, self._depth = Effort(top_file), 0
        self._enter(top_file, {"CMAKE_SOURCE_DIR": _absolute(folder_of(top_file))})

    def _enter(self, file: str, outer: Variables) -> None:
        here = _absolute(folder_of(file))
        if self._effort.allows(len(outer) // 100):
            self._include(file, outer | {"CMAKE_CURRENT_SOURCE_DIR": here, "CMAKE_CURRENT_LIST_FILE": file})

    def _include(self, file: str, variables: Variables) -> None:
        if file not in self._bodies:
            self._bodies[file] = []
            for command, around in nested(self._tree.matches(file, COMMANDS)):
                self._bodies.setdefault(around[-1] if around else file, []).append(command)
        before = variables.get("CMAKE_CURRENT_LIST_DIR", "")
        variables["CMAKE_CURRENT_LIST_DIR"] = _absolute(folder_of(file))
        self._run(self._bodies[file], variables)
        variables["CMAKE_CURRENT_LIST_DIR"] = before

    def _run(self, commands: Sequence[Match], variables: Variables) -> None:
        self._depth += 1
        for command in commands:
            if self._depth > _MOST_DEPTH or not self._effort.allows(1):
                break
            if words := self._expand(command.arguments, variables):
                self._step(command, words[0], words[1:], variables)
        self._depth -= 1

    def _step(self, command: Match, first: str, rest: list[str], variables: Variables) -> None:
        match name := command["command"].lower():
            case "project":
                variables |= {"PROJECT_NAME": first, "PROJECT_SOURCE_DIR": variables["CMAKE_CURRENT_SOURCE_DIR"]}
                variables[f"{first}_SOURCE_DIR"] = variables["PROJECT_SOURCE_DIR"]
            case "set":
                variables[first] = ";".join(rest[: rest.index("CACHE")] if "CACHE" in rest else rest)
            case "list" if first == "APPEND" and rest:
                variables[rest[0]] = ";".join([variables.get(rest[0], ""), *rest[1:]])[:LONGEST_VALUE]
            case "file" if first.startswith("GLOB") and rest:
                variables[rest[0]] = ";".join(map(_absolute, self._glob(rest[1:], variables, first != "GLOB")))
            case "aux_source_directory" if rest:
                variables[rest[0]] = ";".join(map(_absolute, self._glob([f"{first}/*.c*"], variables, False)))
            case "get_filename_component" if len(rest) > 1:
                variables[first] = {"NAME_WE": stem_of, "NAME": name_of}.get(rest[1], folder_of)(rest[0])
            case "add_subdirectory":
                self._enter(join(_path(first, variables), "CMakeLists.txt"), variables)
            case "include":
                self._include(_path(first, variables), variables)
            case "foreach":
                for item in self._items(rest, variables):
                    variables[first] = item
                    self._run(self._bodies.get(command, []), variables)
            case "function" | "macro":
                self._functions[first.lower()] = command
            case "add_executable" | "add_library" if not {"IMPORTED", "ALIAS"} & set(rest) and "$" not in first:
                target = Target(first, name == "add_executable", variables["CMAKE_CURRENT_LIST_FILE"], [])
                self.targets.setdefault(first, target).sources.extend(_path(word, variables) for word in rest)
            case "target_sources" if first in self.targets:
                self.targets[first].sources.extend(_path(word, variables) for word in rest)
            case _ if (function := self._functions.get(name)) and self._effort.allows(len(variables) // 100):
                self._call(function, [first, *rest], variables)

    def _call(self, function: Match, given: list[str], variables: Variables) -> None:
        names = function.arguments[1:]
        scope = variables if function["command"].lower() == "macro" else dict(variables)
        scope |= dict(zip(names, given, strict=False)) | {
            "ARGN": ";".join(given[len(names) :]),
            "ARGV": ";".join(given),
        }
        self._run(self._bodies.get(function, []), scope)

    def _glob(self, words: list[str], variables: Variables, is_recursive: bool) -> list[str]:
        globs = [_path(word, variables) for word in words if "." in name_of(word) or word.endswith("*")]
        globs = [join(folder_of(glob), "**", name_of(glob)) for glob in globs] if is_recursive else globs
        paths = self._tree.once("sorted paths", lambda: list(self._tree.paths))
        found = [glob for glob in globs if glob in self._tree]
        for glob in globs:
            near = below(paths, fixed_start(glob))
            if not self._effort.allows(len(near)):
                break
            found += [path for path in near if fits(path, glob)]
        return found

    def _expand(self, arguments: list[str], variables: Variables) -> list[str]:
        """Replaces the variables in arguments. An unknown one stays as written, so that no name is made up."""
        text = ";".join(argument.strip('"') for argument in arguments)
        for _ in range(2):  # a variable's name can hold another
            text = self._effort.expand(text, _REFERENCE, lambda found: variables.get(found[1], found[0]))
        words = [word for word in text.split(";") if word]
        return words if self._effort.allows(len(words)) else []

    def _items(self, words: list[str], variables: Variables) -> list[str]:
        if words[:2] == ["IN", "LISTS"]:
            return self._expand([f"${{{name}}}" for name in words[2:] if name in variables], variables)
        return [] if words[:1] == ["RANGE"] else words[2:] if words[:1] == ["IN"] else words


def _absolute(path: str) -> str:
    return f"{_TOP}/{path}"


def _path(word: str, variables: Variables) -> str:
    full = word if word.startswith(_TOP) else f"{variables['CMAKE_CURRENT_SOURCE_DIR']}/{word}"
    return join(full[1:].lstrip("/"))
