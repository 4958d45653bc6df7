"""The calls that say how the work tree stands for `fix`. Every command uses them, so they load no model or parser."""

from clawsweep.fix.worktree import fix_command, uncommitted_work, warn_of_unfinished_fix

__all__ = ["fix_command", "uncommitted_work", "warn_of_unfinished_fix"]
