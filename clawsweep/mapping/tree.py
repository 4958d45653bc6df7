"""The repository as mappers see it: the files that they may read, with cached queries on each."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar, cast

from clawsweep.mapping import queries
from clawsweep.mapping.queries import Match, Query
from clawsweep.mapping.scan_cache import ScanCache, Stamps
from clawsweep.repo.policy import Skip, is_secret_file
from clawsweep.repo.snapshots import MAX_FILE_BYTES, WorkTree
from clawsweep.source.index import Index, SourceFile, extractor_version
from clawsweep.source.languages import is_source, language_of, languages, suffix_of
from clawsweep.source.name_table import LARGE, NameTable, declared_in
from clawsweep.state.cache import Cache
from clawsweep.text import decode, digest
from clawsweep.workspace import Workspace

T = TypeVar("T")
_HEAD_BYTES = 4096
_MOST_EDITS = 500  # checking more costs what a new map does
_FACTS = "facts"
_WHOLE = "whole"  # the topic of a file in which any edit may change the map
_IMPORT_LINE = re.compile(
    rb"""\n[ \t]*+(?:(?:import|from|use|using|open|require|alias|Imports|# *include)\b|\} from """
    rb"""|(?:const|let|var) [^\n(]*= require\(|(?:\w++ )?"(?=[\w./-]++"\r?\n))([^\n=;)]*)"""
)
_NOT_A_NAME = re.compile(rb"://\S*|\b(?=\w*\d)\w{20,}")  # it could be a credential, which must not be cached


class FileFacts(NamedTuple):
    """What mapping needs to know about every source file."""

    size: int
    imports: str  # the import lines near the top
    is_script: bool


class Tree:
    """The files of a work tree that may be mapped. Each `purpose` has its own cache, which is loaded whole."""

    def __init__(self, workspace: Workspace, purpose: str = "map") -> None:
        self.name = workspace.root.name
        snapshot = workspace.files()
        self.index = Index(workspace, snapshot)
        self._workspace = workspace
        self._root = str(workspace.root)
        self._stamps = Stamps(self._root)
        self.scans = ScanCache(workspace, self._stamps, purpose)
        with ThreadPoolExecutor() as pool:
            pool.submit(lambda: self.scans.is_current)  # stamps the last run's files while git lists them
            self._listed = snapshot.paths
        self._untracked = snapshot.untracked if isinstance(snapshot, WorkTree) else frozenset()
        self._facts: dict[str, FileFacts | None] = {}
        self._results: dict[str, Any] = {}
        is_sparse = isinstance(snapshot, WorkTree) and snapshot.sparse  # its other files have no stamps
        if len(self._listed) >= LARGE and not is_sparse:
            self.index.name_table = cache(self._name_table)

    @cached_property
    def paths(self) -> dict[str, None]:
        """The sorted paths, without those that the policy skips by name."""
        skipped = set(filter(self.index.policy.skip_by_name, self._doubtful_paths()))
        return dict.fromkeys(sorted(path for path in self._listed if path not in skipped))

    def _doubtful_paths(self) -> Iterable[str]:
        """Returns the paths that the policy may skip. In a large repository, they are kept while `listing` holds."""
        if len(self._listed) < LARGE or self._workspace.hidden:  # what a change hides is no part of the listing
            return self._listed
        kept, key = Cache("doubtful-paths"), f"{self._workspace.state_folder}\0{self.listing}"
        if (paths := kept.get(key)) is None:
            # What a file with a secret's name holds can change without changing the listing.
            paths = [path for path in self._listed if self.index.policy.skip_by_name(path) or is_secret_file(path)]
            kept.put(key, paths)
        return cast(list[str], paths)

    def __contains__(self, path: str) -> bool:
        return path in self.paths

    def exists(self, path: str) -> bool:
        """Tells whether a file exists, even one that may not be read, such as a lock file."""
        return path in self._listed

    def first(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self.paths), None)

    def has_any(self, names: Sequence[str]) -> bool:
        return any(map(self.named, names))

    def named(self, name: str) -> list[str]:
        """Returns the files with this name, or with the suffix of `*.suffix`."""
        paths = self.paths_by_suffix.get(suffix_of(name), [])
        return paths if name.startswith("*") else [path for path in paths if f"/{path}".endswith(f"/{name}")]

    @cached_property
    def paths_by_suffix(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.paths:
            found.setdefault(suffix_of(path), []).append(path)
        return found

    def text(self, path: str) -> str:
        """Returns a file's text, which is empty if the file is missing or may not be read."""
        self._depend_on(path)
        return decode(self._read(path, MAX_FILE_BYTES)) if path in self.paths else ""

    def file(self, path: str) -> SourceFile | None:
        self._depend_on(path)
        return self.index.file(path)

    def once(self, key: str, work: Callable[[], T]) -> T:
        """Returns the result of `work`, computed once for each key, as for a manifest that many packages share."""
        if key not in self._results:
            self._results[key] = work()
        return cast(T, self._results[key])

    def facts(self, path: str) -> FileFacts | None:
        """Returns a file's facts, or None for a file that no feature may own."""
        if path not in self._facts:
            shown = path in self.paths
            if shown and path in self._untracked and (not is_source(path) or path.endswith(".sql")):
                self._depend_on(path)
                shown = self.index.policy.read_content(path) is not Skip.UNTRACKED
            row = self.scans.get_or_compute(path, _FACTS, lambda: self._scan(path)) if shown else None
            self._facts[path] = FileFacts(*row) if row else None
        return self._facts[path]

    def size(self, paths: Sequence[str]) -> int:
        return sum(facts.size for path in paths if (facts := self.facts(path)))

    def matches(self, path: str, query: Query) -> list[Match]:
        """Returns a query's matches in a file in order of position, an outer one before those inside it."""
        if path not in self.paths:
            return []
        rows = self.scans.get_or_compute(path, queries.version(query), lambda: self._run(path, query))
        return [Match(*row) for row in rows]

    @cached_property
    def listing(self) -> str:
        """A digest of everything that decides `paths`."""
        config, folder = self._workspace.config, self._workspace.state_folder
        ours = {f"{folder}/config.json", f"{folder}/.gitattributes", f"{folder}/dismissals.json"}  # they come and go
        names = [[path for path in paths if path not in ours] for paths in (self._listed, self._untracked)]
        settings = repr([config.include, config.exclude, self.index.policy.mark_files])
        return digest(settings, "\0".join(names[0]), "", *sorted(names[1]))

    def reads_as_before(self) -> bool:
        """Tells whether the files edited since the last map still give the mappers the same results, sizes apart."""
        return self.scans.tolerates(self._edits_are_harmless)

    def _edits_are_harmless(self) -> bool:
        edits = list(islice(self.scans.outdated(), _MOST_EDITS))
        return len(edits) < _MOST_EDITS and all(self._still_holds(*edit) for edit in edits)

    def _name_table(self) -> NameTable:
        """Returns the names that the source files declare. Only those that changed since the last run are parsed."""
        versions = sorted(map(extractor_version, {*languages().values()}))
        scans, index = ScanCache(self._workspace, self._stamps, digest(*versions)), self.index
        if scans.is_current and scans.summary["listing"] == self.listing:
            return NameTable(*scans.summary["table"])
        parse = cache(declared_in)

        def names(path: str) -> list[list[str]]:
            return parse(language_of(path), index.snapshot.text(path) or "")

        sources = filter(language_of, self._listed)
        shown = (path for path in sources if index.policy.skip_by_name(path) in (None, Skip.GENERATED))
        table = NameTable.of((path, scans.get_or_compute(path, "names", partial(names, path))) for path in shown)
        scans.save({"listing": self.listing, "table": table})
        return table

    def _still_holds(self, path: str, topic: str, old: Any) -> bool:
        if topic == _FACTS:
            new = self._scan(path)
            return bool(list(new[1:]) == old[1:] if new and old else new == old)
        if topic == _WHOLE:
            return bool(self._content_digest(path) == old)
        query = queries.with_version(topic)
        return query is not None and queries.shape(self._run(path, query)) == queries.shape(old)

    def _depend_on(self, path: str) -> None:
        if path in self.paths:
            self.scans.get_or_compute(path, _WHOLE, lambda: self._content_digest(path))

    def _content_digest(self, path: str) -> str:
        return hashlib.sha256(self._read(path, MAX_FILE_BYTES)).hexdigest()

    def _read(self, path: str, most: int) -> bytes:
        if not (size := self._stamps.of(path)[0]):
            return b""
        with open(f"{self._root}/{path}", "rb", buffering=0) as file:
            return file.read(min(size, most))

    def _utf8(self, path: str, most: int) -> bytes:
        data = self._read(path, most)
        return decode(self._read(path, MAX_FILE_BYTES)).encode(errors="replace") if b"\0" in data[:100] else data

    def _scan(self, path: str) -> FileFacts | None:
        size, modified, _ = self._stamps.of(path)
        head = self._utf8(path, _HEAD_BYTES)
        # The policy reads and decodes a whole file, so it is asked only about those that it might refuse.
        if not modified or b"\0" in head or b"generated" in head.lower():
            verdict = self.index.policy.read_content(path)
            if isinstance(verdict, Skip) and verdict is not Skip.TOO_LARGE:
                return None
        lines = _IMPORT_LINE.findall(b"\n" + head.removeprefix(b"\xef\xbb\xbf"))
        imports = _NOT_A_NAME.sub(b"", b"\n".join(lines)).decode(errors="replace")
        return FileFacts(size, imports, head.startswith(b"#!"))

    def _run(self, path: str, query: Query) -> list[queries.MatchRow]:
        data, language = self._utf8(path, MAX_FILE_BYTES), language_of(path)
        grammar = query.grammar or (language and language.grammar)
        return queries.run(query, grammar, decode(data)) if grammar and queries.may_match(query, data) else []
