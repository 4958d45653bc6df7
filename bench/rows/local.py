"""The commands that a developer runs."""

import json
from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from bench.measure import git
from bench.rows.clone import MOCK, VALIDATION, Clone, Row, remove

CHANGE = ("--since", "HEAD^", *MOCK)
NEXT_FEATURE = ("review", "--limit", 1, *MOCK)
FINDING, PATCH = "fnd_0000000000", "pat_0000000000"
_GH = "#!/bin/sh\ncat > /dev/null\necho https://github.example/acme/widgets/pull/1\n"
# The peer wants every key.
_CONFIG = {
    "schemaVersion": 1,
    "stateDir": ".clawpatch",
    "include": ["**/*"],
    "exclude": [".clawpatch/**"],
    "provider": {"name": "mock", "model": None},
    "commands": VALIDATION,
    "review": {"maxContextFiles": 24, "maxOwnedFiles": 12, "maxFindingsPerFeature": 10, "minConfidenceToFix": "medium"},
    "git": {"requireCleanWorktreeForFix": True, "commit": False, "openPr": False},
}
_DATED = {"schemaVersion": 1} | dict.fromkeys(["createdAt", "updatedAt"], "2026-01-01T00:00:00.000Z")
_FEATURE = _DATED | {
    "featureId": "feat_marked",
    "title": "Marked",
    "summary": "",
    "kind": "library",
    "source": "bench",
    "confidence": "high",
    "status": "needs-fix",
    "lock": None,
    **{key: [] for key in ("entrypoints", "contextFiles", "tests", "tags", "trustBoundaries")},
    **{key: [] for key in ("findingIds", "patchAttemptIds", "analysisHistory")},
}
_RECORD = _DATED | {
    "category": "bug",
    "severity": "medium",
    "confidence": "high",
    "signature": "sig_marker",
    "linkedPatchAttemptIds": [],
    "createdByRunId": "run",
}
# About as long, and as full of code, as what a model writes.
_PROSE = {
    "title": "An empty page makes `load_page_{}` divide by zero",
    "reasoning": "`load_page_{}` divides by `len(rows)` before it checks for an empty result. The caller passes the "
    "last page's cursor on every refresh, so a table whose size is a multiple of the page size ends in an empty page, "
    "and the request fails with a server error instead of returning an empty list.",
    "reproduction": "Store 40 rows, set the page size to 20, and ask for the third page with cursor {}.",
    "recommendation": "Return early from `load_page_{}` when there are no rows, and test the empty last page.",
}


