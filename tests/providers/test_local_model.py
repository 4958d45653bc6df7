"""A review by a real model on llama.cpp. It proves the protocol, not the quality.

Opt in: CLAWSWEEP_TEST_GGUF=/path/to/model.gguf pytest tests/providers/test_local_model.py
"""

import contextlib
import os
import socket
import subprocess
import time
import urllib.request

import pytest

from clawsweep.errors import ClawsweepError
from tests.providers.lookup import Said, runner
from tests.support.programs import require_program

MODEL = os.environ.get("CLAWSWEEP_TEST_GGUF")
CONTEXT = "4096"
# Left alone, a tiny model invents findings until its tokens run out. This ChatML template shows it a short answer.
TEMPLATE = """\
{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content }}
A good answer: {"summary": "It changes a function.", "findings": [], "resolved": [], "need": []}<|im_end|>
{% endfor %}<|im_start|>assistant
"""
pytestmark = pytest.mark.skipif(not MODEL, reason="CLAWSWEEP_TEST_GGUF names no model")


@pytest.fixture(scope="module")
def base_url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (template := tmp_path_factory.mktemp("llama") / "chat.jinja").write_text(TEMPLATE)
    sampling = ["--temp", "0", "-n", "300", "--chat-template-file", template]
    options = ["-m", MODEL, "-c", CONTEXT, "-np", "1", "-t", "1", "--port", str(port), *sampling]
    command = [require_program("llama-server"), *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not is_ready(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None, "llama-server did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_ready(url):
    with contextlib.suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False


def test_a_review_completes(branch, base_url):
    options = ["--provider", "openai", "--model", "local", "--context-tokens", CONTEXT]
    result = branch.json("review", *options, env={"OPENAI_BASE_URL": base_url})
    assert result["complete"]
    assert result["usage"]["inputTokens"] > 300
    assert result["usage"]["outputTokens"] > 5


def test_doctor_finds_that_it_streams(project, base_url):
    result = project.json("doctor", "--provider", "openai", "--model", "local", env={"OPENAI_BASE_URL": base_url})
    assert (result["abilities"]["streaming"], result["abilities"]["answers"]) == ("accepted", "held to the schema")


def test_a_prompt_beyond_the_servers_context_is_refused_as_too_long(base_url, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", base_url)
    with pytest.raises(ClawsweepError) as raised:
        runner("openai").ask("shout", "Shout this word. " * 2000, Said)
    assert raised.value.code == "prompt-too-long"
