"""Chat Completions chunks and errors for a Script, and the outcome of one question asked in this process."""

import json

from clawsweep.errors import ClawsweepError
from tests.providers.lookup import ask, runner
from tests.providers.model_server import Script

ANSWER = '{"said": "Done"}'
DONE = "data: [DONE]\n\n"


def chunk(finish=None, **delta):
    return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def stream(*events):
    return Script(events=[*events, DONE])


def call(arguments='{"word": "a"}', name="shout", **more):
    return {"function": {"name": name, "arguments": arguments}, **more}


def refusal(status, body, **headers):
    return Script(status=status, body=json.dumps(body), headers=headers)


def error(status, message, **more):
    return refusal(status, {"error": {"message": message, **more}})


ANSWERS = stream(chunk(content=ANSWER), chunk("stop"))


def outcome(server, *scripts, **choice):
    """What the model said, or else the error."""
    server.scripts, server.requests = list(scripts), []
    try:
        return ask(runner("openai", **choice))
    except ClawsweepError as raised:
        return raised


def bodies(server):
    return [request["body"] for request in server.requests]
