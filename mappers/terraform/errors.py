"""Rules for Terraform that the grammar accepts and the compiler does not."""

from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, children, declared_twice
from clawsweep.source.grammars import Node, text_of
from clawsweep.source.languages import Language

_NAMED_BLOCKS = ("resource", "data", "module", "variable", "output")


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if node.type == "body":
        yield from declared_twice(children(node, "attribute", "identifier"))
    elif node.type == "config_file":
        blocks = [block for block in children(node, "body", "block") if text_of(block.children[0]) in _NAMED_BLOCKS]
        names = (name for block in blocks for name in children(block, "string_lit")[-1:])
        yield from declared_twice(names, lambda block: tuple(map(text_of, children(block, "identifier string_lit"))))
