"""Tells a change that only adds type hints, which Python does not enforce, from a change of a signature."""

import ast
import warnings


def only_adds_hints(old: str, new: str) -> bool:
    """Says whether two headers of a function differ only by hints in places that had none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            before, after = (ast.parse(f"{header.lstrip()}\n ...").body[0] for header in (old, new))
        _drop_first_hints(before, after)
        return ast.dump(before) == ast.dump(after)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _drop_first_hints(before: ast.stmt, after: ast.stmt) -> None:
    for earlier, later in zip(_hinted(before), _hinted(after), strict=False):
        field = "annotation" if isinstance(later, ast.arg) else "returns"
        if getattr(earlier, field, None) is None:
            setattr(later, field, None)


def _hinted(function: ast.stmt) -> list[ast.AST]:
    return [function, *(node for node in ast.walk(function) if isinstance(node, ast.arg))]
