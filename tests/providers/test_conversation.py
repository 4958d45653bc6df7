"""How `openai` streams, runs tools, steps down and finds its server, asked in this process."""

import json
import socket
import threading
from random import Random

import pytest

from clawsweep.errors import ClawsweepError
from clawsweep.providers.endpoint import find_endpoint
from clawsweep.providers.tools import MOST_TOOL_CALLS
from tests.providers.chat import ANSWER, ANSWERS, bodies, call, chunk, error, outcome, refusal, stream
from tests.providers.lookup import ask, runner
from tests.providers.model_server import OUTPUT_TOKENS, Script
from tests.support.mutation import damaged_text, damaged_value

CALLS = stream(chunk("tool_calls", tool_calls=[call(id="a", index=0)]))
NOW = {"retry-after": "0"}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setenv("CLAWPATCH_PROVIDER_RETRIES", "0")


def test_each_turn_appends_and_counts_as_a_call(server):
    server.scripts = [Script({"said": {"said": "Done"}}, {"said": [["shout", {"word": word}] for word in "ab"]})]
    asked = runner("openai")
    assert ask(asked) == "Done"
    first, second, third = (body["messages"] for body in bodies(server))
    assert (second[:1], third[:3], third[-1]["content"]) == (first, second, "B")
    assert (asked.usage.calls, asked.usage.output_tokens) == (3, 3 * OUTPUT_TOKENS)
    assert outcome(server, CALLS, max_calls=2).code == "budget-spent"


def test_a_retry_repeats_one_turn_and_not_the_conversation(server, monkeypatch):
    monkeypatch.setenv("CLAWPATCH_PROVIDER_RETRIES", "1")
    assert outcome(server, CALLS, Script(status=429, headers=NOW), ANSWERS) == "Done"
    assert [len(body["messages"]) for body in bodies(server)] == [1, 3, 3]


