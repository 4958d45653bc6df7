"""`clawsweep mcp`, driven by the SDK's own client."""

import os
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.review.helpers import BROKEN, CALC, MARKED, finding
from tests.support.project import CLAWSWEEP
from tests.support.scripted import Hang

pytestmark = pytest.mark.anyio
REPORTED = finding(reasoning="It is one too many.", reproduction="mean([2]) is 1.", recommendation="Drop the 1.")
REPORTED |= {"confidence": "high", "preexisting": False, "repeats": None}
NOTHING = {"findings": [], "resolved": [], "need": []}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def broken(project):
    before = {"calc.py": CALC, "pad.py": "WIDTH = 1\n", ".env": "KEY=sesame\n", "private/a.py": "sesame = 1\n"}
    project.branch(before | {"clawpatch.config.json": '{"exclude": ["private/**"]}'}, {"calc.py": BROKEN})
    return project


@asynccontextmanager
async def serving(project, *flags):
    program, *args = [*CLAWSWEEP, "mcp", *flags]
    async with Client(
        StdioServerParameters(command=program, args=args, cwd=project.root, env=dict(os.environ))
    ) as client:

        async def call(tool, refused=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == refused, result.content
            return result.structured_content or result.content[0].text

        call.client = client
        yield call


async def test_the_host_reviews_in_two_calls_disputes_and_revalidates_and_nothing_is_written(broken):
    def git_files():
        return {path: path.read_bytes() for path in (broken.root / ".git").rglob("*") if path.is_file()}

    before = git_files()
    async with serving(broken) as call:
        assert len((await call.client.list_tools()).tools) <= 10
        turn = await call("review", intent="Fix the mean.")
        assert turn["status"] == "your_turn" and "> Fix the mean." in turn["packet"]["prompt"]
        done = await call("submit", packet=turn["packet"]["id"], answer=NOTHING | {"findings": [REPORTED]})
        [found] = done["serious"]
        assert (done["status"], found["place"], found["scenario"]) == ("complete", "calc.py:2", "mean([2]) is 1.")
        assert "len(values) + 1" in found["code"]
        assert (await call("review", intent="Fix the mean."))["serious"] == [found]
        assert (await call("dispute", id=found["id"], reason="It is meant."))["status"] == "open"
        assert (await call("show", ids=[found["id"]]))["result"][0]["dispute"] == "It is meant."
        assert [each["id"] for each in (await call("list_findings"))["findings"]] == [found["id"]]
        assert git_files() == before and broken.git("status", "--porcelain") == ""
        broken.write({"calc.py": BROKEN.replace("values):\n", "values):\n    values = values or [0]\n", 1)})
        turn = await call("revalidate")
        verdict = {"finding": found["id"], "reasoning": "It is mended.", "outcome": "fixed"}
        assert "fixed" in (await call("submit", packet=turn["packet"]["id"], answer={"verdicts": [verdict]}))["message"]
    assert not (broken.root / ".clawpatch/dismissals.json").exists()


async def test_an_answer_is_checked_and_counts_only_for_the_code_that_was_shown_and_looked_up(broken):
    async with serving(broken) as call:
        packet = (await call("review"))["packet"]["id"]
        assert "no packet" in await call("submit", refused=True, packet="0", answer=NOTHING)
        again = (await call("submit", packet=packet, answer={"findings": "none"}))["packet"]
        assert "findings" in again["prompt"] and "# Code under review" not in again["prompt"]
        broken.write({"calc.py": MARKED})
        fresh = (await call("submit", packet=again["id"], answer=NOTHING))["packet"]
        assert "TODO_BUG" in fresh["prompt"]
        assert "WIDTH = 1" in await call("look_up", requests=["read pad.py"])
        assert (await call("submit", packet=fresh["id"], answer=NOTHING))["status"] == "complete"
        assert (await call("review", paths=["calc.py"]))["status"] == "complete"
        broken.write({"pad.py": "WIDTH = 2\n"})
        assert (await call("review", paths=["calc.py"]))["status"] == "your_turn"


async def test_every_tool_refuses_what_is_outside_secret_or_excluded(broken):
    broken.write({"calc.py": MARKED})
    async with serving(broken, "--provider", "mock") as call:
        for path in ("../x.py", "/etc/passwd", ".env", "private/a.py"):
            assert "sesame" not in await call("review", refused=True, paths=[path])
            assert "sesame" not in await call("look_up", refused=True, requests=[f"read {path}"])
        assert "no such commit" in await call("review", refused=True, base="--output=x")
        [found] = (await call("review"))["serious"]
        broken.write({"clawpatch.config.json": '{"exclude": ["calc.py"]}'})
        assert (await call("list_findings"))["findings"] == []
        for tool in ("show", "revalidate"):
            await call(tool, refused=True, ids=[found["id"]])
        await call("dispute", refused=True, id=found["id"], reason="No.")


async def test_a_chosen_provider_reviews_with_progress_and_a_cancelled_call_ends_its_program(broken, codex):
    codex.reply(Hang(), {"findings": [finding()]})
    async with serving(broken, "--provider", "codex") as call:
        async with anyio.create_task_group() as calls:
            calls.start_soon(call, "review")
            await anyio.to_thread.run_sync(codex.wait_for_calls, 1)
            calls.cancel_scope.cancel()
        events = []

        async def note(progress, total, message):
            events.append(message)

        result = await call.client.call_tool("review", {}, progress_callback=note)
        assert len(result.structured_content["serious"]) == 1
        assert "reviewing done=0 total=1" in events
        assert not Path(f"/proc/{codex.calls[0].pid}").exists()
