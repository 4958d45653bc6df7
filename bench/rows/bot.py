"""The bot's commands, with the clone as the target and the tests' GitHub fake on loopback."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from bench.backlog import fill
from bench.measure import git
from bench.rows.clone import VALIDATION, Clone, Row, remove
from tests.support.github import FakeGitHub
from tests.support.project import Project
from tests.support.scripted import Edit, ScriptedAgent

ITEMS = 1000
_SWITCHES = ("ALLOW_EXECUTE", "ALLOW_FIX_PR", "AUTO_IMPLEMENT_ISSUES", "AUTO_IMPLEMENT_REPRO_BUGS")


class Bot(Clone):
    def __init__(
        self, program: list[str], source: Path, scratch: Path, github: FakeGitHub, agent: ScriptedAgent
    ) -> None:
        super().__init__(program, source, scratch)
        self.github, self.folder = github, scratch / "bot"
        self.variables |= github.environment | {f"CLAWSWEEPER_{name}": "1" for name in _SWITCHES}
        self.variables |= {"CLAWPATCH_PROVIDER": "mock", "CLAWSWEEPER_REMOTE": str(self.remote)}
        self.variables |= {"DISCORD_WEBHOOK_URL": "", "PATH": os.pathsep.join([str(scratch), os.environ["PATH"]])}
        # The mock patches only findings, so the worker gets an agent, which works in a private copy.
        agent.always({"verdict": "implement"}, having="verdict")
        agent.always(Edit({self.file.path: self.read(self.file.path).replace("TODO_BUG", "DONE")}), having="plan")
        github.remote, github.permissions["keeper"] = Project(self.remote), "write"
        fill(github, ITEMS - 5)
        symbol = self.file.symbol_at(self.line - 1)
        body = f"`{symbol and symbol.name}` fails at {self.file.path}:{self.line}."
        batch = [github.add_issue(f"Wrong result, case {case}", body) for case in range(5)]
        self.issue = batch[0]
        self._review = ["sweep", "review", "--target-dir", self.root, "--item-numbers", ",".join(map(str, batch))]
        self._work = ["implement", "work", self.issue, "--provider", "codex"]

    def rows(self) -> Iterator[Row]:
        run, issue = ["sweep", "run", *self._review[4:]], self.issue
        yield Row("bot init", ["bot", "init"], self._afresh)
        yield Row(f"sweep plan, {ITEMS:,} items", ["sweep", "plan"], self._afresh)
        yield Row("sweep review, 5 items", self._review, self._afresh)
        yield Row("sweep run, 5 items, first fetch", run, lambda: (self._afresh(), remove(self.cache)))
        yield Row("sweep run, 5 items, fetched before", run, lambda: (self._afresh(), self.run(*run)))
        yield Row("sweep apply-artifacts", ["sweep", "apply-artifacts"], self._reviewed)
        yield Row("sweep apply-decisions, none proposed", ["sweep", "apply-decisions"], self._filed)
        for step in ("reconcile", "dashboard", "status"):
            yield Row(f"sweep {step}", ["sweep", step], self._filed)
        yield Row("intake, dry, 20 new issues", ["intake", "--skip-digest", "--dry-run"], self._afresh)
        yield Row("digest, dry, 199 pull requests", ["digest", "--dry-run"], self._afresh)
        yield Row("implement admit", ["implement", "admit"], self._filed)
        yield Row("implement route", ["implement", "route", "--execute"], self._asked)
        yield Row("implement dispatch", ["implement", "dispatch"], self._routed)
        yield Row("implement post-reviews", ["implement", "post-reviews"], lambda: (self._routed(), self._reviews()))
        yield Row("implement status", ["implement", "status", issue], self._routed)
        yield Row("implement explain", ["implement", "explain", issue], self._routed)
        yield Row("implement work, scripted agent", self._work, self._routed)
        yield Row("implement publish", ["implement", "publish", issue], self._worked)

    def _afresh(self) -> None:
        """An empty state folder, and GitHub and the remote without what an earlier run wrote."""
        remove(self.folder)
        self.folder.mkdir()
        config = {"implement": {"validationCommands": list(VALIDATION.values())}}
        (self.folder / "clawsweeper.config.json").write_text(json.dumps(config))
        git(self.remote, "update-ref", "-d", f"refs/heads/clawsweeper/issue-acme-widgets-{self.issue}")
        for number in [number for number in self.github.pulls if number > ITEMS]:
            del self.github.pulls[number], self.github.issues[number]
        for records in (self.github.comments, self.github.events, self.github.requests):
            records.clear()

    def _reviews(self) -> None:
        self.run(*self._review)

    def _reviewed(self) -> None:
        self._afresh()
        self._reviews()

    def _filed(self) -> None:
        self._afresh()
        self.run("sweep", "run", *self._review[2:])

    def _asked(self) -> None:
        self._afresh()
        for command in ("implement", "review"):
            self.github.add_comment(self.issue, f"@clawsweeper {command}", author="keeper")

    def _routed(self) -> None:
        self._asked()
        self.run("implement", "route", "--execute")

    def _worked(self) -> None:
        self._routed()
        self.run(*self._work)
        handover = json.loads((self.folder / f"artifacts/implement/{self.issue}.json").read_text())
        if handover["result"] != "patched":  # which is no failure to the command
            raise SystemExit(f"the worker made no patch: {handover['reason']}")
