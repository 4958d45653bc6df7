"""Seeded damage to text and to JSON values, for fuzzing."""

import re

_TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|\w+|\s+|.""")
_ODD_TOKENS = r""" "" '' "/" ".." "\u0000" "\ud800" "{" "!" [] {} () [[]] ["a"] {"a":1} {a=1}
null true -1 1e999 ... * ${ /* # . :: \ , ` é """
_ODD_TEXTS = [*_ODD_TOKENS.split(), *"\n\r\x0c\u2028\0"]
_ODD_VALUES = [None, True, 0, -1, 10**400, 1.5, float("nan"), float("inf"), "", "429", "\ud800", [], [[]], [1], {}]


def damaged_text(random, text):
    """With tokens lost, swapped, repeated or replaced, or cut short."""
    tokens = _TOKEN.findall(text)
    for _ in range(random.choice([1, 1, 2, 4, 10])):
        start = random.randrange(len(tokens) + 1)
        end = random.choice([start + 1] * 9 + [start + 2, start + 5, start + 20, None])
        odd, other = [random.choice(_ODD_TEXTS)], random.sample(tokens, min(len(tokens), 1))
        tokens[start:end] = random.choice([[], odd, odd, other, tokens[start:end] * 3])
    return "".join(tokens)


def damaged_files(random, files):
    chance = max(0.3, 1.5 / len(files))
    return {path: damaged_text(random, text) if random.random() < chance else text for path, text in files.items()}


def damaged_value(random, value):
    """With a value of another type somewhere inside it."""
    if not (value and isinstance(value, dict | list)) or random.random() < 0.2:
        return random.choice(_ODD_VALUES)
    copy = value.copy()
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = damaged_value(random, value[key])
    return copy
