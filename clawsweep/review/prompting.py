"""The prompts of one run, fitted to the provider, and the cache key of each unit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from clawsweep.changes.target import Target
from clawsweep.context.render import render_context, render_units
from clawsweep.context.rules import Rules
from clawsweep.context.sources import Snippet, UnitWithContext
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.prompts import prompt_text
from clawsweep.review.request import ReviewRequest
from clawsweep.secrets import mask
from clawsweep.source.excerpts import quoted, section
from clawsweep.text import digest

# In characters.
PROMPT = 120_000
CODE = 64_000
CONTEXT_FLOOR = 10_000
CONTEXT_CEILING = 32_000
RULES = 8_000
MESSAGES = 2_000
KNOWN = 6_000
_SMALLEST_ROOM = 1_200

UNDER_REVIEW = "# Code under review"
review_text = partial(prompt_text, package="review")


class Prompter:
    def __init__(self, target: Target, request: ReviewRequest, limit: int | None) -> None:
        self._target = target
        self._limit = min(limit or PROMPT, PROMPT)
        self._guidance = mask(request.guidance.strip())
        task = "deslopify" if request.mode == "deslopify" else "change" if target.change else "audit"
        self._instructions = "\n\n".join(map(review_text, (task, "reading", "answer")))
        rules = Rules(target.trusted, target.index.snapshot, target.workspace.config.review.rules)
        self._rules, self._versions = cache(rules.for_file), cache(rules.versions)
        self._room = self._limit - len(self._instructions) - len(self._guidance)
        if self._room < _SMALLEST_ROOM:
            hint = "Raise --context-tokens, or shorten --prompt-file."
            raise ClawsweepError(f"a prompt of {self._limit:,} characters has no room for code", Exit.USAGE, hint)
        self.code_limit = min(CODE, int(self._room * 0.55))

    def review(
        self, units: Sequence[UnitWithContext], known: Sequence[str], asked_for: Sequence[Snippet] | None = None
    ) -> str:
        """Fixed text comes first, so that the provider's prompt cache hits."""
        tail = [section("Known findings", _cut(quoted("\n".join(known)), self._share(KNOWN)))]
        if asked_for is not None:
            tail.append("What you asked for is now in the context, as far as it exists. Give your whole, final answer.")
        return self._assemble(self._instructions, units, tail, asked_for or ())

    def verify(self, units: Sequence[UnitWithContext], claims: str, named: Sequence[Snippet]) -> str:
        instructions = "\n\n".join(map(review_text, ("verify", "reading")))
        return self._assemble(instructions, units, [section("Claims", claims)], named)

    def keys(self, units: Sequence[UnitWithContext], settings: str) -> dict[UnitWithContext, str]:
        """Line numbers, commit messages and known findings stay out, so that they cost no call."""
        schema = Path(__file__).with_name("answers.py").read_text("utf-8")
        shared = digest(self._instructions, self._guidance, schema, settings)
        about_file = cache(lambda path: digest(path, *self._rules(path).values(), *self._versions(path)))
        seen: Counter[str] = Counter()
        keys = {}
        for unit in units:
            rows = (f"{row.current:d}{row.changed:d}{unit.text_of(row)}" for row in unit.rows)
            text = "\n".join(rows).rstrip().removesuffix("\n11").removesuffix("\n11")  # blank lines that follow it
            context = sorted(
                {f"{each.file.path}\n{each.file.raw_lines(each.start, each.end)}" for each in unit.context}
            )
            key = digest(shared, about_file(unit.file.path), unit.file.renamed_from or "", text, *unit.notes, *context)
            seen[key] += 1
            keys[unit] = f"{key[:32]}{seen[key]}"
        return keys

    def _assemble(
        self, instructions: str, units: Sequence[UnitWithContext], tail: list[str], extra: Sequence[Snippet]
    ) -> str:
        paths = list(dict.fromkeys(unit.file.path for unit in units))
        code = render_units(units)
        change = self._target.change
        head = [
            instructions,
            section("Guidance from the user", self._guidance),
            review_text("cuda") if any(path.endswith((".cu", ".cuh")) for path in paths) else "",
            section("Project rules", self._rules_text(paths)),
            section("Declared versions", quoted("\n".join(_unique(map(self._versions, paths))[:6]))),
            section("Commit messages", _cut(_messages(change.messages if change else []), self._share(MESSAGES))),
            f"{UNDER_REVIEW}\n{code}",
        ]
        room = self._limit - sum(len(part) + 2 for part in (*head, *tail)) - 100
        usual = CONTEXT_FLOOR + len(code) // 3 if change else len(code) // 5
        most = CONTEXT_CEILING if change or extra else len(code) // 4
        context = render_context(units, min(usual + 8000 * bool(extra), most, room), min(most, room), extra)
        return "\n\n".join(filter(None, [*head, section("Context, not under review", context), *tail])) + "\n"

    def _rules_text(self, paths: list[str]) -> str:
        rules = {source: text for path in paths for source, text in self._rules(path).items()}
        room, parts = self._share(RULES), {}
        # Short rules stay whole, and long ones share what is left.
        for left, source in zip(
            range(len(rules), 0, -1), sorted(rules, key=lambda each: len(rules[each])), strict=True
        ):
            parts[source] = _cut(quoted(f"[{source}]\n{rules[source]}"), room // left)
            room -= len(parts[source])
        return "\n".join(parts[source] for source in rules)

    def _share(self, usual: int) -> int:
        return min(usual, self._room // 10)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: max(most - 6, 0)]} [...]"


def _unique(lists: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(item for items in lists for item in items))


def _messages(messages: list[str]) -> str:
    """Each gets an equal share, so that one long message does not push out the rest."""
    share = max(MESSAGES // max(len(messages), 1), 100)
    lines = (
        [line for line in mask(message).splitlines() if line.strip() and "-by: " not in line] for message in messages
    )
    return "\n".join(quoted(_cut("\n".join(kept), share)) for kept in lines)
