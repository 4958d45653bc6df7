"""Checks the resolver and the context of real changes against a language server.

    python -m bench.resolver --server "gopls" --suffixes .go [--commits 15] [--misses] CLONE

Other servers: "pyright-langserver --stdio", "typescript-language-server --stdio", and "clangd", which needs a
compile_commands.json in the clone. The server reads the clone's checkout. So that one index serves all, a change is the
source of a recent commit in its language that can still be undone there, made again on top of the result.

  related   context files that hold a declaration of a name in the reviewed code, a use of a changed symbol, an
            implementation of one or of a called method, or another use of a field that an added line names
  called    declarations of what the added lines call, outside the added lines, whose first line is in the prompt
  caller    changed functions with a use outside themselves and the added lines, for which a use is in the prompt
  exact     exact answers about the names in the reviewed code that agree with the server, where it has an answer
"""

import argparse
import re
import shlex
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from bench.checks import IDENTITY
from bench.language_server import LIBRARY, Declaration, LanguageServer, Position
from bench.scratch import scratch_clone
from clawsweep.api.reviews import preview
from clawsweep.changes.units import Unit
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.change import ChangeChoice
from clawsweep.repo.git import Git
from clawsweep.repo.policy import is_test
from clawsweep.repo.snapshots import Revision
from clawsweep.review.request import ReviewRequest
from clawsweep.source.call_rules import NOTHING
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.languages import language_of
from clawsweep.source.resolve import COMMENT, Definition, Resolver, uses_on
from clawsweep.workspace import open_workspace

MOST_FILES, MOST_ADDED = 12, 300
SELVES = ("self", "cls", "super")  # the resolver answers with their type
MOST_ANSWERS = 150  # checked in one change


class Tally:
    def __init__(self, *, prints_misses: bool) -> None:
        self.all: Counter[str] = Counter()
        self.right: Counter[str] = Counter()
        self._prints_misses = prints_misses

    def add(self, measure: str, is_right: object, case: str) -> None:
        self.all[measure] += 1
        self.right[measure] += bool(is_right)
        if self._prints_misses and not is_right:
            print(f"  {measure}: {case}"[:220])

    def __str__(self) -> str:
        return "  ".join(f"{measure} {self.right[measure]}/{count}" for measure, count in sorted(self.all.items()))


def changes(git: Git, reads: Callable[[str], bool]) -> Iterator[ChangeChoice]:
    """Yields changes of ordinary size to product code, each of which ends at the tree of HEAD."""
    for commit in git.text("rev-list", "--no-merges", "--min-parents=1", "-600", "HEAD").split():
        counts = git.optional("diff", "--numstat", "--no-renames", f"{commit}^", commit)  # a clone may lack a blob
        rows = [row.split("\t") for row in (counts or "").split("\n")]
        added = sum(int(row[0]) for row in rows if reads(row[-1]) and not is_test(row[-1]))
        is_read = all(reads(row[-1]) for row in rows if language_of(row[-1]))
        if is_read and len(rows) <= MOST_FILES and 3 <= added <= MOST_ADDED:
            git.raw("read-tree", "HEAD")
            patch = git.raw("diff", f"{commit}^", commit, "--", *(row[-1] for row in rows if reads(row[-1])))
            if not git.attempt("apply", "--cached", "-R", stdin=patch).returncode:
                base = git.text(*IDENTITY, "commit-tree", git.text("write-tree"), "-p", "HEAD", "-m", "Undo")
                head = git.text(*IDENTITY, "commit-tree", "HEAD^{tree}", "-p", base, "-m", "Redo")
                yield ChangeChoice(since=base, until=head)


def lines_in(prompt: str) -> dict[str, set[int]]:
    """Returns the numbers of the lines that a prompt shows, by path."""
    parts = re.split(r"(?m)^## (\S+).*", prompt)
    shown = defaultdict(set)
    for path, text in zip(parts[1::2], parts[2::2], strict=True):
        shown[path].update(map(int, re.findall(r"(?m)^\d+", text)))
    return shown


def words_on(file: SourceFile, line: int) -> Iterator[tuple[Position, re.Match[str]]]:
    text = file.raw_lines(line, line)[:300]
    for word in () if COMMENT.match(text) else WORD.finditer(text):
        yield Position(file.path, line, word.start()), word


