"""The replies and errors of the servers that people use, replayed in the form that each named source gives."""

import pytest

from tests.providers.chat import ANSWER, ANSWERS, bodies, call, chunk, error, outcome, refusal, stream
from tests.providers.lookup import ask, runner
from tests.providers.model_server import Script

USAGE = {"prompt_tokens": 300, "completion_tokens": 7}
HALVES = chunk(content=ANSWER[:5]), chunk(content=ANSWER[5:])
DRAFT = '{"said": "Draft"}'


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setenv("CLAWPATCH_PROVIDER_RETRIES", "0")


def usage_of(server, script):
    server.scripts, asked = [script], runner("openai")
    assert ask(asked) == "Done"
    return asked.usage


def kind(server, script):
    """The error's code, and whether it would be retried. The request must not have been sent twice."""
    raised = outcome(server, script)
    assert len(server.requests) == 1
    return raised.code, raised.passing


def test_azure(server):
    """Sources: Microsoft Learn, "Content filtering"; docs.litellm.ai/docs/errors/azure/content-filter."""
    first = {"id": "", "object": "", "choices": [], "prompt_filter_results": [{"prompt_index": 0}]}
    late = {"choices": [{"index": 0, "finish_reason": None, "content_filter_results": {}}]}
    counted = {"choices": [], "usage": USAGE}
    assert usage_of(server, stream(first, *HALVES, chunk("stop"), late, counted)).input_tokens == 300
    filtered = "The response was filtered due to the prompt triggering Azure OpenAI's content management policy."
    assert kind(server, error(400, filtered, code="content_filter")) == ("prompt-flagged", False)
    assert outcome(server, stream(*HALVES, chunk("content_filter"))).status == 8
    limit = "Requests have exceeded token rate limit of your current pricing tier. Please retry after 6 seconds."
    assert outcome(server, error(429, limit, code="429")).retry_after == 6
    assert outcome(server, refusal(429, {}, **{"retry-after-ms": "250", "retry-after": "1"})).retry_after == 0.25


def test_openrouter(server):
    """Source: openrouter.ai/docs/api/reference/errors-and-debugging, and its page on streaming."""
    last = chunk(content="") | {"usage": USAGE | {"cost": 0.25}}
    replies = stream(": OPENROUTER PROCESSING\n\n", chunk(reasoning=DRAFT), *HALVES, chunk("stop"), last)
    assert usage_of(server, replies).cost_usd == 0.25
    broken = chunk("error", content="") | {"error": {"code": "server_error", "message": "Provider disconnected"}}
    assert kind(server, stream(*HALVES, broken)) == ("provider-failure", True)
    in_choice = {"choices": [{"delta": {}, "finish_reason": "error", "error": {"code": 502, "message": "Dropped"}}]}
    assert kind(server, stream(*HALVES, in_choice)) == ("provider-failure", True)
    metadata = {"reasons": ["violence"], "flagged_input": "raise Unauthorized('context length')"}
    flagged = error(403, "This model requires moderation and your input was flagged", code=403, metadata=metadata)
    assert kind(server, flagged) == ("prompt-flagged", False)
    assert kind(server, error(402, "Insufficient credits", code=402)) == ("quota", False)
    assert kind(server, error(408, "Your request timed out", code=408)) == ("provider-failure", True)
    details = [{"type": "reasoning.encrypted", "data": "x"}]
    calls = stream(chunk(reasoning_details=details), chunk("tool_calls", tool_calls=[call(id="a", index=0)]))
    assert outcome(server, calls, ANSWERS) == "Done"
    assert bodies(server)[1]["messages"][1]["reasoning_details"] == details
    assert outcome(server, error(404, "No endpoints found that support tool use.", code=404), ANSWERS) == "Done"
    assert "tools" not in bodies(server)[1]