def test_past_the_budget_the_model_is_told_to_answer_and_fails_if_it_will_not(server):
    many = stream(chunk("tool_calls", tool_calls=[call(index=number) for number in range(MOST_TOOL_CALLS // 2 + 1)]))
    assert outcome(server, lambda body: ANSWERS if body.get("tool_choice") == "none" else many) == "Done"
    assert "give your answer now" in bodies(server)[2]["messages"][-1]["content"]
    assert "kept calling tools" in outcome(server, many).message
    assert len(server.requests) == 3


def test_what_worked_is_remembered_for_that_server_and_model(server, monkeypatch):
    def picky(body):
        return error(400, "response_format is not supported") if "response_format" in body else ANSWERS

    def requests():
        assert outcome(server, picky) == "Done"
        return len(server.requests)

    assert (requests(), requests()) == (3, 1)
    monkeypatch.setenv("CLAWPATCH_MODEL", "other")
    assert requests() == 3


@pytest.mark.parametrize(
    ("refused", "dropped"),
    [
        (error(400, "Your organization must be verified to stream this model."), {"stream", "stream_options"}),
        (error(400, "Unsupported value: 'max'", param="reasoning_effort"), {"reasoning_effort"}),
        (error(400, "Function tools with reasoning_effort are not supported"), {"tools"}),
        (error(500, "tools param requires --jinja flag"), {"tools"}),
        (error(400, "Request contains an invalid argument."), {"tools"}),
    ],
)
def test_only_the_refused_parameter_is_dropped(server, refused, dropped):
    assert outcome(server, refused, ANSWERS, reasoning_effort="max") == "Done"
    first, second = bodies(server)
    assert first.keys() - second.keys() == dropped


def test_a_refusal_in_mid_conversation_starts_again_without_tools_and_is_not_remembered(server):
    assert outcome(server, CALLS, error(400, "Invalid tool call arguments"), ANSWERS) == "Done"
    assert (len(bodies(server)[2]["messages"]), "tools" in bodies(server)[2]) == (1, False)
    outcome(server, ANSWERS)
    assert "tools" in bodies(server)[0]


def test_an_error_that_names_no_parameter_is_not_resent(server, monkeypatch):
    monkeypatch.setenv("CLAWPATCH_MODEL", "qwen3-thinking")
    assert outcome(server, error(400, "qwen3-thinking is not a valid model"), reasoning_effort="low").status == 1
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (Script(events=[chunk(content=ANSWER)]), "ended before the answer was finished"),
        (stream(chunk(content=ANSWER)), "ended before the answer was finished"),
        (Script(events=[chunk(content=ANSWER)], headers={"content-length": 9999}), "the connection broke"),
        (stream(chunk(content=ANSWER), "data: {oops\n\n", chunk("stop")), "no JSON"),
        (stream(chunk(content=""), chunk("stop")), "it is empty"),
        (stream(chunk(reasoning_content=ANSWER), chunk("stop")), "it is empty"),
        (stream(chunk(content=ANSWER), chunk("abort")), "stopped before its answer was complete"),
        (Script(status=302, headers={"location": "/v1/chat/completions"}), "openai"),
    ],
)
def test_an_unfinished_or_empty_reply_is_no_answer(server, script, said):
    assert said in outcome(server, script).message


def test_a_server_may_ignore_the_stream_flag_or_mislabel_its_stream(server):
    whole = {"choices": [{"message": {"content": ANSWER}, "finish_reason": "stop"}]}
    assert outcome(server, refusal(200, whole)) == "Done"
    assert outcome(server, Script(body=f"data: {json.dumps(chunk('stop', content=ANSWER))}\n\n")) == "Done"


def test_silence_has_a_deadline_of_its_own(server, monkeypatch):
    monkeypatch.setenv("CLAWPATCH_OPENAI_SILENCE_MS", "200")
    raised = outcome(server, Script(hang=True))
    assert ("CLAWPATCH_OPENAI_SILENCE_MS" in raised.message, raised.passing) == (True, True)


def test_a_damaged_reply_is_an_answer_or_an_expected_error(server, monkeypatch):
    monkeypatch.setenv("CLAWPATCH_REVIEW_RETRIES", "0")
    usage = {"usage": {"prompt_tokens": 5, "completion_tokens": 2, "cost": 0.1}}
    runs = (
        [chunk(content=[{"type": "text", "text": ANSWER}], reasoning_content="Hm"), chunk("stop") | usage],
        [chunk(tool_calls=[call(id="a", index=0)], reasoning_details=[{}]), chunk("tool_calls")],
        [{"error": {"message": "Busy", "code": 500, "details": [{"retryDelay": "1s"}]}}],
    )
    random = Random(20)
    for _ in range(150):
        damaged = [damaged_value(random, event) for event in random.choice(runs)]
        text = damaged_text(random, json.dumps(damaged[0])).encode(errors="replace").decode()
        streamed = Script(events=[f"data: {json.dumps(event)}\n\n" for event in damaged])
        script = random.choice([streamed, streamed, Script(body=text), Script(status=400, body=text)])
        assert isinstance(outcome(server, script, ANSWERS), str | ClawsweepError)


HOST = "https://own.openai.azure.com"


@pytest.mark.parametrize(
    ("env", "url"),
    [
        ({"AZURE_OPENAI_ENDPOINT": f"{HOST}/"}, "/openai/v1"),
        ({"AZURE_OPENAI_ENDPOINT": HOST, "OPENAI_API_VERSION": "1"}, "/openai/deployments/d?api-version=1"),
        ({"OPENAI_BASE_URL": f"{HOST}/openai/v1/", "OPENAI_API_VERSION": "1"}, "/openai/v1"),
        (
            {"OPENAI_BASE_URL": f"{HOST}/openai/deployments/e/chat/completions?api-version=2"},
            "/openai/deployments/e?api-version=2",
        ),
    ],
)
def test_each_form_of_an_azure_address(monkeypatch, env, url):
    for name, value in (env | {"AZURE_OPENAI_API_KEY": "azure-key"}).items():
        monkeypatch.setenv(name, value)
    assert find_endpoint("d") == (HOST + url, "azure-key", True)


def test_azures_key_goes_to_azure_alone(server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    outcome(server, ANSWERS)
    assert "azure-key" not in str(server.requests)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/openai/deployments/d?api-version=1")
    outcome(server, ANSWERS)
    assert server.requests[0]["path"] == "/openai/deployments/d/chat/completions?api-version=1"
    assert server.requests[0]["headers"]["api-key"] == "azure-key"


def test_two_vendors_in_the_variables_are_not_chosen_between(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", HOST)
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    with pytest.raises(ClawsweepError, match="both OPENAI_API_KEY and AZURE_OPENAI_ENDPOINT"):
        find_endpoint("d")


@pytest.fixture
def proxy_variable(monkeypatch):
    for name in ("all_proxy", "http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return lambda value: monkeypatch.setenv("ALL_PROXY", value)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks", "socks4"])
def test_a_proxy_that_does_not_apply_does_no_harm(server, proxy_variable, monkeypatch, scheme):
    proxy_variable(server.url.replace("http", scheme))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert outcome(server, ANSWERS) == "Done"


@pytest.mark.parametrize(("scheme", "status"), [("socks5", 4), ("socks", 4), ("socks4", 2)])
def test_a_proxy_that_applies_is_not_bypassed(server, proxy_variable, scheme, status):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def answer_wrongly():
            with listener.accept()[0] as connection:
                connection.recv(100)
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        if status == 4:
            threading.Thread(target=answer_wrongly, daemon=True).start()
        proxy_variable(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")
        assert outcome(server, ANSWERS).status == status
    assert not server.requests
