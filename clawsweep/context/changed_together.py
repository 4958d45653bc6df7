"""A source of context from git's history: the files that are usually changed together with a unit's file."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from clawsweep.context.snippets import GUESS_DISCOUNT, LEFTOVER, Snippet, around_use
from clawsweep.context.subject import Subject
from clawsweep.repo.policy import is_test
from clawsweep.repo.snapshots import Snapshot
from clawsweep.source.index import WORD
from clawsweep.source.resolve import COMMENT
from clawsweep.source.resolve.guesses import is_distinctive

_COMMITS = 300
_LARGEST_COMMIT = 15  # files; a sweeping change says nothing about which belong together
_LEAST_TOGETHER = 4
_LEAST_SHARE = 0.5
_LEAST_SHARED_WORDS = 2  # one is chance
_MOST_PARTNERS = 2


def files_changed_together(subject: Subject) -> Iterator[Snippet]:
    """Yields, from each file that most commits of the unit's file also changed, the line most like the changed ones."""
    unit, index = subject.unit, subject.index
    if unit.file.audited or unit.file.old is None or is_test(unit.file.path):
        return
    changed = (unit.text_of(row) for row in unit.rows if row.changed)
    words = {word for text in changed for word in WORD.findall(text) if is_distinctive(word)}
    if len(words) < _LEAST_SHARED_WORDS:
        return
    commits = index.once(_commits_by_file, lambda: _commits_by_file(index.snapshot)).get(unit.file.old.path, [])
    together = Counter(path for paths in commits for path in paths if path != unit.file.old.path and not is_test(path))
    for path, count in together.most_common(_MOST_PARTNERS):
        if count >= max(_LEAST_TOGETHER, _LEAST_SHARE * len(commits)) and (file := index.file(path)):
            lines = ((at, text) for at, text in enumerate(file.text.split("\n")[:5000], 1) if not COMMENT.match(text))
            shared, at = max(((len(words.intersection(WORD.findall(text))), -at) for at, text in lines), default=(0, 0))
            if shared >= _LEAST_SHARED_WORDS:
                why = f"usually changes together with {unit.file.path}"
                yield from around_use(file, -at, LEFTOVER + GUESS_DISCOUNT, why, exact=False)


def _commits_by_file(snapshot: Snapshot) -> dict[str, list[list[str]]]:
    """Returns the paths of each recent commit that changed a file. No commit after the reviewed one is read."""
    commits = defaultdict(list)
    if git := getattr(snapshot, "git", None):
        options = ("-z", "--format=%x01", "--name-only", "--no-renames", "--no-merges", "--relative", f"-{_COMMITS}")
        log = git.attempt("log", *options, getattr(snapshot, "sha", "") or "HEAD", "--", env={"GIT_NO_LAZY_FETCH": "1"})
        for entry in log.stdout.decode(errors="replace").split("\1"):
            paths = [path for path in entry.lstrip("\0\n").split("\0") if path]
            for path in paths if len(paths) <= _LARGEST_COMMIT else ():
                commits[path].append(paths)
    return commits