def test_deepseek(server):
    """Sources: api-docs.deepseek.com, "Thinking Mode" and "Error Codes"; anomalyco/opencode issue 24722."""
    last = chunk("stop") | {"usage": USAGE | {"prompt_cache_hit_tokens": 256}}
    replies = stream(": keep-alive\n\n", chunk(content=None, reasoning_content=DRAFT), *HALVES, last)
    assert usage_of(server, replies).cached_input_tokens == 256
    assert kind(server, error(402, "Insufficient Balance")) == ("quota", False)
    assert kind(server, stream(*HALVES, chunk("insufficient_system_resource"))) == ("provider-failure", True)
    calls = stream(chunk(reasoning_content="Hm."), chunk("tool_calls", tool_calls=[call(id="a", index=0)]))
    assert outcome(server, error(400, "This response_format type is unavailable now"), calls, ANSWERS) == "Done"
    assert [body["response_format"]["type"] for body in bodies(server)] == ["json_schema", *["json_object"] * 2]
    assert bodies(server)[2]["messages"][1]["reasoning_content"] == "Hm."


def test_gemini(server):
    """Sources: ai.google.dev/gemini-api/docs/openai; googleapis/python-genai issue 2868; open-webui/computer 224."""
    signature = {"google": {"thought_signature": "x"}}
    calls = [call(id="", extra_content=signature), call('{"word": "b"}', id="")]
    assert outcome(server, stream(chunk("stop", tool_calls=calls)), ANSWERS) == "Done"
    _, said, *results = bodies(server)[1]["messages"]
    assert said["tool_calls"][0]["extra_content"] == signature
    assert [(one["tool_call_id"], one["content"]) for one in results] == [("call_0", "A"), ("call_1", "B")]

    def exhausted(period):
        violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
        details = [{"violations": [violation]}, {"retryDelay": "37s"}]
        return refusal(
            429, [{"error": {"code": 429, "message": "You exceeded your current quota.", "details": details}}]
        )

    assert kind(server, exhausted("Day")) == ("quota", False)
    assert kind(server, exhausted("Minute")) == ("rate-limit", True)
    assert outcome(server, exhausted("Minute")).retry_after == 37
    assert outcome(server, error(400, "API key not valid. Please pass a valid API key.")).status == 4
    too_many = "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."
    assert kind(server, error(400, too_many)) == ("prompt-too-long", False)


