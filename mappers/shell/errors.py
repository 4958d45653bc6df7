"""Rules for shell scripts that the grammar accepts and the shell does not."""

import re
from collections.abc import Iterator

from clawsweep.checks.syntax.faults import SHELL_COMMAND, Fault, field, nearest
from clawsweep.source.grammars import Node, first_line, text_of
from clawsweep.source.languages import Language

_OPENERS = {"then": "if|elif", "fi": "if", "do": "for|while|until|select", "done": "do", "esac": "case"}


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if (
        node.type == "command"
        and node.children[0].type == "command_name"
        and _is_stray(word := field(node, "name"), node)
    ):
        yield Fault(first_line(node), f"`{word}` belongs to nothing")
    elif node.type in ("if_statement", "elif_clause", "else_clause", "do_group", "compound_statement"):
        parts = [child for child in node.children if child.type != "comment"]
        for part, after in zip(parts, [*parts[1:], None], strict=True):
            is_last = after is None or after.type in ("fi", "done", "}", "elif_clause", "else_clause")
            if part.type in ("then", "else", "do", "{") and is_last:
                yield Fault(first_line(part), f"no command follows `{part.type}`")


def _is_stray(word: str, node: Node) -> bool:
    """Tells whether a keyword that was read as a command outnumbers its openers, since the grammar can misread one."""
    if word not in (*_OPENERS, "}"):
        return False
    script = re.sub(r"(?m)^[ \t]*#.*", "", text_of(nearest(node, ["program"]) or node))
    if word == "}":
        return script.count("}") > script.count("{")
    return len(re.findall(SHELL_COMMAND % word, script)) > len(re.findall(SHELL_COMMAND % _OPENERS[word], script))
