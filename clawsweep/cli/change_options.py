"""The flags that name the change to review."""

import re
from collections.abc import Callable
from functools import wraps
from itertools import combinations
from pathlib import Path
from typing import IO, Any

import click

from clawsweep.api.reviews import ChangeChoice, PatchFile

MAX_PATCH_BYTES = 50_000_000
# Each flag, and the later ones that may be given with it.
_GOES_WITH = {
    "base": ("pr", "patch", "include-dirty", "staged"),
    "commit": (),
    "range": (),
    "pr": (),
    "patch": (),
    "since": ("include-dirty", "staged"),
    "include-dirty": (),
    "staged": (),
}
_OPTIONS = (
    click.option("--base", metavar="REF", help="Compare with this branch, not the one that git has on record."),
    click.option("--commit", metavar="REF", help="Review one commit."),
    click.option("--range", metavar="A..B", help="Review the commits of B since it left A."),
    click.option("--pr", metavar="NUMBER", help="Review an open pull or merge request, without checking it out."),
    click.option("--patch", type=click.File("rb"), help="Review a patch, without applying it; - is stdin."),
    click.option("--since", metavar="REF", help="Review the commits since the merge base with REF."),
    click.option("--include-dirty", is_flag=True, help="Review staged, unstaged and untracked work."),
    click.option("--staged", is_flag=True, help="Review what is staged."),
)


def change_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, and passes them on as one argument, `change`, which is None if they name nothing."""

    @wraps(command)
    def gather(**values: Any) -> Any:
        flags = {name: values.pop(name.replace("-", "_")) for name in _GOES_WITH}
        given = {name: value for name, value in flags.items() if value not in (None, False)}
        return command(change=_choice(given) if given else None, **values)

    for option in reversed(_OPTIONS):
        option(gather)
    return gather


def _choice(given: dict[str, Any]) -> ChangeChoice:
    for name, value in given.items():
        if value == "":
            raise click.UsageError(f"--{name} is empty. Is a variable unset?")
    for first, second in combinations(given, 2):
        if second not in _GOES_WITH[first]:
            raise click.UsageError(f"--{first} and --{second} exclude each other.")
    if "range" in given:
        if not (ends := re.fullmatch(r"(.*?)\.\.\.?(.*)", given["range"])) or not any(ends.groups()):
            raise click.UsageError("--range needs two commits, as in main..topic.")
        return ChangeChoice(ends[1] or "HEAD", ends[2] or "HEAD")
    # Like a plain `review`, one against a named base takes uncommitted work. `ci` takes only commits.
    whole_branch = list(given) == ["base"] and click.get_current_context().command.name != "ci"
    return ChangeChoice(
        since=given.get("since"),
        include_dirty="include-dirty" in given or whole_branch,
        staged="staged" in given,
        own_commits="base" in given,
        base=given.get("base"),
        commit=given.get("commit"),
        pull=given.get("pr"),
        patch=_read_patch(given["patch"]) if "patch" in given else None,
    )


def _read_patch(file: IO[bytes]) -> PatchFile:
    if len(content := file.read(MAX_PATCH_BYTES + 1)) > MAX_PATCH_BYTES:
        raise click.UsageError(f"--patch is over the limit of {MAX_PATCH_BYTES:,} bytes.")
    return PatchFile("on standard input" if file.fileno() == 0 else Path(file.name).name, content)
