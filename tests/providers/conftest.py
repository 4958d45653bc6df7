import pytest

from tests.providers.model_server import ModelServer, Script
from tests.providers.samples import AFTER, BEFORE
from tests.support.scripted import ScriptedAgent, codex  # noqa: F401


@pytest.fixture
def branch(project):
    """A feature branch that needs one call."""
    project.branch({"calc.py": BEFORE}, {"calc.py": AFTER})
    return project


@pytest.fixture
def wide_branch(project, monkeypatch):
    """A feature branch that needs a call for each of its six files, or more."""
    files = {
        f"part{part}.py": "".join(f"def step_{part}_{n}(value):\n    return value * {n}\n\n\n" for n in range(40))
        for part in range(6)
    }
    project.branch({"README.md": "Parts\n"}, files)
    monkeypatch.setenv("CLAWPATCH_CONTEXT_TOKENS", "4096")
    return project


@pytest.fixture
def server(monkeypatch):
    """The scripted model, chosen as the server of `openai`."""
    with ModelServer(Script()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("CLAWPATCH_PROVIDER", "openai")
        monkeypatch.setenv("CLAWPATCH_MODEL", "local")
        yield server


@pytest.fixture
def scripted(codex):  # noqa: F811
    """Puts a scripted program of any name on PATH, beside `codex`."""
    agents = []

    def make(name):
        agents.append(ScriptedAgent(codex.path.parent, name))
        return agents[-1]

    yield make
    for agent in agents:
        agent.close()
