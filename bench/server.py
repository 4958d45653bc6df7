"""Has one MCP server review a clone many times, with an edit before each, and compares it with the API and the shell.

    python -m bench.server CLONE [--reviews 200]

Each edit rewrites a marked line, and a review is stale unless its one finding quotes the line as it now stands.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from bench.measure import OURS
from bench.rows.clone import LAUNCHER, MOCK, Clone
from clawsweep import api

COMPARED = 15  # runs through the API and the shell


def megabytes_of_server() -> float:
    pid = int(subprocess.check_output(["pgrep", "-P", str(os.getpid()), "-f", "clawsweep mcp"]))
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


async def through_server(clone: Clone, reviews: int) -> float:
    program, *arguments = [*OURS, "mcp", *MOCK]
    server = StdioServerParameters(command=program, args=arguments, cwd=clone.root, env=dict(os.environ))
    seconds, stale = [], 0
    async with Client(server) as client:
        for number in range(1, reviews + 1):
            marker = clone.edit()
            start = time.perf_counter()
            result = await client.call_tool("review", {"base": "HEAD^"})
            seconds.append(time.perf_counter() - start)
            stale += [each["code"].endswith(marker) for each in result.structured_content["serious"]] != [True]
            if number in (10, reviews // 2, reviews):
                print(f"After {number} reviews: {megabytes_of_server():.0f} MB, {stale} stale")
    return statistics.median(seconds)


def through_api(clone: Clone) -> float:
    clone.edit()
    request = api.ReviewRequest(api.ChangeChoice(base="HEAD^", include_dirty=True), provider=api.ProviderChoice("mock"))
    start = time.perf_counter()
    api.review(api.open_workspace(clone.root), request)
    return time.perf_counter() - start


def through_shell(clone: Clone) -> float:
    clone.edit()
    return clone.run("review", "--base", "HEAD^", *MOCK).wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=lambda path: Path(path).resolve())
    parser.add_argument("--reviews", type=int, default=200)
    options = parser.parse_args()
    LAUNCHER.submit(int).result()
    with tempfile.TemporaryDirectory() as folder:
        clone = Clone(OURS, options.clone, Path(folder))
        os.environ.update(clone.variables)
        for name, review in (("shell", through_shell), ("API", through_api)):
            print(f"{name}: {statistics.median(review(clone) for _ in range(COMPARED)):.3f} s")
        print(f"MCP server: {anyio.run(through_server, clone, options.reviews):.3f} s")


if __name__ == "__main__":
    main()
