"""One scripted model on loopback, which speaks the Responses, Messages and Chat Completions protocols."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripted import filled

CACHED_TOKENS, OUTPUT_TOKENS = 100, 20


@dataclass
class Script:
    answers: dict = field(default_factory=dict)  # by a top-level key of the schema; what they leave out is filled
    tools: dict = field(default_factory=dict)  # by such a key: the [name, input] calls to make before answering
    steps: list | None = None  # for an agent that works with no schema: the calls to make before saying `text`
    text: str | None = None  # said instead of an answer
    status: int = 200
    body: str | None = None  # sent instead of anything in the protocol
    events: list | None = None  # streamed instead; a string is sent as it is
    headers: dict = field(default_factory=dict)
    hang: bool = False
    prompt_tokens: int | None = None
    finish: str = "stop"


class ModelServer(ThreadingHTTPServer):
    """`scripts` serve one request each, and the last serves all the rest. One may be a function of the body."""

    def __init__(self, *scripts, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.scripts, self.requests, self.closing = list(scripts), [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not self.closing.is_set():
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        scripts = self.server.scripts
        script = scripts.pop(0) if len(scripts) > 1 else scripts[0]
        script = script(body) if callable(script) else script
        self.server.requests.append({"path": self.path, "headers": dict(self.headers), "body": body})
        if script.hang:
            self.server.closing.wait()
        elif script.events is not None:
            lines = (one if isinstance(one, str) else f"data: {json.dumps(one)}\n\n" for one in script.events)
            self._send(script, "text/event-stream", "".join(lines))
        elif script.status != 200 or script.body is not None:
            error = json.dumps({"error": {"message": self.responses[script.status][0], "type": "error"}})
            self._send(script, "application/json", script.body or error)
        else:
            protocol = _messages if "/messages" in self.path else _responses if "/responses" in self.path else _chat
            self._send(script, *protocol(body, _Turn(script, body)))

    def _send(self, script, kind, text):
        self.send_response(script.status)
        for name, value in {"content-type": kind, "content-length": len(text.encode()), **script.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())


class _Turn:
    """What the model does next: `tool`, or else say `text`."""

    def __init__(self, script, body):
        texts = list(strings(body))
        schema = {"properties": {}} if script.steps else _schema(body, texts)
        key = next((key for key in (*script.tools, *script.answers) if key in schema["properties"]), None)
        done = sum(f"call_{number}" in texts for number in range(99))
        calls = (script.steps or script.tools.get(key, []))[done:]
        call = json.dumps(calls[:1]).replace("COPY", _private_copy(texts)).replace("PACKET", _packet_id(texts))
        self.tool = calls and json.loads(call)[0]
        self.call_id = f"call_{done}"
        self.is_answer = script.text is None
        self.text = json.dumps(filled(schema, script.answers.get(key))) if self.is_answer else script.text
        self.tokens = script.prompt_tokens or CACHED_TOKENS + sum(map(len, texts)) // 2
        self.finish = script.finish


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)


def _schema(body, texts):
    shown = [text.partition("fits this schema")[2].split("\n")[1] for text in texts if "fits this schema" in text]
    tools = [tool["input_schema"] for tool in body.get("tools", []) if tool.get("name") == "StructuredOutput"]
    enforced = body.get("text", {}).get("format") or body.get("response_format", {}).get("json_schema") or {}
    return enforced.get("schema") or (tools[0] if tools else json.loads(shown[-1]))


def _private_copy(texts):
    words = (word.strip(",.") for text in texts for word in text.replace("<", " ").replace(">", " ").split())
    return next((word for word in words if "clawsweep-copy-" in word), ".")


def _packet_id(texts):
    return next(iter(re.findall(r'"packet":\s*\{\s*"id":\s*"(\w+)"', "\n".join(texts))), "")


def _stream(*events):
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    return "text/event-stream", "".join(
        f"{name}data: {json.dumps(one)}\n\n" for name, one in zip(named, events, strict=True)
    )


def _responses(_, turn):
    item = {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": turn.text}]}
    if turn.tool:
        name, given = turn.tool
        item = {"type": "function_call", "name": name, "arguments": json.dumps(given), "call_id": turn.call_id}
        if "." in name:
            item["namespace"], item["name"] = name.split(".")
        if isinstance(given, str):
            item = {"type": "custom_tool_call", "name": name, "input": given, "call_id": turn.call_id}
    usage = {"input_tokens": turn.tokens, "output_tokens": OUTPUT_TOKENS, "total_tokens": turn.tokens + OUTPUT_TOKENS}
    usage["input_tokens_details"] = {"cached_tokens": CACHED_TOKENS}
    begun = {"type": "response.output_item.added", "item": item | {"content": []}}
    return _stream(
        *([] if turn.tool else [begun, {"type": "response.output_text.delta", "delta": turn.text}]),
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r", "usage": usage}},
    )


def _messages(body, turn):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text}
    structured = turn.is_answer and any(tool["name"] == "StructuredOutput" for tool in body.get("tools", []))
    if tool := turn.tool or (structured and ("StructuredOutput", json.loads(turn.text))):
        block = {"type": "tool_use", "id": turn.call_id, "name": tool[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(tool[1])}
    usage = {"input_tokens": turn.tokens - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 0}
    message = {"id": turn.call_id, "type": "message", "role": "assistant", "model": body["model"], "content": []}
    ending = {"delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": {"output_tokens": OUTPUT_TOKENS}}
    return _stream(
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", **ending},
        {"type": "message_stop"},
    )


def _chat(body, turn):
    message, finish = {"role": "assistant", "content": turn.text}, turn.finish
    if turn.tool:
        function = {"name": turn.tool[0], "arguments": json.dumps(turn.tool[1])}
        call = {"index": 0, "id": turn.call_id, "type": "function", "function": function}
        message, finish = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": turn.tokens, "completion_tokens": OUTPUT_TOKENS}
    usage["prompt_tokens_details"] = {"cached_tokens": CACHED_TOKENS}
    if not body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return "application/json", json.dumps({"choices": [choice], "usage": usage})
    kind, text = _stream(
        {"choices": [{"index": 0, "delta": message}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    )
    return kind, f"{text}data: [DONE]\n\n"
