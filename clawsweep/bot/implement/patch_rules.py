"""The bot's rules for a patch, beyond the fix loop's own. The worker checks them, and the publisher again."""

import re
from collections.abc import Iterable, Sequence

from clawsweep.bot.config import CONFIG_NAME
from clawsweep.bot.implement.job import Blocked
from clawsweep.bot.target import Bot
from clawsweep.fix.commands import Check, Checks
from clawsweep.fix.patch import Rejected
from clawsweep.fix.pull_request.description import MEANINGS
from clawsweep.secrets import mask
from clawsweep.state.config import Commands
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import REPOSITORY_CONFIGS, Workspace

# What decides how the patch itself is checked, and workflows, which a push would run with the repository's secrets.
_RESERVED = re.compile(
    r"(?:^|/)(?:\.github/|\.clawpatch/|\.circleci/|\.buildkite/|(?:\.git(?:attributes|modules)|\.lfsconfig|CODEOWNERS)\Z)",
    re.IGNORECASE,
)


class _Listed(Checks):
    """Validation commands from the bot's config, of which the last runs the tests."""

    def __init__(self, workspace: Workspace, commands: Sequence[str]) -> None:
        super().__init__(workspace, Commands(test=commands[-1]), detect=False)
        self._first = [Check("lint", command) for command in commands[:-1]]

    def in_order(self) -> list[Check]:
        return [*self._first, *super().in_order()]


def configured_checks(bot: Bot, workspace: Workspace) -> Checks:
    listed = [command for command in bot.config.implement.validation_commands if command.strip()]
    checks = _Listed(workspace, listed) if listed else Checks(workspace, workspace.config.commands, detect=False)
    if not checks.in_order():
        raise Blocked("no validation command is configured: set implement.validationCommands")
    return checks


def check_places(paths: Iterable[str]) -> None:
    for path in paths:
        if _RESERVED.search(path) or path.lower() in (CONFIG_NAME, *REPOSITORY_CONFIGS):
            raise Rejected(f"{path} is a file that only a person may change")


def check_proof(patch: PatchAttempt, checks: Checks, *, needs_failing_test: bool) -> None:
    if patch.proof not in ("proven", *["validated"] * (not needs_failing_test)):
        raise Rejected(f"it is not proven: {MEANINGS[patch.proof]}")
    wanted = {mask(check.command) for check in checks.in_order()}
    passed = {result.command: result.passed for result in patch.commands_run if result.stage == "after"}
    if {result.command for result in patch.commands_run} != wanted or not all(map(passed.get, wanted)):
        raise Rejected("it did not pass exactly the configured validation commands")


def check_reviewed(paths: Iterable[str], reviewed: Sequence[str]) -> None:
    if missed := [path for path in paths if path not in reviewed]:
        raise Rejected(f"no review covered {missed[0]}; change only files that are written by hand")
