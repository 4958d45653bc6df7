"""A `codex` on PATH whose answers the test writes. Import the fixture `codex` in a conftest.py.

    codex.reply({"findings": []}, "prose", Fail("unexpected status 401"), Hang())  # for the next calls, in order
    codex.always(lambda call: Edit({"a.py": "x = 1\\n"}, {"summary": "Done"}), having="summary")
    codex.reply(lambda call: {"summary": call.use("read", path="a.py")})  # calls one of `call.tools` over MCP
    project.run("review")
    assert "def total" in codex.calls[0].prompt

A reply is a dict, raw text, one of the classes below, or a function from the Call to one of those. Functions run in
the test's process. `having` limits a rule to calls whose schema has that top-level key. Keys that a dict leaves out
get their emptiest value, at every depth, and so does a call that no rule fits.
"""

import json
import os
import socketserver
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path

import pytest

PROGRAM = """\
import json, os, socket, sys
if sys.argv[1:] == ["--version"]:
    sys.exit(print("scripted 9.9.9"))
call = dict(args=sys.argv[1:], prompt=sys.stdin.buffer.read().decode(), cwd=os.getcwd(), env=dict(os.environ))
line = socket.create_connection(("127.0.0.1", PORT)).makefile("rw")
print(json.dumps(call | {"pid": os.getpid()}), file=line, flush=True)
result = json.loads(line.readline())
print(result["stdout"], flush=True)
print(result["stderr"], file=sys.stderr, flush=True)
sys.exit(result["status"])
"""


@dataclass
class Call:
    args: list
    prompt: str
    cwd: Path
    env: dict
    pid: int
    schema: dict = field(default_factory=dict)
    files: list = field(default_factory=list)  # what the working folder held

    def option(self, flag):
        return self.args[self.args.index(flag) + 1] if flag in self.args else None

    @property
    def tool_command(self):
        """The command of the MCP server that the agent was given, or an empty list."""
        given = dict(arg.partition("=")[::2] for arg in self.args if arg.startswith("mcp_servers.lookups."))
        command, args = (given.get(f"mcp_servers.lookups.{key}") for key in ("command", "args"))
        return [json.loads(command), *json.loads(args)] if command else []

    @property
    def tools(self):
        """The names of the tools on offer. Like `use`, it works only inside a reply function."""
        return [tool["name"] for tool in self._ask("tools/list", {})["tools"]] if self.tool_command else []

    def use(self, tool, /, **arguments):
        return self._ask("tools/call", {"name": tool, "arguments": arguments})["content"][0]["text"]

    def _ask(self, method, params):
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        with subprocess.Popen(self.tool_command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

            def send(**message):
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                return "id" in message and json.loads(server.stdout.readline())["result"]

            send(id=1, method="initialize", params=hello)
            send(method="notifications/initialized")
            return send(id=2, method=method, params=params)


@dataclass
class Edit:
    """Writes files in the agent's working folder (None deletes), and goes on to the reply `then`."""

    files: dict
    then: object = field(default_factory=dict)


@dataclass
class Fail:
    message: str = "the agent crashed"


@dataclass
class Hang:
    """Never answers."""


@dataclass
class Output:
    """Exactly what the program prints."""

    stdout: str = ""
    stderr: str = ""
    status: int = 0


class ScriptedAgent:
    def __init__(self, folder, name="codex"):
        self.calls = []
        self._rules = []
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.agent = self
        self.path = folder / name
        self.path.write_text(f"#!{sys.executable} -IS\nPORT = {self._server.server_address[1]}\n{PROGRAM}")
        self.path.chmod(0o755)
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def prompts(self):
        return [call.prompt for call in self.calls]

    def reply(self, *replies, having=None):
        """Each is used once, before any standing reply."""
        self._rules += [(True, having, reply) for reply in replies]

    def always(self, reply, having=None):
        """The newest standing reply that fits wins."""
        self._rules.insert(0, (False, having, reply))

    def wait_for_calls(self, count):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.calls) >= count, 60), f"only {len(self.calls)} calls came"

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def serve(self, call):
        if schema := call.option("--output-schema"):
            call.schema = json.loads(Path(schema).read_text())
        start = len(str(call.cwd)) + 1
        call.files = sorted(f"{top}/{name}"[start:] for top, _, names in os.walk(call.cwd) for name in names)
        with self._changed:
            fitting = [rule for rule in self._rules if rule[1] in (None, *call.schema.get("properties", ()))]
            once, _, reply = rule = max(fitting, key=lambda rule: rule[0], default=(False, None, {}))
            if once:
                self._rules.remove(rule)
            self.calls.append(call)
            self._changed.notify_all()
        return self._output(call, reply)

    def _output(self, call, reply):
        match reply:
            case Output():
                return reply
            case Edit(files, then):
                _write(call.cwd, files)
                return self._output(call, then)
            case Hang():
                self._closed.wait()
                return Output(status=1)
            case Fail(message):
                return Output(json.dumps({"type": "turn.failed", "error": {"message": message}}), status=1)
            case dict():
                return self._output(call, json.dumps(filled(call.schema, reply)))
            case str():
                usage = {"input_tokens": len(call.prompt) // 3, "cached_input_tokens": 0, "output_tokens": 10}
                message = {"type": "item.completed", "item": {"type": "agent_message", "text": reply}}
                return Output(f"{json.dumps(message)}\n{json.dumps({'type': 'turn.completed', 'usage': usage})}")
        return self._output(call, reply(call))


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        if line := self.rfile.readline():
            sent = json.loads(line)
            output = self.server.agent.serve(Call(**sent | {"cwd": Path(sent["cwd"])}))
            self.wfile.write(json.dumps(vars(output)).encode() + b"\n")


def _write(folder, files):
    for name, content in files.items():
        if content is None:
            (folder / name).unlink()
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def filled(schema, given=None):
    """`given`, with the emptiest valid value for whatever it leaves out."""
    if "anyOf" in schema:
        return filled(schema["anyOf"][-1 if given is None else 0], given)
    kind = schema["type"][-1] if isinstance(schema["type"], list) else schema["type"]
    if kind == "object":
        given = given or {}
        return given | {name: filled(part, given.get(name)) for name, part in schema["properties"].items()}
    if kind == "array":
        return [filled(schema["items"], item) for item in given or []]
    emptiest = {"string": "none", "integer": 1, "number": 1, "boolean": False}.get(kind)
    return schema.get("enum", [schema.get("const", emptiest)])[0] if given is None else given


@pytest.fixture
def codex(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scripted agent")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    agent = ScriptedAgent(folder)
    yield agent
    agent.close()
