"""The MCP server: its tools' names, descriptions and types, and running each with progress and cancellation."""

import threading
from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from clawsweep import __version__, processes
from clawsweep.agent.replies import FindingLine, Findings, Outcome, WholeFinding
from clawsweep.agent.tools import Tools
from clawsweep.api.lookups import REQUESTS
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.progress import Listener, Progress
from clawsweep.secrets import mask
from clawsweep.state.enums import FindingStatus

T = TypeVar("T")
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_RECORDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def make_server(tools: Tools) -> MCPServer:
    server = MCPServer("clawsweep", version=__version__, log_level="WARNING")
    run = _Worker().run

    @server.tool(annotations=_RECORDS)
    async def review(
        context: Context,
        base: str | None = None,
        commit: str | None = None,
        paths: tuple[str, ...] = (),
        intent: str = "",
    ) -> Outcome:
        """Review the current branch with its uncommitted work, or one commit. `intent` is what the change should do."""
        return await run(context, lambda progress: tools.review(base, commit, paths, intent, progress))

    @server.tool(annotations=_RECORDS)
    async def submit(context: Context, packet: str, answer: dict[str, Any]) -> Outcome:
        """Answer a packet, by its id, with the JSON that its prompt asks for."""
        return await run(context, lambda progress: tools.submit(packet, answer, progress))

    @server.tool(
        annotations=_READS, description=f"Look up code under review. The requests: {REQUESTS}", structured_output=False
    )
    async def look_up(context: Context, requests: list[str]) -> str:
        return await run(context, lambda _: tools.look_up(requests))

    @server.tool(annotations=_READS)
    async def list_findings(context: Context, status: FindingStatus = "open") -> Findings:
        """List the stored findings, most severe first."""
        return await run(context, lambda _: tools.list_findings(status))

    @server.tool(annotations=_READS)
    async def show(context: Context, ids: list[str]) -> list[WholeFinding]:
        """Show findings in full."""
        return await run(context, lambda _: tools.show(ids))

    @server.tool(annotations=_RECORDS)
    async def dispute(context: Context, id: str, reason: str) -> FindingLine:
        """Note why a finding is wrong. It stays open until a person confirms that."""
        return await run(context, lambda _: tools.dispute(id, reason))

    @server.tool(annotations=_RECORDS)
    async def revalidate(context: Context, ids: tuple[str, ...] = ()) -> Outcome:
        """Check whether findings still hold after edits; with no ids, all open ones."""
        return await run(context, lambda progress: tools.revalidate(ids, progress))

    return server


class _Worker:
    """Runs one tool at a time, in a thread, so that the server can report progress and hear a cancellation."""

    def __init__(self) -> None:
        self._turn = threading.Lock()

    async def run(self, context: Context, work: Callable[[Listener], T]) -> T:
        cancelled, running, guard = threading.Event(), threading.Event(), threading.Lock()
        events = count(1)  # the protocol wants a number that only grows, and each stage counts from 0

        def report(event: Progress) -> None:
            if cancelled.is_set():
                raise ClawsweepError("cancelled", Exit.INTERRUPTED)
            words = " ".join([event.stage, *(f"{name}={value}" for name, value in event.details.items())])
            anyio.from_thread.run(context.report_progress, next(events), None, mask(words))

        def in_thread() -> T:
            with self._turn:
                running.set()
                try:
                    if cancelled.is_set():
                        raise ClawsweepError("cancelled", Exit.INTERRUPTED)
                    return work(report)
                finally:
                    with guard:
                        running.clear()
                        processes.resume()

        try:
            return await anyio.to_thread.run_sync(in_thread, abandon_on_cancel=True)
        except ClawsweepError as error:
            raise ToolError(mask(f"{error.message}\n{error.hint}".strip())) from error
        except OSError as error:
            raise ToolError(mask(str(error))) from error
        except anyio.get_cancelled_exc_class():
            cancelled.set()
            with guard:
                if running.is_set():
                    processes.kill_running()
            raise
