"""Which provider and model answer, and what a change of them does to the cache."""

import json
from pathlib import Path

import pytest

from clawsweep.providers.base import Adapter, Reply
from clawsweep.providers.choosing import choice_path, chosen_name
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.config import ProviderConfig
from clawsweep.state.runs import Usage
from tests.providers.lookup import ask, runner
from tests.review.test_terminal import on_terminal
from tests.support.programs import require_program


@pytest.fixture
def bare_path(tmp_path, monkeypatch):
    """A PATH with git and no agent."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(require_program("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def test_a_missing_provider_exits_4_and_names_those_found(branch, bare_path):
    (bare_path / "claude").symlink_to(bare_path / "git")
    done = branch.run("review", "--json", env={"OPENAI_API_KEY": "dummy"}, status=4)
    assert "codex is not installed" in done.stderr
    assert "Found on this machine: --provider claude, --provider openai." in done.stderr
    assert json.loads(done.stdout)["usage"]["calls"] == 0


QUESTION = "Number or name"


def test_a_terminal_offers_what_is_installed_once_and_sends_nothing_before_the_answer(branch, bare_path, server):
    (bare_path / "claude").symlink_to(bare_path / "git")
    unnamed = {"CLAWPATCH_PROVIDER": ""}
    assert QUESTION not in on_terminal(branch, "review", "--dry-run", env=unnamed)
    branch.run("review", env=unnamed, status=4)
    assert not server.requests

    replies = [(QUESTION, "codex\n"), (QUESTION, "2\n")]
    screen = on_terminal(branch, "doctor", replies=replies, env=unnamed)
    assert "1. claude\r\n  2. openai" in screen
    assert "The provider openai works" in screen
    assert branch.git("status", "--porcelain", "--ignored").split() in ([], ["!!", ".clawpatch/"])

    assert QUESTION not in on_terminal(branch, "doctor", env=unnamed)
    assert branch.json("review", env=unnamed)["complete"]
    assert len(server.requests) == 3


def test_a_flag_or_the_config_outranks_the_remembered_provider(project):
    project.run("doctor", "--choose", status=2)
    project.run("doctor", "--choose", "--provider", "mock")
    assert chosen_name(ProviderChoice(), ProviderConfig()) == "mock"
    assert chosen_name(ProviderChoice(), ProviderConfig(name="codex")) == "codex"
    assert chosen_name(ProviderChoice("pi"), ProviderConfig(name="codex")) == "pi"
    choice_path().write_text('{"provider": ["broken"]}')
    assert chosen_name(ProviderChoice(), ProviderConfig()) is None


def test_a_callers_own_adapter_answers():
    adapter = Adapter(lambda request: Reply(json.dumps({"said": request.prompt}), Usage()))
    assert ask(runner(None, adapter=adapter)) == "Shout a word."


def test_a_program_in_the_checkout_is_not_taken_for_the_agent(branch, bare_path, monkeypatch):
    (branch.root / "codex").symlink_to(bare_path / "git")
    monkeypatch.setenv("PATH", f".:{bare_path}")
    assert "codex is not installed" in branch.run("review", status=4).stderr


def test_an_unknown_provider_exits_2_with_the_names(branch):
    assert "codex, claude" in branch.run("review", "--provider", "codx", status=2).stderr


def test_none_is_refused_where_a_model_is_needed(branch):
    assert "needs a model" in branch.run("map", "--source", "agent", "--provider", "none", status=2).stderr


@pytest.mark.parametrize("variable", ["CLAWPATCH_CODEX_TIMEOUT_MS", "CLAWPATCH_REVIEW_RETRIES", "CLAWPATCH_RPM"])
def test_a_bad_number_in_a_variable_exits_2(branch, codex, variable):
    assert "soon" in branch.run("review", env={variable: "soon"}, status=2).stderr


@pytest.mark.parametrize("model", ["--dangerously-bypass-approvals-and-sandbox", 'a" & calc', "a\nb"])
def test_a_model_name_cannot_become_a_flag_or_a_command(project, codex, model):
    project.write({"clawpatch.config.json": json.dumps({"provider": {"model": model}})})
    assert "not a model name" in project.run("doctor", status=2).stderr
    assert not codex.calls


def test_a_name_that_acpx_would_run_as_a_command_is_refused(branch, scripted):
    acpx = scripted("acpx")
    assert "no agent named true" in branch.run("review", "--provider", "acpx", "--model", "true", status=2).stderr
    assert not acpx.calls


@pytest.mark.parametrize(("named", "model"), [("codex", "mine"), ("claude", None)])
def test_the_configured_model_belongs_to_the_configured_provider(project, codex, named, model):
    config = {"clawpatch.config.json": json.dumps({"provider": {"name": named, "model": "mine"}})}
    project.branch(config, {"a.py": "A = 1\n"})
    project.run("review", "--provider", "codex")
    assert codex.calls[0].option("--model") == model


def test_whatever_could_change_an_answer_costs_a_new_call_and_a_new_key_does_not(branch, codex, tmp_path):
    def calls(*args, **env):
        return branch.json("review", *args, env=env)["usage"]["calls"]

    (config := tmp_path / "own.json").write_text('{"provider": {"codexConfig": {"service_tier": "flex"}}}')
    (codex_config := Path.home() / ".codex/config.toml").parent.mkdir()
    assert calls() == 1
    codex_config.write_text('[projects."/elsewhere"]\ntrust_level = "trusted"\n')
    assert calls(OPENAI_API_KEY="another-key", CLAWPATCH_CODEX_TIMEOUT_MS="90000") == 0
    assert calls("--model", "other") == calls("--reasoning-effort", "low") == calls("--config", config) == 1
    codex_config.write_text('model = "newer"\n')
    assert calls() == 1