def _is_method(word: re.Match[str]) -> bool:
    """Says whether a word declares a method of an object literal, for which a server names the interface's member."""
    return word.string[: word.start()].strip() in ("", "async") and bool(re.search(r"\)(: [^()]+)? \{$", word.string))


def _naming_lines(found: Definition) -> set[int]:
    file, symbol, _ = found
    is_named_again = symbol.kind == "type" and symbol.name in WORD.findall(file.raw_lines(symbol.end, symbol.end))
    return {symbol.line, symbol.end} if is_named_again else {symbol.line}


class Change:
    """The judgement of one change's first prompts."""

    def __init__(self, server: LanguageServer, tally: Tally, index: Index, units: list[Unit], prompts: str) -> None:
        self._server, self._tally, self._index = server, tally, index
        self._shown = lines_in(prompts)
        self._files = {unit.file.new: unit.file for unit in units if unit.file.new}
        self._reviewed = [(unit.file.new, line) for unit in units if unit.file.new for line in sorted(unit.shown)]
        self._added = {(file.path, line) for file, diff in self._files.items() for line in diff.added}
        self._related = {file.path for file in self._files}
        self._changed: set[tuple[str, int]] = set()  # where the changed symbols are declared

    def judge_calls(self) -> None:
        called = {}
        declared = {one.at for file in self._files for one in self._server.declarations(file.path)}
        for file, line in self._reviewed:
            for at, word in words_on(file, line):
                found = [one for one in self._definitions(at) if one.path != LIBRARY]
                self._related.update(one.path for one in found)
                is_new = found and (file.path, line) in self._added
                if is_new and at in found:  # such as a macro, which is not among the server's symbols
                    self._related.update(one.path for one in self._server.places("references", at))
                elif is_new and word.string.startswith("(", word.end()) and at not in declared and not _is_method(word):
                    self._related.update(one.path for one in self._server.places("implementation", at))
                    if not any(one[:2] in self._added for one in found):
                        called[found[0]] = (found, f"{file.path}:{line} {word[0]} -> {found[0].path}:{found[0].line}")
                elif is_new and word.string.endswith((".", "->"), 0, word.start()):
                    self._related.update(one.path for one in self._server.places("references", at))
        for found, case in called.values():
            self._tally.add("called", any(map(self._is_shown, found)), case)

    def judge_callers(self) -> None:
        for file, diff in self._files.items():
            added = {line for line in diff.added if any(words_on(file, line))}
            cuts = [hunk.new.start for hunk in diff.hunks if not hunk.new]
            for one in self._server.declarations(file.path):
                if added.isdisjoint(one.lines) and not any(cut in one.lines[1:] for cut in cuts):
                    continue
                self._changed.add(one.at[:2])
                uses = self._server.places("references", one.at)
                relatives = [
                    *self._server.places("implementation", one.at),
                    *self._server.places("declaration", one.at),
                ]
                self._related.update(place.path for place in [*uses, *relatives])
                uses = [use for use in uses if use.path != file.path or use.line not in one.lines]
                uses = [use for use in uses if use[:2] not in {place[:2] for place in relatives}]
                if one.is_function and not is_test(file.path) and not self._added.issuperset(use[:2] for use in uses):
                    case = f"{file.path}:{one.at.line} <- {uses[0].path}:{uses[0].line} of {len(uses)}"
                    self._tally.add("caller", any(map(self._is_shown, uses)) or self._shows_a_use_of(one), case)

    def judge_files(self, context: str, reads: Callable[[str], bool]) -> None:
        for path, why in re.findall(r"(?m)^## (\S+)(.*)", context):
            if (file := self._index.file(path)) and reads(path) and path not in {one.path for one in self._files}:
                if path not in self._related and any(one[:2] in self._changed for one in self._meant_in(file)):
                    self._related.add(path)
                self._tally.add("related", path in self._related, f"{path}{why}:{min(self._shown[path])}")

    def judge_answers(self) -> None:
        resolver = Resolver(self._index)
        uses = ((resolver.index.file(file.path), line) for file, line in self._reviewed)
        asked = ((file, use) for file, line in uses if file for use in uses_on(file, [line]) if use.name not in SELVES)
        answers = ((file, use, resolver.definitions(file, use)) for file, use in asked)
        for file, use, ours in islice((each for each in answers if each[2] and each[2][0].exact), MOST_ANSWERS):
            column = use.node.start_point[1] if use.node else file.raw_lines(use.line, use.line).find(f"{use.name}(")
            at = Position(file.path, use.line, column)
            theirs = [*self._definitions(at), *self._server.places("declaration", at)]
            # `typedef struct a {...} a;` declares its name twice.
            places = {(one.file.path, line) for one in ours for line in _naming_lines(one)}
            if theirs and at[:2] not in places and file.raw_lines(use.line, use.line).isascii():
                case = f"{file.path}:{use.line} {use.name}: {min(places)}, not {theirs[0][:2]}"
                is_right = any(one[:2] in places for one in theirs) or self._is_same_symbol(ours[0], theirs)
                if is_right or self._server.knows(at):
                    self._tally.add("exact", is_right, case)

    def _is_same_symbol(self, ours: Definition, theirs: list[Position]) -> bool:
        """Says whether the server leads from our answer to its own, as from an assignment to an inherited field."""
        words = (at for at, word in words_on(ours.file, ours.symbol.line) if word[0] == ours.symbol.name)
        return any(one in theirs for at in words for one in self._definitions(at))

    def _definitions(self, at: Position) -> list[Position]:
        """Returns the server's answer. One that ends at an import is followed, and is none if it leads no further."""
        found = []
        for one in self._server.places("definition", at):
            if (file := self._index.file(one.path)) and one.line in file.import_lines and one.column:
                found += [other for other in self._server.places("definition", one) if other.path != one.path]
            else:
                found.append(one)
        return found

    def _meant_in(self, file: SourceFile) -> Iterator[Position]:
        """Yields the definitions of the names on a file's shown lines. A search for references can miss these uses."""
        words = (at for line in self._shown[file.path] for at, _ in words_on(file, line))
        return (one for at in words for one in self._server.places("definition", at))

    def _shows_a_use_of(self, declared: Declaration) -> bool:
        files = filter(None, (self._index.file(path) for path in list(self._shown) if path != declared.at.path))
        return any(one[:2] == declared.at[:2] for file in files if file.language for one in self._meant_in(file))

    def _is_shown(self, place: Position) -> bool:
        return place.line in self._shown[place.path]


