"""A small client of the Language Server Protocol, which asks what names mean in one checkout."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

LIBRARY = ""  # the path of every place outside the checkout
_LANGUAGES = {".ts": "typescript", ".tsx": "typescriptreact", ".js": "javascript", ".py": "python", ".go": "go"}
_FUNCTION_KINDS = (6, 9, 12)  # method, constructor, function


class Position(NamedTuple):
    path: str
    line: int  # from 1
    column: int = 0


class Declaration(NamedTuple):
    at: Position
    lines: range
    is_function: bool


class LanguageServer:
    """Answers are kept in the file `memory`, so that a second run over the same checkout starts no server."""

    def __init__(self, command: list[str], root: Path, memory: Path) -> None:
        self._command, self._root, self._memory = command, root, memory
        self._answers: dict[str, Any] = json.loads(memory.read_text()) if memory.exists() else {}
        self._process: subprocess.Popen[bytes] | None = None
        self._opened: set[str] = set()
        self._busy: set[object] = set()
        self._last_id = 0

    def close(self) -> None:
        self._memory.write_text(json.dumps(self._answers))
        if self._process:
            self._process.kill()

    def places(self, question: str, at: Position) -> list[Position]:
        """Returns the answer to `definition`, `declaration`, `implementation` or `references`."""
        position = {"line": at.line - 1, "character": at.column}
        found = self._about(at.path, question, position=position, context={"includeDeclaration": False}) or []
        return [self._position(one["uri"], one["range"]) for one in (found if isinstance(found, list) else [found])]

    def knows(self, at: Position) -> bool:
        """Says whether the server has compiled a name. In a branch that is not built, clangd goes by spelling."""
        return bool(self._about(at.path, "hover", position={"line": at.line - 1, "character": at.column}))

    def declarations(self, path: str) -> list[Declaration]:
        """Returns the symbols of a file, without those inside functions."""
        symbols, found = list(self._about(path, "documentSymbol") or []), []
        for one in symbols:
            lines = range(one["range"]["start"]["line"] + 1, one["range"]["end"]["line"] + 2)
            at = self._position((self._root / path).as_uri(), one["selectionRange"])
            found.append(Declaration(at, lines, one["kind"] in _FUNCTION_KINDS))
            symbols += [] if one["kind"] in (*_FUNCTION_KINDS, 13, 14) else one.get("children", [])
        return found

    def _position(self, uri: str, span: dict[str, Any]) -> Position:
        path = Path(unquote(urlparse(uri).path))
        is_own = path.is_relative_to(self._root) and "node_modules" not in path.parts
        name = str(path.relative_to(self._root)) if is_own else LIBRARY
        return Position(name, span["start"]["line"] + 1, span["start"]["character"])

    def _about(self, path: str, question: str, **details: object) -> Any:
        key = json.dumps([path, question, details])
        if key not in self._answers:
            self._open(path)
            document = {"textDocument": {"uri": (self._root / path).as_uri()}}
            self._answers[key] = self._ask(f"textDocument/{question}", document | details)
        return self._answers[key]

    def _open(self, path: str) -> None:
        if self._process is None:
            self._start()
        if path not in self._opened:
            self._opened.add(path)
            file = self._root / path
            document = {"uri": file.as_uri(), "languageId": _LANGUAGES.get(file.suffix, "c"), "version": 1}
            text = file.read_text(errors="replace")
            self._send(method="textDocument/didOpen", params={"textDocument": document | {"text": text}})
            self._ask("textDocument/documentSymbol", {"textDocument": document})
            while self._busy:  # with its index
                self._receive()

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            self._command, cwd=self._root, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        capabilities = {
            "window": {"workDoneProgress": True},
            "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
        }
        root = self._root.as_uri()
        # Without the second setting, TypeScript's server answers from one file while the project loads.
        options = {"disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}}
        self._ask(
            "initialize",
            {
                "processId": None,
                "rootUri": root,
                "workspaceFolders": [{"uri": root, "name": self._root.name}],
                "capabilities": capabilities,
                "initializationOptions": options,
            },
        )
        self._send(method="initialized", params={})
        self._send(method="workspace/didChangeConfiguration", params={"settings": {}})

    def _ask(self, method: str, params: dict[str, Any]) -> Any:
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        while "method" in (message := self._receive()) or message["id"] != self._last_id:
            pass
        return message.get("result")

    def _send(self, **message: object) -> None:
        assert self._process and self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        assert self._process and self._process.stdout
        headers = dict(line.split(b":", 1) for line in iter(self._process.stdout.readline, b"\r\n"))
        message: dict[str, Any] = json.loads(self._process.stdout.read(int(headers[b"Content-Length"])))
        method, params = message.get("method"), message.get("params")
        if method == "window/workDoneProgress/create" and params:
            self._busy.add(params["token"])
        elif method == "$/progress" and params and params["value"]["kind"] == "end":
            self._busy.discard(params["token"])
        elif method == "$/progress" and params and params["value"].get("title", "").startswith("Error"):
            raise SystemExit(f"the server cannot load the clone: {params['value'].get('message')}")  # gopls would wait
        if method and "id" in message:
            self._send(id=message["id"], result=None)
        return message
