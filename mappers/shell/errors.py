"""Rules for shell scripts that the grammar accepts and the compiler does not."""

from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, field
from clawsweep.source.grammars import Node, first_line
from clawsweep.source.languages import Language

_CLOSING_WORDS = frozenset({"then", "else", "elif", "fi", "do", "done", "esac", "}"})


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if node.type == "command" and node.children[0].type == "command_name" and field(node, "name") in _CLOSING_WORDS:
        yield Fault(first_line(node), f"`{field(node, 'name')}` belongs to nothing")
    elif node.type in ("if_statement", "elif_clause", "else_clause", "do_group", "compound_statement"):
        parts = [child for child in node.children if child.type != "comment"]
        for part, after in zip(parts, [*parts[1:], None], strict=True):
            is_last = after is None or after.type in ("fi", "done", "}", "elif_clause", "else_clause")
            if part.type in ("then", "else", "do", "{") and is_last:
                yield Fault(first_line(part), f"no command follows `{part.type}`")