def test_mistral(server):
    """Sources: docs.mistral.ai, "Reasoning"; editor-code-assistant/eca issue 231."""
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}
    parts = chunk(content=[thinking]), chunk(content=[{"type": "text", "text": ANSWER[:5]}]), HALVES[1]
    assert usage_of(server, stream(*parts, chunk("stop") | {"usage": USAGE})).output_tokens == 7
    assert outcome(server, stream(*HALVES, chunk("model_length"))).status == 8
    too_large = "Prompt contains 40000 tokens, too large for model with 32768 maximum context length"
    assert kind(server, refusal(400, {"object": "error", "message": too_large})) == ("prompt-too-long", False)
    extra = {"type": "extra_forbidden", "loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}
    assert outcome(server, refusal(422, {"object": "error", "message": {"detail": [extra]}}), ANSWERS) == "Done"
    assert bodies(server)[0].keys() - bodies(server)[1].keys() == {"stream_options"}


def test_groq(server):
    """Sources: console.groq.com/docs/errors; continuedev/continue issue 10218; openchoreo/openchoreo pull 4521."""
    assert usage_of(server, stream(*HALVES, chunk("stop") | {"x_groq": {"usage": USAGE}})).input_tokens == 300
    large = "Request too large for model `m` on tokens per minute (TPM): Limit 12000, Requested 14137"
    assert kind(server, error(413, large, code="rate_limit_exceeded")) == ("prompt-too-long", False)
    limit = "Rate limit reached on tokens per minute (TPM): Limit 6000, Used 5000, Requested 2000. Try again in 1m2.5s."
    assert outcome(server, error(429, limit)).retry_after == 62.5
    assert kind(server, error(400, "Failed to call a function.", code="tool_use_failed")) == ("provider-failure", True)
    assert outcome(server, error(400, "json mode cannot be combined with tool/function calling"), ANSWERS) == "Done"
    assert bodies(server)[0].keys() - bodies(server)[1].keys() == {"tools"}


def test_ollama(server):
    """Source: openai/openai.go and server/routes.go in ollama/ollama, and its issues 7907 and 17427."""
    full = chunk("stop") | {"usage": USAGE | {"prompt_tokens": 2048}}
    assert outcome(server, stream(*HALVES, full)) == "Done"
    assert kind(server, stream(*HALVES, full | {"system_fingerprint": "fp_ollama"})) == ("prompt-too-long", False)
    calls = [chunk(tool_calls=[call(f'{{"word": "{word}"}}', id=word, index=0)]) for word in "ab"]
    assert outcome(server, stream(*calls, chunk("tool_calls")), ANSWERS) == "Done"
    assert [message["content"] for message in bodies(server)[1]["messages"][2:]] == ["A", "B"]
    assert "Check --model" in outcome(server, error(404, 'model "local" not found, try pulling it first')).hint
    refusals = error(400, "local does not support tools"), error(400, '"local" does not support thinking')
    assert outcome(server, *refusals, ANSWERS, reasoning_effort="low") == "Done"
    assert bodies(server)[0].keys() - bodies(server)[2].keys() == {"tools", "reasoning_effort"}


def test_lm_studio(server):
    """Source: issues 546, 1773 and 2322 of lmstudio-ai/lmstudio-bug-tracker."""
    overflow = "Trying to keep the first 111490 tokens. However, the model is loaded with context length of only 32768"
    assert kind(server, refusal(400, {"error": overflow})) == ("prompt-too-long", False)
    assert kind(server, Script(events=["event: error\n", {"error": {"message": overflow}}])) == (
        "prompt-too-long",
        False,
    )
    misplaced = stream(chunk(reasoning_content=DRAFT), chunk("stop"))
    no_object = refusal(400, {"error": "'response_format.type' must be 'json_schema' or 'text'"})
    assert outcome(server, misplaced, no_object, ANSWERS) == "Done"
    assert "response_format" not in bodies(server)[2]


def test_vllm(server):
    """Source: the chat serving code under vllm/entrypoints/openai in vllm-project/vllm."""
    pieces = [
        call("", id="a", index=0),
        *({"index": 0, "function": {"arguments": part}} for part in ('{"word"', ':"a"}')),
    ]
    assert outcome(server, stream(*(chunk(tool_calls=[one]) for one in pieces), chunk("tool_calls")), ANSWERS) == "Done"
    assert bodies(server)[1]["messages"][2] == {"role": "tool", "tool_call_id": "a", "content": "A"}
    long = {"object": "error", "message": "This model's maximum context length is 4096 tokens.", "code": 400}
    assert kind(server, refusal(400, long)) == kind(server, stream(long)) == ("prompt-too-long", False)
    no_parser = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    assert outcome(server, error(400, no_parser, code=400), ANSWERS) == "Done"
    assert "tools" not in bodies(server)[1]


def test_a_gateway(server):
    """Source: the errors of the LiteLLM proxy, as its users quote them. The pages stand for a web server's own."""
    over = "litellm.ContextWindowExceededError: litellm.BadRequestError: this model's maximum context length is 8192"
    assert kind(server, error(400, over, code="400")) == ("prompt-too-long", False)
    spent = error(400, "Budget has been exceeded! Current cost: 10.2, Max budget: 10.0", type="budget_exceeded")
    assert kind(server, spent) == ("quota", False)
    unsupported = "litellm.UnsupportedParamsError: openai does not support parameters: ['reasoning_effort']"
    assert outcome(server, error(400, unsupported), ANSWERS, reasoning_effort="low") == "Done"
    assert bodies(server)[0].keys() - bodies(server)[1].keys() == {"reasoning_effort"}
    for status, title, expected in [
        (504, "Gateway Time-out", ("provider-failure", True)),
        (413, "Request Entity Too Large", ("prompt-too-long", False)),
        (200, "Sign in", ("provider-failure", False)),
    ]:
        assert kind(server, Script(status=status, body=f"<html><title>{title}</title></html>")) == expected
