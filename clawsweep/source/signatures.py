"""Tells whether the arguments of a call fit the parameters of a function, by number and by name."""

from typing import NamedTuple

from clawsweep.text import plural


class Arguments(NamedTuple):
    positional: int
    keywords: tuple[str, ...] = ()


class Parameter(NamedTuple):
    name: str  # empty if it cannot be passed by name
    required: bool
    positional: bool


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    rest: bool = False
    keyword_rest: bool = False
    has_receiver: bool = False  # `self`, which is not among the parameters

    def objection(self, arguments: Arguments) -> str | None:
        """Returns why the call does not fit, in words that follow "the call"."""
        given = plural(arguments.positional, "positional argument")
        slots = [parameter for parameter in self.parameters if parameter.positional]
        if arguments.positional > len(slots) and not self.rest:
            return f"passes {given}, and it takes at most {len(slots)}"
        unfilled = slots[arguments.positional :] + [one for one in self.parameters if not one.positional]
        open_names, given_names = {parameter.name for parameter in unfilled}, set(arguments.keywords)
        for keyword in arguments.keywords:
            if not self.keyword_rest and keyword not in open_names:
                return f"passes `{keyword}`, which it cannot take by that name"
        needed = [one for one in self.parameters if one.required and one.name not in given_names]
        if (count := sum(parameter.positional for parameter in needed)) > arguments.positional:
            return f"passes {given}, and it needs {count}"
        return next((f"does not pass `{one.name}`" for one in needed if not one.positional), None)


ANYTHING = Signature((), rest=True, keyword_rest=True)
