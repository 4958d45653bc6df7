"""The outline of a notebook: that of its Python code, and a block for each cell."""

from clawsweep.repo.notebooks import cells_of
from clawsweep.source.languages import languages
from clawsweep.source.outline import Outline, Symbol, extract_outline


def read_outline(text: str) -> Outline:
    """Returns the outline of a notebook's code. A cell qualifies no name, since all cells share one scope."""
    if not (cells := cells_of(text)):
        return Outline([], [])
    code = extract_outline(languages()[".py"], text)
    blocks = [Symbol(f"cell {n}", f"cell {n}", "block", first, first, first, last, False) for n, first, last in cells]
    firsts = {first for _, first, _ in cells}
    # The comment that numbers a cell is no part of the declaration below it.
    symbols = [
        one._replace(start=one.start + (one.start < one.line and one.start + 1 in firsts)) for one in code.symbols
    ]
    return Outline(sorted([*blocks, *symbols], key=lambda one: (one.start, -one.end)), code.imports)
