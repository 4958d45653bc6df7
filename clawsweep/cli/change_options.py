"""The flags that name the change to review."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from clawsweep.repo.change import ChangeChoice

_OPTIONS = (
    click.option("--since", metavar="REF", help="Review the commits since the merge base with REF."),
    click.option("--include-dirty", is_flag=True, help="Review staged, unstaged and untracked work."),
    click.option("--staged", is_flag=True, help="Review what is staged."),
)


def change_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags, and pass them on as one argument, `change`, which is None if they name nothing."""

    @wraps(command)
    def gather(since: str | None, include_dirty: bool, staged: bool, **values: Any) -> Any:
        return command(change=_choice(since, include_dirty, staged), **values)

    for option in reversed(_OPTIONS):
        option(gather)
    return gather


def _choice(since: str | None, include_dirty: bool, staged: bool) -> ChangeChoice | None:
    if staged and include_dirty:
        raise click.UsageError("--staged and --include-dirty exclude each other.")
    if since == "":
        raise click.UsageError("--since is empty. Is a variable unset?")
    if not (since or staged or include_dirty):
        return None
    return ChangeChoice(since, include_dirty=include_dirty, staged=staged, own_commits=False)
