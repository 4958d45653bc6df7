"""A question that can be answered only with a tool of ours. As a program, it asks the provider that it is given."""

import os
import sys
from pathlib import Path

from clawsweep.providers.base import Answer, Tool
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.config import ProviderConfig


class Word(Answer):
    word: str
    times: int | None


class Said(Answer):
    said: str


SHOUT = Tool("shout", "Returns a word in capitals.", Word, lambda given: given.word.upper() * (given.times or 1))


def runner(name, **choice):
    return Runner(ProviderChoice(name, os.environ.get("CLAWPATCH_MODEL"), **choice), ProviderConfig(), Path())


def ask(asked, tool=SHOUT):
    return asked.ask("shout", "Shout a word.", Said, tools=[tool]).said


if __name__ == "__main__":
    print(ask(runner(sys.argv[1])))
