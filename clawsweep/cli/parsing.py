"""The class of every command. It takes the global flags before or after its name, and ignores no flag."""

from copy import copy
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from clawsweep import __version__

FLAGS = "clawsweep.flags"
_GIVEN = "clawsweep.given"


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value:
        context.meta.setdefault(FLAGS, {})[parameter.name] = value


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(__version__)
        context.exit()


def _global_options(*, hidden: bool) -> list[click.Parameter]:
    def option(*names: str, **settings: Any) -> click.Option:
        defaults: dict[str, Any] = {"callback": _remember, "expose_value": False, "hidden": hidden}
        return click.Option(names, **(defaults | settings))

    path = click.Path(path_type=Path)
    return [
        option("--root", type=path, help="The project's folder.  [default: the git top level]"),
        option("--state-dir", metavar="PATH", help="The state folder, from the root.  [default: .clawpatch]"),
        option("--config", type=path, help="The config file."),
        option("--json", is_flag=True, help="Print one JSON object."),
        option("--plain", is_flag=True, help="Print plain `key: value` lines."),
        option("-q", "--quiet", is_flag=True, help="Print no progress."),
        option("--no-color", is_flag=True, help="Use no colour, as NO_COLOR does."),
        option("--no-input", is_flag=True, help="Never ask a question."),
        option("-v", "--verbose", "--debug", is_flag=True, hidden=True),
        option("--version", is_flag=True, is_eager=True, callback=_print_version, help="Show the version and exit."),
    ]


class Command(click.Command):
    def __init__(self, name: str | None, *args: Any, **settings: Any) -> None:
        super().__init__(name, *args, **settings)
        self.context_settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
        self.params += _global_options(hidden=name != "clawsweep")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click would take `--json` in `--model --json` for the model's name.
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        names = {name for option in options for name in option.opts}
        valued = {name for option in options if not option.is_flag for name in option.opts}
        for flag, value in pairwise(args):
            if flag in valued and value in names:
                raise click.UsageError(f"{flag} needs a value, but is followed by {value}.", ctx)
        files = {name for option in options if isinstance(option.type, click.File) for name in option.opts}
        words = [word for arg in args for word in (arg.split("=", 1) if arg.startswith("--") else [arg])]
        readers = [flag for flag, value in pairwise(words) if value == "@-" or (value == "-" and flag in files)]
        if len(readers) > 1:
            raise click.UsageError(f"{readers[0]} and {readers[1]} cannot both read standard input.", ctx)
        _refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)


def _refuse_repeats(command: Command, context: click.Context, args: list[str]) -> None:
    """Raises if a flag that takes one value is given different ones, of which click would keep only the last."""
    if context.resilient_parsing:
        return
    # A twin of the command, in which each flag collects all that it is given.
    single = [
        param for param in command.params if isinstance(param, click.Option) and not (param.multiple or param.count)
    ]
    twin = copy(command)
    twin.params = [_collecting(param) if param in single else param for param in command.params]
    given = twin.make_parser(context).parse_args(list(args))[0]
    for param in single:
        values = given.get(param.name or "")
        # A global flag can come both before and after the command's name.
        earlier = context.meta.setdefault(_GIVEN, {}).setdefault(param.name, []) if param.callback is _remember else []
        earlier += values if isinstance(values, list) else []
        if len(set(earlier)) > 1:
            flag = max(param.opts, key=len)
            problem = f"contradicts {param.secondary_opts[0]}" if param.secondary_opts else "was given different values"
            raise click.UsageError(f"{flag} {problem}, and can take only one.", context)


def _collecting(option: click.Option) -> click.Option:
    twin = copy(option)
    twin.multiple = True
    return twin


class Group(Command, click.Group):
    command_class = Command
