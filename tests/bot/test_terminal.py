import os
import pty
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import click

from tests.bot.implementing import VETTED
from tests.bot.sweeping import INCOHERENT, by_number
from tests.support import warm

INTERNALS = re.compile(r"\b[a-z]+=\S|\b[a-z]+[A-Z]\w*:|: (?:true|false|null)\b|\b[a-z]+_[a-z]+\b(?!\.py)|[{}]")


def on_terminal(project, args):
    def read():
        screen = b""
        with suppress(OSError):  # how Linux ends a terminal
            while chunk := os.read(ours, 65536):
                screen += chunk
        os.close(ours)
        return click.unstyle(screen.decode())

    ours, theirs = pty.openpty()
    with ThreadPoolExecutor(1) as pool, open(os.devnull) as nothing, open(theirs):
        screen = pool.submit(read)
        status = warm.run_on([nothing.fileno(), theirs, theirs], args, project.root, os.environ | {"COLUMNS": "80"})
    assert status == 0, screen.result()
    return screen.result()


def test_every_command_speaks_in_sentences(lane, github):
    answers = {1: VETTED, github.add_issue(): INCOHERENT, github.add_issue(): INCOHERENT}
    lane.codex.always(by_number(answers), having="work")
    lane.say()
    commands = {
        "bot init": "secret OPENAI_API_KEY",
        "sweep plan": "3 items due for review.",
        "sweep review --item-number 2": "1 reviewed, 1 proposed.",
        "sweep apply-artifacts": "1 filed.",
        "sweep run": "#3 proposed for closing",
        "sweep apply-decisions --dry-run": "#2 would be closed: incoherent.",
        "sweep apply-decisions --limit 1": "1 checked, 1 closed.",
        "sweep reconcile --dry-run": "2 items open.",
        "sweep dashboard": "Redrew the dashboard in README.md.",
        "sweep status": "Wrote the status",
        "intake --provider mock": "2 sorted.",
        "digest --provider mock": "Closed by the bot",
        "implement admit": "#1 disabled",
        "implement route --execute": "1 new command.",
        "implement dispatch": "Jobs to start: #1.",
        "implement work 1": "Fails with the new test alone",
        "implement publish 1": "Pull request: #4",
        "implement status 1": "Opened a pull request.",
        "implement post-reviews": "Posted 0 reviews.",
        "implement explain 1": "because keeper asked",
    }
    for command, expected in commands.items():
        screen = on_terminal(lane.home, command.split())
        assert expected in screen
        assert not INTERNALS.findall(re.sub(r"\S*/\S*", "", screen)), screen
