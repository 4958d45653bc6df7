"""The rules that a patch must meet before any of it is written to the user's files."""

import ast
import json
import warnings
from collections.abc import Callable, Collection, Sequence

from clawsweep.fix.contents import plain_place
from clawsweep.fix.patch import Edit, Rejected
from clawsweep.fix.test_changes import check_tests_kept, tests_in
from clawsweep.mapping.manifests import parse_toml
from clawsweep.repo.policy import is_test
from clawsweep.repo.private_copy import is_withheld
from clawsweep.source import grammars
from clawsweep.source.index import Index
from clawsweep.source.languages import language_of, suffix_of
from clawsweep.workspace import Workspace

MAX_FILES = 30
# These are stricter than a grammar, which lets wrong indentation through, for one.
_PARSERS: dict[str, Callable[[str], object]] = {".py": ast.parse, ".json": json.loads, ".toml": parse_toml}


def check_patch(
    workspace: Workspace, index: Index, edits: Sequence[Edit], scope: Collection[str] | None, *, needs_source: bool
) -> None:
    """Raise Rejected if the patch breaks a rule. It may add tests, and correct one that `scope` names."""
    if not edits:
        raise Rejected("the provider changed nothing")
    if len(edits) > MAX_FILES:
        raise Rejected(f"it changes {len(edits)} files, over the limit of {MAX_FILES}")
    for edit in edits:
        _check_place(workspace, index, edit)
        if edit.after is None or (edit.before and not edit.after.strip()):
            raise Rejected(f"it deletes {edit.path}")
        if scope is not None and edit.path not in scope and not is_test(edit.path):
            raise Rejected(f"{edit.path} is outside the scope: change only the files listed, and add tests")
        if (error := _syntax_error(edit.path, edit.after)) and not _syntax_error(edit.path, edit.before):
            raise Rejected(f"{edit.path} no longer parses: {error}")
        if not (scope and edit.path in scope and is_test(edit.path)):
            check_tests_kept(edit)
    if needs_source and tests_in(edits) == list(edits):
        raise Rejected("it changes only tests, and fixes nothing")


def _check_place(workspace: Workspace, index: Index, edit: Edit) -> None:
    file = plain_place(workspace.root, edit.path)
    if is_withheld(index.policy, edit.path) or file.is_relative_to(workspace.store.folder):
        raise Rejected(f"{edit.path} is a file that a fix may not write")
    if edit.before is not None and not file.exists():
        raise Rejected(f"{edit.path} is not checked out")
    if edit.before is None:
        if file.exists():
            raise Rejected(f"it would overwrite {edit.path}, which the provider was not shown")
        if workspace.git and workspace.git.optional("check-ignore", "--", f"./{edit.path}"):
            raise Rejected(f"git ignores {edit.path}")


def _syntax_error(path: str, text: str | None) -> str | None:
    if text is None:
        return None
    problem = None
    if parser := _PARSERS.get(suffix_of(path)):
        try:
            with warnings.catch_warnings(action="ignore"):
                parser(text)
            return None
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:  # the last two for deep nesting
            problem = str(error)
    if language := language_of(path):
        node = grammars.parse(language.grammar, text)
        if node.has_error:
            while inner := next((child for child in node.children if child.has_error), None):
                node = inner
            return problem or f"see line {grammars.first_line(node)}"
        # The project may be written for a later Python than the one that runs this.
        return problem if problem and "indent" in problem else None
    return problem
