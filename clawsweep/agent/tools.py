"""What the MCP tools do. Each opens the workspace afresh, so that no edit between calls goes unseen."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from clawsweep.agent.host import Host
from clawsweep.agent.replies import FindingLine, Findings, Outcome, Packet, WholeFinding
from clawsweep.api import fixes, lookups, results, reviews
from clawsweep.api.health import chosen_name
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.output.plain import account_lines, verdict_line
from clawsweep.progress import Listener
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.enums import FindingStatus
from clawsweep.state.findings import Finding
from clawsweep.text import plural
from clawsweep.workspace import Workspace

MOST_LISTED = 100
MOST_REQUESTS = 20
_BRANCH = reviews.ChangeChoice(include_dirty=True)
_YOUR_TURN = (
    "Do what the packet's prompt says, and give its JSON to `submit` with the packet's id. If you wrote this code, "
    "have a fresh context, such as a subagent, do that where you can: an author is a poor reviewer of its own work."
)

Job = Callable[[Workspace, ProviderChoice, Listener], Outcome]


class Tools:
    """The state of one server: the change that was last reviewed, and the job that waits for the host's answers."""

    def __init__(self, open_workspace: Callable[[], Workspace], provider: ProviderChoice) -> None:
        self._open, self._provider = open_workspace, provider
        self._change, self._host = _BRANCH, Host()
        self._job: Job | None = None

    def review(
        self, base: str | None, commit: str | None, paths: Sequence[str], intent: str, progress: Listener
    ) -> Outcome:
        workspace = self._open()
        for ref in filter(None, (base, commit)):
            if not workspace.require_git("A review").commit(ref):  # a review would fetch it, which writes to git
                raise ClawsweepError(f"no such commit or branch: {ref}", Exit.USAGE, "Check it, or fetch it.")
        if base and commit:
            raise ClawsweepError("base and commit exclude each other", Exit.USAGE)
        self._change = reviews.ChangeChoice(commit=commit) if commit else _BRANCH._replace(base=base)
        from_root = tuple(workspace.path_from_root(workspace.root / Path(path)) for path in paths)
        request = reviews.ReviewRequest(self._change, paths=from_root, intent=intent, command="mcp")
        return self._start(partial(_review, request), progress)

    def revalidate(self, ids: Sequence[str], progress: Listener) -> Outcome:
        self.show(ids)  # refuses a finding in a private file
        return self._start(partial(_revalidate, ids), progress)

    def submit(self, packet: str, answer: dict[str, Any], progress: Listener) -> Outcome:
        self._host.take(packet, answer)
        return self._go_on(progress)

    def look_up(self, requests: Sequence[str]) -> str:
        if not 0 < len(requests) <= MOST_REQUESTS:
            raise ClawsweepError(f"give 1 to {MOST_REQUESTS} requests", Exit.USAGE)
        answers = lookups.look_up(self._open(), requests, change=self._change)
        if all(answer.partition("\n")[2].startswith("Refused: ") for answer in answers):
            raise ClawsweepError("\n".join(answers), Exit.USAGE)
        self._host.looked_up += requests if self._job else ()
        return "\n\n".join(answers)

    def list_findings(self, status: FindingStatus) -> Findings:
        workspace = self._open()
        found = _showable(workspace, results.findings(workspace, results.Filters(status=status)).findings)
        return Findings(findings=list(map(FindingLine.of, found[:MOST_LISTED])), more=len(found[MOST_LISTED:]))

    def show(self, ids: Sequence[str]) -> list[WholeFinding]:
        workspace = self._open()
        found = [results.finding(workspace, name).finding for name in ids]
        if len(_showable(workspace, found)) < len(found):
            raise ClawsweepError("refused: that finding quotes a file that is now secret or excluded", Exit.USAGE)
        return list(map(WholeFinding.of, found))

    def dispute(self, finding_id: str, reason: str) -> FindingLine:
        self.show([finding_id])
        return FindingLine.of(results.dispute(self._open(), finding_id, reason))

    def _start(self, job: Job, progress: Listener) -> Outcome:
        self._job, self._host = job, Host()
        return self._go_on(progress)

    def _go_on(self, progress: Listener) -> Outcome:
        """Run the job from its start, with the answers so far. If it waits, return the first prompt that does."""
        assert self._job
        workspace, host = self._open(), self._host
        has_own = chosen_name(self._provider, workspace.config.provider) not in (None, "handoff")
        host.waiting.clear()
        outcome = self._job(workspace, self._provider if has_own else host.provider, progress)
        if not host.waiting:
            self._job, self._host = None, Host()
            return outcome
        packet, prompt = next(iter(host.waiting.items()))
        message = f"{plural(len(host.waiting), 'packet')} to answer. {_YOUR_TURN}"
        return Outcome(status="your_turn", message=message, packet=Packet(id=packet, prompt=prompt))


def _review(
    request: reviews.ReviewRequest, workspace: Workspace, provider: ProviderChoice, progress: Listener
) -> Outcome:
    result = reviews.review(workspace, request._replace(provider=provider), progress=progress)
    found, error = result.open_findings, result.error
    lines = [result.run.summary, verdict_line(result.run, len(found), result.subject)]
    lines += account_lines(result.run, len(result.findings) - len(found), show_dropped=True)
    lines += [error.message, error.hint] if error else []
    return Outcome(
        status="complete" if result.complete else "incomplete",
        message="\n".join(filter(None, lines)),
        serious=[WholeFinding.of(each) for each in found if each.is_serious],
        minor=[FindingLine.of(each) for each in found if not each.is_serious],
    )


def _revalidate(ids: Sequence[str], workspace: Workspace, provider: ProviderChoice, progress: Listener) -> Outcome:
    try:
        outcomes = fixes.revalidate(workspace, ids, provider=provider, progress=progress).outcomes
    except ClawsweepError as error:
        if error.status is not Exit.WAITING:
            raise
        return Outcome(status="your_turn", message=error.message)
    lines = [f"{name}: {each.status}. {each.reasoning}" for name, each in outcomes.items()]
    checked = all(each.checked for each in outcomes.values())
    return Outcome(status="complete" if checked else "incomplete", message="\n".join(lines) or "No finding is open.")


def _showable(workspace: Workspace, findings: Sequence[Finding]) -> list[Finding]:
    """The findings that quote no private file. A file can be excluded after a finding in it was stored."""
    private = lookups.private_paths(workspace, {place.path for each in findings for place in each.evidence})
    return [each for each in findings if not any(place.quote and place.path in private for place in each.evidence)]
