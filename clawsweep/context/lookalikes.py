"""Sources of context for an edit that may be needed in more places: the lines that read like those it replaced."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from clawsweep.context.snippets import ESSENTIAL, GUESS_DISCOUNT, Snippet, around_use
from clawsweep.context.subject import Subject
from clawsweep.repo.grep import Hit
from clawsweep.repo.policy import is_test
from clawsweep.source.languages import language_of
from clawsweep.source.resolve import COMMENT
from clawsweep.source.resolve.declarations import can_see, shared_folders
from clawsweep.source.resolve.guesses import is_distinctive
from clawsweep.text import overlap

_TOKEN = re.compile(r"\w+|[^\w\s(){},;.$]+")
_COPY = 0.75  # the share of their tokens that two copies of a line have in common
_SIMILAR = 0.5  # enough for a line with a rare word and all that the edit took out
_SHORT, _LONG = 5, 9  # tokens; a shorter line is alike by chance
_RARE = 12  # lines that hold a word
_RARE_IF_DROPPED = 60  # the change may be moving away from it
_IDIOM = 30  # a short line whose word is on more lines than this is only how the project writes things
_MOST_COMPARED = 400
_MOST_ADDED = 200
_MOST_SHOWN = 3
_FEW_LEFT = 6  # where more calls are left, the change is not moving away from the function


def lines_like_the_replaced(subject: Subject) -> Iterator[Snippet]:
    """Yields the lines of product code that are more like a line which the unit replaced than like its new lines."""
    unit, index = subject.unit, subject.index
    if not (subject.replaced and unit.added and (new := unit.file.new)):
        return
    added = [_tokens(new.raw_lines(line, line)) for line in unit.added[:_MOST_ADDED]]
    likeness: dict[Hit, float] = {}
    for text, words in subject.replaced.items():
        dropped = _tokens(text) - max(added, key=lambda tokens: overlap(tokens, _tokens(text)))
        for word, hits in index.mentions(words).items():
            is_rare = len(hits) <= (_RARE if any(word in tokens for tokens in added) else _RARE_IF_DROPPED)
            for hit in hits if len(hits) <= _MOST_COMPARED else ():
                share = overlap(_tokens(text), _tokens(hit.text))
                is_copy = share >= _COPY and len(_tokens(text)) >= (_SHORT if len(hits) <= _IDIOM else _LONG)
                takes_the_edit = share >= _SIMILAR and bool(dropped) and dropped <= _tokens(hit.text)
                if is_copy or (is_rare and (takes_the_edit or _shares_another_name(text, hit.text, word))):
                    likeness[hit] = max(share, likeness.get(hit, 0))
    left = (
        (file, hit)
        for hit in sorted(likeness, key=lambda hit: (-likeness[hit], -shared_folders(new.path, hit.path)))
        if not (is_test(hit.path) or COMMENT.match(hit.text))
        and can_see(new.language, language_of(hit.path))
        and all(overlap(tokens, _tokens(hit.text)) <= likeness[hit] for tokens in added)
        and _tokens(hit.text) not in added
        and (file := index.file(hit.path))
        and hit.line not in file.import_lines
        and not (file is new and (hit.line in unit.shown or hit.line in unit.file.added))
    )
    for place, (file, hit) in enumerate(islice(left, _MOST_SHOWN)):
        rank = ESSENTIAL + GUESS_DISCOUNT - 10 * place
        yield from around_use(file, hit.line, rank, "reads like a line that the change replaced", exact=False)


def calls_like_the_abandoned(subject: Subject) -> Iterator[Snippet]:
    """Yields the few calls that are left of a function that the unit's file has stopped calling."""
    for callee, name in subject.abandoned_calls.items():
        written = re.compile(rf"(?<![\w.]){re.escape(callee)}\(")
        hits = [hit for hit in subject.index.mentions([name])[name] if written.search(hit.text)]
        left = [hit for hit in hits if not (is_test(hit.path) or COMMENT.match(hit.text))]
        for place, hit in enumerate(left[:_MOST_SHOWN] if len(left) <= _FEW_LEFT else ()):
            if file := subject.index.file(hit.path):
                rank = ESSENTIAL + GUESS_DISCOUNT - 10 * place
                yield from around_use(file, hit.line, rank, f"still calls {callee}", exact=False)


@lru_cache(4096)
def _tokens(line: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(line[:300]))


def _shares_another_name(replaced: str, line: str, word: str) -> bool:
    """Says whether two lines that hold a word also share a name of several words, or call the same function."""
    shared = _tokens(replaced) & _tokens(line) - {word}
    return any(is_distinctive(name) or (len(name) > 5 and f"{name}(" in replaced) for name in shared)