def measure(git: Git, server: LanguageServer, options: argparse.Namespace) -> Tally:
    tally, suffixes = Tally(prints_misses=options.misses), tuple(options.suffixes.split(","))

    def reads(path: str) -> bool:
        return path.endswith(suffixes) and not re.search(options.unbuilt, path)

    for choice in islice(changes(git, reads), options.commits):
        workspace = open_workspace(git.root)
        index = Index(workspace, Revision(git, git.text("rev-parse", "HEAD")))
        packets = preview(workspace, ReviewRequest(choice, provider=ProviderChoice("mock"))).packets
        units: list[Unit] = [unit for packet in packets for unit in packet.units if reads(unit.file.path)]
        change = Change(server, tally, index, units, "\n".join(packet.prompt for packet in packets))
        change.judge_calls()
        change.judge_callers()
        for packet in packets:
            change.judge_files(packet.prompt.partition("\n# Context")[2], reads)
        change.judge_answers()
        tally.add("changes", True, "")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path, metavar="CLONE")
    parser.add_argument("--server", required=True, type=shlex.split, help="the command that starts it")
    parser.add_argument("--suffixes", required=True, help="of the files that it reads, with commas between")
    parser.add_argument("--unbuilt", default=NOTHING, help="matches the paths that this platform does not build")
    parser.add_argument("--commits", type=int, default=15)
    parser.add_argument("--misses", action="store_true", help="print each miss")
    parser.add_argument("--answers", type=Path, help="a file that keeps the server's answers for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, scratch_clone(options.clone) as git:
        memory = options.answers or Path(folder, "answers.json")
        with closing(LanguageServer(options.server, options.clone.resolve(), memory)) as server:
            print(f"{options.clone.name}: {measure(git, server, options)}")


if __name__ == "__main__":
    main()
