import json
import signal
import socket
import time

import pytest

from tests.providers.chat import bodies, error
from tests.providers.model_server import Script
from tests.providers.samples import BEFORE, FINDING, titles


def test_reviews_on_a_server_that_takes_no_key(branch, server):
    server.scripts = [Script({"findings": {"findings": [FINDING]}})]
    result = branch.json("review", "--no-verify", "--reasoning-effort", "max")
    assert titles(result) == ["Divides by zero"]
    assert (result["usage"]["cachedInputTokens"], result["usage"]["outputTokens"]) == (100, 20)
    body = server.requests[0]["body"]
    assert (body["model"], body["reasoning_effort"]) == ("local", "max")
    assert (
        json.loads(body["messages"][0]["content"].splitlines()[1]) == body["response_format"]["json_schema"]["schema"]
    )


def test_maps_fixes_and_revalidates(branch, server):
    finding = branch.json("review", "--provider", "mock")["items"][0]["id"]
    answers = {
        "edits": [{"path": "calc.py", "find": "len(values)  # TODO_BUG", "replace": "max(len(values), 1)"}],
        "verdicts": [{"finding": finding, "outcome": "fixed", "reasoning": "It is guarded now."}],
        "features": [{"title": "Averages", "kind": "library", "entryFile": "calc.py", "files": ["calc.py"]}],
    }
    server.scripts = [Script({key: {key: value} for key, value in answers.items()})]
    assert branch.json("map", "--source", "agent")["usedAgent"]
    branch.run("fix", "--finding", finding)
    assert branch.read("calc.py") == BEFORE
    assert "It is guarded now." in json.dumps(branch.records("findings"))


def test_a_count_far_below_the_prompt_means_it_was_truncated(branch, server):
    server.scripts = [Script(prompt_tokens=300)]
    done = branch.run("review", "--json", status=1)
    assert "the server read 300 tokens" in done.stderr
    assert "--context-tokens" in done.stderr
    result = json.loads(done.stdout)
    assert result["coverage"]["reviewed"] == 0
    assert result["usage"]["inputTokens"] == 300 * result["usage"]["calls"]


def test_a_prompt_that_is_refused_as_too_large_is_split_and_never_resent(wide_branch, server):
    too_large = error(400, "This model's maximum context length is 4096 tokens.")
    server.scripts = [lambda body: too_large if len(body["messages"][0]["content"]) > 14_000 else Script()]
    assert wide_branch.json("review", env={"CLAWPATCH_CONTEXT_TOKENS": ""})["complete"]
    prompts = [body["messages"][0]["content"] for body in bodies(server)]
    assert len(prompts[0]) > 14_000
    assert len(set(prompts)) == len(prompts)


def test_a_refused_key_costs_one_call(wide_branch, server):
    server.scripts = [Script(status=401)]
    wide_branch.run("review", "--jobs", "1", status=4)
    assert len(server.requests) == 1


def test_retry_after_is_honoured_and_a_busy_server_is_asked_again(branch, server):
    now = {"retry-after": "0"}
    server.scripts = [Script(status=429, headers=now), Script(status=503, headers=now), Script()]
    assert branch.json("review")["usage"]["calls"] == 3


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        (Script(status=429, headers={"retry-after": "3600"}), 5, "rate limited"),
        (Script(status=429, body='{"error": {"message": "Pay up", "code": "insufficient_quota"}}'), 5, "no quota"),
        (Script(status=404), 1, "Check --model"),
        (Script(body="<html>Welcome</html>"), 1, "no chat completion"),
        (Script(body='{"error": {"message": "No endpoint", "code": 400}}'), 1, "No endpoint"),
        (Script(finish="length"), 8, "stopped before its answer was complete"),
        (Script(body='{"choices": [{"message": {"refusal": "I will not"}}]}'), 8, "I will not"),
    ],
)
def test_a_failure_that_would_recur_is_not_retried(branch, server, script, status, said):
    server.scripts = [script]
    assert said in branch.run("review", status=status).stderr
    assert len(server.requests) == 1


def test_a_hang_names_the_setting(branch, server):
    server.scripts = [Script(hang=True)]
    variable = "CLAWPATCH_OPENAI_TIMEOUT_MS"
    assert variable in branch.run("review", env={variable: "300"}, status=1).stderr


def test_ctrl_c_does_not_wait_for_the_server(branch, server):
    server.scripts = [Script(hang=True)]
    with branch.start("review") as process:
        while not server.requests and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=30)
    assert process.returncode == 130


def test_a_server_that_is_down_exits_4(branch, server):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        env = {"OPENAI_BASE_URL": f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"}
        assert "cannot reach 127.0.0.1" in branch.run("review", env=env, status=4).stderr


@pytest.mark.parametrize(
    ("env", "said"),
    [
        ({"OPENAI_BASE_URL": ""}, "no key and no server"),
        ({"OPENAI_BASE_URL": "localhost:port/v1"}, "is no address"),
        ({"OPENAI_BASE_URL": "http://[:::]/v1"}, "is no address"),
        ({"OPENAI_BASE_URL": "http://localhost:99999/v1"}, "is no address"),
        ({"OPENAI_API_KEY": "\u201ckey\u201d"}, "characters that no key has"),
    ],
)
def test_bad_settings_exit_4_before_any_call(branch, server, env, said):
    assert said in branch.run("review", env=env, status=4).stderr
    assert not server.requests


def test_another_endpoint_is_another_model(branch, server):
    branch.run("review")
    assert branch.json("review", env={"OPENAI_BASE_URL": f"{server.url}/other/v1"})["usage"]["calls"] == 1