class Local(Clone):
    _is_reviewed = False

    def rows(self) -> Iterator[Row]:
        yield Row("--version", ["--version"])
        yield Row("--help", ["--help"])
        yield Row("completion", ["completion", "bash"], peer_has_it=False)
        yield Row("init", ["init"], self._forget)
        yield Row("ci, cold", ["ci", *CHANGE], self._forget)
        yield Row("map, repeated", ["map"], self._reviewed)
        yield Row("review, unchanged", ["review", *CHANGE], self._reviewed)
        yield Row("review, after one edit", ["review", *CHANGE], self._edited)
        yield Row("review, with the work tree", ["review", *CHANGE, "--include-dirty"], self._edited)
        for flags in (["--base", "HEAD^"], ["--commit", "HEAD"], ["--range", "HEAD^..HEAD"]):
            yield Row(f"review {flags[0]}, after one edit", ["review", *flags, *MOCK], self._edited, peer_has_it=False)
        patch = ["review", "--patch", self.scratch / "change.diff", "--base", "HEAD^", *MOCK]
        yield Row("review --patch, after one edit", patch, self._exported, peer_has_it=False)
        yield Row("ci, after one edit", ["ci", *CHANGE], self._edited)
        yield Row("review of the next feature", NEXT_FEATURE, cache(self._audited))
        yield Row("doctor", ["doctor", *MOCK], self._reviewed)
        yield Row("clean-locks", ["clean-locks"], self._reviewed)
        yield Row("revalidate", ["revalidate", "--finding", FINDING, *MOCK], self._found)
        yield Row("triage", ["triage", "--finding", FINDING, "--status", "open"], self._found)
        yield Row("fix --dry-run", ["fix", "--finding", FINDING, "--dry-run", *MOCK], self._found)
        yield Row("fix", self._fix, self._found)
        yield Row("fix --all", ["fix", "--all", *self._fix[3:]], self._found, peer_has_it=False)
        yield Row("open-pr", ["open-pr", "--patch", PATCH, "--base", "main"], self._patched)
        for count in (5, 5000):
            fill = cache(partial(self._fill, count))
            for command in (["status"], ["next"], ["show", "--finding", FINDING], ["report"], ["report", "--json"]):
                name = " ".join(command).removesuffix(f" --finding {FINDING}")
                yield Row(f"{name}, {count:,} findings", command, fill)
            yield Row(f"list, {count:,} findings", ["list"], fill, peer_has_it=False)
        yield Row("merge of 2 shards", ["merge", self.scratch / "shards"], self._sharded, peer_has_it=False)

    @property
    def _state(self) -> Path:
        return self.root / ".clawpatch"

    def _records(self, folder: str) -> Iterator[dict[str, Any]]:
        return (json.loads(path.read_text()) for path in sorted((self._state / folder).glob("*.json")))

    def _forget(self) -> None:
        remove(self._state, self.cache)
        self._is_reviewed = False

    def _reviewed(self) -> None:
        """On `main`, without what a fix has left."""
        git(self.root, "checkout", "-qf", "main")
        if not self._is_reviewed:
            self.run("ci", *CHANGE)
            self._is_reviewed = True

    def _audited(self) -> None:
        self._reviewed()
        self.run(*NEXT_FEATURE)

    def _edited(self) -> None:
        self._reviewed()
        self.edit()

    def _exported(self) -> None:
        self._edited()
        git(self.root, "diff", f"--output={self.scratch / 'change.diff'}", "HEAD^")

    @cached_property
    def _finding(self) -> dict[str, Any]:
        """The tool's own records where it has made them: the peer's map does not always reach the marked file."""
        features = self._records("features")
        owners = (each for each in features if any(file["path"] == self.file.path for file in each["ownedFiles"]))
        feature = next(owners, _FEATURE | {"ownedFiles": [{"path": self.file.path, "reason": "marked"}]})
        feature["tests"] = [test | {"command": None} for test in feature["tests"]]  # the peer's fix would run them
        self._save("features", feature["featureId"], feature)
        return next(self._records("findings"), _RECORD) | {"featureId": feature["featureId"], "status": "open"}

    def _plant(self, places: list[tuple[str, int, str]], symbol: str | None = None) -> None:
        """Replaces the findings by one for each path, line and quote."""
        template = self._finding
        remove(self._state / "findings", self._state / "patches")
        for number, (path, line, quote) in enumerate(places):
            evidence = [{"path": path, "startLine": line, "endLine": line, "symbol": symbol, "quote": quote}]
            name, prose = f"fnd_{number:010}", {key: text.format(number) for key, text in _PROSE.items()}
            self._save("findings", name, template | prose | {"findingId": name, "evidence": evidence})

    def _found(self) -> None:
        self._reviewed()
        quote, function = self.read(self.file.path).split("\n")[self.line - 1], self.file.symbol_at(self.line)
        self._plant([(self.file.path, self.line, quote)], function and function.qualified)

    def _fill(self, count: int) -> None:
        self._reviewed()
        paths = islice(cycle(self.sources[len(self.sources) // 4 :][:1000]), count)
        self._plant([(path, 1, max(self.read(path).split("\n")[:9], key=len)[:200]) for path in paths])

    @cached_property
    def _fix(self) -> list[object]:
        (config := self.scratch / "config.json").write_text(json.dumps(_CONFIG))
        return ["fix", "--finding", FINDING, *MOCK, "--config", config]

    def _patched(self) -> None:
        """The peer's mock edits nothing, so the edit that ours makes is put into its tree and its record."""
        self._found()
        for folder in (self.remote, self.root):
            git(folder, "update-ref", "-d", f"refs/heads/clawpatch/{PATCH}")
        self.run(*self._fix)
        (self.root / self.file.path).write_text(self.read(self.file.path).replace("TODO_BUG", "DONE"), "utf-8")
        (patch,) = self._records("patches")
        remove(self._state / "patches")
        self._save("patches", PATCH, patch | {"patchAttemptId": PATCH, "filesChanged": [self.file.path]})
        (gh := self.scratch / "gh").write_text(_GH)
        gh.chmod(0o755)
        self.variables["CLAWPATCH_GH"] = str(gh)

    def _sharded(self) -> None:
        self._reviewed()
        remove(self._state / "findings")
        for number in (1, 2):
            if not (folder := self.scratch / "shards" / str(number)).exists():
                self.run("ci", "--all", "--shard", f"{number}/2", *MOCK, "--state-dir", folder)

    def _save(self, folder: str, name: str, record: dict[str, Any]) -> None:
        (self._state / folder).mkdir(exist_ok=True)
        (self._state / folder / f"{name}.json").write_text(json.dumps(record, indent=2))
