"""No command ignores a flag that is given twice."""

import click
import pytest

from clawsweep.cli.main import COMMANDS, cli


def commands(group, names):
    for name in names:
        command = group.get_command(None, name)
        yield from commands(command, command.commands) if isinstance(command, click.Group) else ()
        yield command


def test_every_flag_that_takes_one_value_refuses_two():
    for command in commands(cli, COMMANDS):
        for option in command.params:
            if isinstance(option, click.Option) and not (option.is_flag or option.multiple):
                with pytest.raises(click.UsageError, match="different values"):
                    command.make_context(command.name, [option.opts[0], "1", f"{max(option.opts, key=len)}=2"])


def test_a_global_flag_counts_on_both_sides_of_the_command(project):
    assert "--state-dir was given" in project.run("--state-dir", "a", "status", "--state-dir", "b", status=2).stderr
    project.run("--state-dir", "a", "-q", "status", "--state-dir", "a", "-q")
