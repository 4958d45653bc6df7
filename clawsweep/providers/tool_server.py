"""Serving a request's tools to an agent program over MCP, from this process."""

import contextlib
import json
import secrets
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from clawsweep.providers.base import Tool
from clawsweep.providers.schema import strict_schema
from clawsweep.providers.tools import run_tool

SERVER_NAME = "lookups"  # not "clawsweep", under which a user may have registered `clawsweep mcp`
START_SECONDS = 60  # for the agent to wait while the SDK is imported on a busy machine
_HOST = "127.0.0.1"


@contextlib.contextmanager
def serving(tools: Sequence[Tool], private_folder: Path) -> Iterator[list[str]]:
    """Yields the command of a stdio MCP server for these tools, or an empty list if there are none.

    The command relays to a loopback port, which answers only to a random key that is kept in `private_folder`.
    """
    if not tools:
        yield []
        return
    key, ended = secrets.token_hex(32), threading.Event()
    with socket.create_server((_HOST, 0)) as listener:
        address = listener.getsockname()
        (address_file := private_folder / "tools").write_text(f"{address[1]} {key}", encoding="ascii")

        def accept() -> None:
            with contextlib.suppress(OSError):
                while (connection := listener.accept()[0]) and not ended.is_set():
                    threading.Thread(target=_admit, args=(connection, key, tools), daemon=True).start()
                connection.close()

        threading.Thread(target=accept, daemon=True).start()
        try:
            yield [sys.executable, "-I", "-S", str(Path(__file__).with_name("tool_bridge.py")), str(address_file)]
        finally:
            ended.set()
            with contextlib.suppress(OSError):
                socket.create_connection(address, 1).close()  # closing the listener would not wake `accept`


def _admit(connection: socket.socket, key: str, tools: Sequence[Tool]) -> None:
    reader = connection.makefile("r", encoding="utf-8", errors="replace")
    writer = connection.makefile("w", encoding="utf-8", errors="replace", newline="\n")
    try:
        with connection, reader, writer:
            connection.settimeout(START_SECONDS)
            if secrets.compare_digest(reader.readline(len(key) + 1).strip().encode(), key.encode()):
                connection.settimeout(None)
                _serve(tools, reader, writer)
    except* OSError:
        pass  # the agent ended in the middle of a message, which its own outcome reports


def _serve(tools: Sequence[Tool], reader: TextIO, writer: TextIO) -> None:
    """Answers one MCP client until it disconnects. The SDK takes over a second to import, so only a client pays."""
    import anyio
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    harmless = types.ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
    listed = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=strict_schema(tool.arguments),
            annotations=harmless,
        )
        for tool in tools
    ]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        output = run_tool(tools, call.name, json.dumps(call.arguments or {}))
        return types.CallToolResult(content=[types.TextContent(text=output)])

    async def run() -> None:
        server = Server(SERVER_NAME, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server(anyio.wrap_file(reader), anyio.wrap_file(writer)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
