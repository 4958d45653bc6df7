"""Reads the programs and libraries of a `Makefile.am`."""

import re
from collections.abc import Iterator

from clawsweep.mapping.ecosystem import folder_of, join
from clawsweep.mapping.queries import Query
from clawsweep.mapping.tree import Tree

from .targets import HERE, Effort, Target


def _assignments_only(text: str) -> str:
    """Removes all but the assignments, since Automake's conditionals would derail the grammar of Make."""
    return "".join(re.findall(r"(?m)^ *([\w@]+[ \t]*[+:]?=.*\n)", re.sub(r"\\\n", " ", text) + "\n"))


ASSIGNMENTS = Query(HERE / "automake.scm", (b"_PROGRAMS", b"LIBRARIES"), "make", _assignments_only)
_REFERENCE = re.compile(r"\$[({](\w+)[)}]")


def automake_targets(tree: Tree, makefile: str) -> Iterator[Target]:
    values = {"srcdir": ["."]}
    for match in tree.matches(makefile, ASSIGNMENTS):
        values.setdefault(match["name"], []).append(match["value"].partition("#")[0].strip())
    variables, effort = {name: " ".join(parts) for name, parts in values.items()}, Effort(makefile)

    def words(name: str) -> list[str]:
        text = variables.get(name, "")
        for _ in range(3):
            text = effort.expand(text, _REFERENCE, lambda found: variables.get(found[1], ""))
        found = text.split()
        return found if effort.allows(len(found)) else []

    for variable in variables:
        if variable.endswith(("_PROGRAMS", "_LTLIBRARIES", "_LIBRARIES")):
            for name in words(variable):
                canonical = re.sub(r"[^\w@]", "_", name)
                sources = words(f"{canonical}_SOURCES") + words(f"dist_{canonical}_SOURCES") or [f"{name}.c"]
                paths = [join(folder_of(makefile), source) for source in sources]
                yield Target(re.sub(r"\.l?a\Z", "", name), variable.endswith("_PROGRAMS"), makefile, paths)
