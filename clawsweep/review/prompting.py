"""The prompts of one run, fitted to the provider, and the cache key of each unit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

from clawsweep.changes.target import Target
from clawsweep.context.lookups import PAGE, REQUESTS, changed_files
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
LOOKUPS = 60_000
CODE = 64_000
CONTEXT_FLOOR = 10_000
CONTEXT_CEILING = 32_000
RULES = 8_000
MESSAGES = 2_000
KNOWN = 6_000
INTENT = 6_000
FILES = 4_000
SMALLEST_PROMPT = 6_000  # no refusal splits prompts further, and one this small has no look-ups
_SMALL_PROMPT = 16_000  # a smaller one gets the brief instructions
_SMALLEST_ROOM = 1_200

UNDER_REVIEW = "# Code under review"
review_text = partial(prompt_text, package="review")


class Prompter:
    """Writes a run's prompts. `limit` is the most characters in one, with all its rounds."""

    def __init__(self, target: Target, request: ReviewRequest, limit: int | None) -> None:
        self._target = target
        self._guidance = mask(request.guidance.strip())
        self._intent = mask((request.intent or (target.change.description if target.change else "")).strip())
        is_small = limit is not None and limit < _SMALL_PROMPT
        looks_up = request.depth != "quick" and (limit is None or limit > SMALLEST_PROMPT)
        self._total = limit or PROMPT + LOOKUPS
        self._limit = min(self._total * 3 // 4 if looks_up else self._total, PROMPT)
        task = ["brief"] if is_small else ["change" if target.change else "audit", "scope"]
        self._about_lookups = f"{review_text('lookups')} The requests: {REQUESTS}" if looks_up else ""
        parts = map(review_text, [*(["deslopify"] if request.mode == "deslopify" else task), "reading", "answer"])
        self._instructions = "\n\n".join(filter(None, [*parts, self._about_lookups]))
        rules = Rules(target.trusted, target.index, target.workspace.config.review.rules)
        self._rules, self._versions = cache(rules.for_file), cache(rules.versions)
        self._room = self._limit - len(self._instructions) - len(self._guidance)
        if self._room < _SMALLEST_ROOM:
            hint = "Raise --context-tokens, or shorten --prompt-file."
            raise ClawsweepError(f"a prompt of {self._limit:,} characters has no room for code", Exit.USAGE, hint)
        self.code_limit = min(CODE, int(self._room * 0.55))
        self.lookup_page = min(PAGE, self._total // 8)

    def room_for_lookups(self, prompt: str) -> int:
        """The characters of look-ups that may follow this prompt, leaving some for the words between rounds."""
        return min(LOOKUPS, (self._total - len(prompt)) * 2 // 3) if self._about_lookups else 0

    def review(self, units: Sequence[UnitWithContext], known: Sequence[str]) -> str:
        """The first prompt of a review. Fixed text comes first, so that the provider's prompt cache hits."""
        tail = section("Known findings", _cut(quoted("\n".join(known)), self._share(KNOWN)))
        return self._assemble(self._instructions, units, [tail], ())

    def verify(self, units: Sequence[UnitWithContext], claims: str, cited: Sequence[Snippet]) -> str:
        """The prompt that asks to refute some claims about these units."""
        instructions = "\n\n".join([review_text("verify"), review_text("reading"), self._about_lookups]).strip()
        return self._assemble(instructions, units, [section("Claims", claims)], cited)

    def keys(self, units: Sequence[UnitWithContext], settings: str) -> dict[UnitWithContext, str]:
        """The cache key of each unit. Line numbers, commit messages and known findings are left out of it."""
        schema = Path(__file__).with_name("answers.py").read_text("utf-8")
        shared = digest(self._instructions, self._guidance, self._intent, schema, settings)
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
            section("What the author says that it does", _cut(quoted(self._intent), self._share(INTENT))),
            section("Other files of this change", self._other_files(paths)) if change else "",
            f"{UNDER_REVIEW}\n{code}",
        ]
        room = self._limit - sum(len(part) + 2 for part in (*head, *tail)) - 100
        usual = CONTEXT_FLOOR + len(code) // 3 if change else len(code) // 5
        most = CONTEXT_CEILING if change or extra else len(code) // 4
        context = render_context(units, min(usual + 8000 * bool(extra), most, room), min(most, room), extra)
        return "\n\n".join(filter(None, [*head, section("Context, not under review", context), *tail])) + "\n"

    def _other_files(self, paths: list[str]) -> str:
        lines = [f"> {line}" for line in changed_files(self._target, leave_out=paths)]
        fitting = sum(size <= self._share(FILES) for size in accumulate(len(line) + 1 for line in lines))
        more = [f"And {len(lines) - fitting:,} more, which `diff` lists."] if fitting < len(lines) else []
        return "\n".join([*lines[:fitting], *more]) or "None."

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
    """The commit messages as data. Each gets an equal share, so that one long message does not push out the rest."""
    share = max(MESSAGES // max(len(messages), 1), 100)
    lines = (
        [line for line in mask(message).splitlines() if line.strip() and "-by: " not in line] for message in messages
    )
    return "\n".join(quoted(_cut("\n".join(kept), share)) for kept in lines)
