"""The entry point: finds the command, runs it, and turns every failure into one message and an exit status."""

import atexit
import gc
import io
import os
import signal
import sys
from importlib import import_module

import click

from clawsweep.cli.parsing import Group
from clawsweep.errors import ClawsweepError, Exit

# Listed here so that `--help` imports no command. Each is `command` in the module of its name.
COMMANDS = {
    "review": "Review the current branch's change, or features.",
    "ci": "Review a pull request or a push, and gate it.",
    "list": "List the open findings, one on each line.",
    "next": "Show the finding to work on next.",
    "show": "Show findings in full.",
    "triage": "Dismiss, reopen or close findings.",
    "fix": "Fix findings one at a time, with proof.",
    "open-pr": "Open the pull request for a patch.",
    "revalidate": "Ask whether findings still hold.",
    "report": "Write the findings as Markdown, JSON, SARIF, GitLab or HTML.",
    "status": "Say what is reviewed, what is open, and what to do next.",
    "mcp": "Serve reviews to a coding agent over MCP.",
    "skill": "Teach a coding agent to review with clawsweep.",
    "map": "Divide the repository into features.",
    "init": "Write a config file with the detected commands.",
    "doctor": "Check git, config, state and providers.",
    "merge": "Merge the shards of a whole-repository review.",
    "clean-locks": "Clear the feature locks that clawpatch left.",
    "completion": "Print the shell completion script.",
    "sweep": "Bot: review a GitHub backlog and propose closes.",
    "intake": "Bot: sort new issues.",
    "digest": "Bot: write the daily digest.",
    "implement": "Bot: turn a vetted issue into a pull request.",
    "bot": "Bot: write its config and workflows.",
}


class Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"clawsweep.cli.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


# click looks in `commands` for what a mistyped name may mean.
@click.group("clawsweep", cls=Commands, commands=dict.fromkeys(COMMANDS), invoke_without_command=True)
@click.pass_context
def cli(context: click.Context) -> None:
    """Review a branch before its pull request. Start with `clawsweep review`."""
    if context.invoked_subcommand is None:
        context.invoke(import_module("clawsweep.cli.status").command)


def main() -> None:
    # A run is short and makes few cycles. Collecting them, and freeing all at its end, took a tenth of its time.
    gc.set_threshold(1_000_000)
    ended: list[int] = []
    atexit.register(lambda: ended and os._exit(ended[0]))  # registered first, it runs after every other
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a character of the source
        sys.stdout.reconfigure(errors="backslashreplace")
    ended.append(_run())
    sys.exit(ended[0])


def _run() -> int:
    try:
        status = cli.main(prog_name="clawsweep", standalone_mode=False)
        sys.stdout.flush()
    except ClawsweepError as error:
        return _failed(error.message, error.status, error.hint)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "clawsweep"
        return _failed(error.format_message(), Exit.USAGE, f"See `{path} --help`.")
    except (click.Abort, KeyboardInterrupt):
        import_module("clawsweep.processes").kill_running()
        return _failed("interrupted", Exit.INTERRUPTED, "Run it again to go on from here.")
    except BrokenPipeError:
        return Exit.FAILURE
    except OSError as error:
        return _failed(str(error), Exit.FAILURE, "Check free space and permissions there, then run it again.")
    return status or 0


def _failed(message: str, status: Exit, hint: str) -> Exit:
    from clawsweep.output import escape
    from clawsweep.secrets import mask

    label = "waiting" if status == Exit.WAITING else "error"
    click.echo(escape.block(mask(f"{label}: {message}\n{hint}".rstrip())), err=True)
    return status
