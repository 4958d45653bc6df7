"""Codex's command line, and what any agent inherits."""

import json
from pathlib import Path

import pytest

from clawsweep.errors import ClawsweepError
from clawsweep.providers.environment import keyless_environment
from tests.providers.lookup import ask, runner
from tests.providers.samples import NOTHING_FOUND
from tests.support.scripted import Output

GITHUB_TOKEN = "ghp_" + "a1B2" * 9


def test_it_runs_in_an_empty_folder_without_a_shell(branch, codex):
    branch.run("review", "--skip-git-repo-check")
    (call,) = codex.calls
    assert not call.cwd.is_relative_to(branch.root)
    assert call.files == []
    assert call.option("--sandbox") == "read-only"
    assert "--disable shell_tool" in " ".join(call.args)


def test_a_temporary_folder_inside_the_checkout_is_refused(branch, codex):
    (temporary := branch.root / "tmp").mkdir()
    assert "TMPDIR" in branch.run("review", env={"TMPDIR": str(temporary)}, status=2).stderr
    assert not codex.calls


def test_it_inherits_its_own_key_and_no_other_secret(branch, codex):
    (config := Path.home() / ".codex/config.toml").parent.mkdir()
    config.write_text('model_provider = "own"\n[model_providers.own]\nenv_key = "OWN_KEY"\n')
    wanted = {"OPENAI_API_KEY": "a", "OWN_KEY": "b", "GATEWAY_ID": "c", "https_proxy": "d"}
    unwanted = {"GITHUB_TOKEN": "0123456789abcdef", "GH_TOKEN": "e", "ANTHROPIC_API_KEY": "f", "DATABASE_URL": "g"}
    unwanted |= {"OPENAI_COPY": "token 0123456789abcdef", "OPENAI_OTHER": GITHUB_TOKEN}
    branch.run("review", env=wanted | unwanted | {"CLAWPATCH_PROVIDER_ENV": "GATEWAY_*, GH_TOKEN"})
    assert codex.calls[0].env.keys() & {*wanted, *unwanted} == wanted.keys()


@pytest.mark.parametrize(
    ("provider", "path", "settings", "passed"),
    [
        ("codex", ".codex/config.toml", 'model_provider = "amazon-bedrock"', "AWS_REGION"),
        ("codex", ".codex/config.toml", 'profile = "p"\n[profiles.p]\nmodel_provider = "gcp"', "GOOGLE_CLOUD_PROJECT"),
        ("codex", ".codex/config.toml", 'model_provider = "own"\n[model_providers.own.aws]', "AWS_REGION"),
        ("codex", ".codex/config.toml", "", None),
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_CODE_USE_MANTLE": "1"}}', "AWS_REGION"),
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_CODE_USE_VERTEX": 1}}', "GOOGLE_CLOUD_PROJECT"),
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_CODE_USE_FOUNDRY": "1"}}', "IDENTITY_HEADER"),
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_CODE_USE_BEDROCK": "0"}}', None),
        ("opencode", ".config/opencode/opencode.json", '{"model": "amazon-bedrock/m"}', "AWS_REGION"),
        ("pi", ".pi/agent/settings.json", '{"defaultProvider": "google-vertex"}', "GOOGLE_CLOUD_PROJECT"),
    ],
)
def test_an_agent_gets_the_variables_of_its_own_cloud_alone(scripted, monkeypatch, provider, path, settings, passed):
    clouds = {"AWS_REGION", "GOOGLE_CLOUD_PROJECT", "IDENTITY_HEADER"}
    for name in clouds:
        monkeypatch.setenv(name, "set")
    (Path.home() / path).parent.mkdir(parents=True)
    (Path.home() / path).write_text(settings)
    (agent := scripted(provider)).always(Output(status=1))
    with pytest.raises(ClawsweepError):
        ask(runner(provider))
    assert agent.calls[0].env.keys() & clouds == {passed} - {None}


def test_a_projects_commands_keep_all_but_model_keys_and_github_tokens(monkeypatch):
    kept = {"DATABASE_URL": "a", "STRIPE_TEST_KEY": "b", "GITHUB_SHA": "c", "OPENAI_BASE_URL": "d"}
    dropped = {"OPENAI_API_KEY": "e", "CLAUDE_CODE_OAUTH_TOKEN": "f", "GH_TOKEN": "g", "MINE": GITHUB_TOKEN}
    for name, value in (kept | dropped).items():
        monkeypatch.setenv(name, value)
    assert keyless_environment().keys() & {*kept, *dropped} == kept.keys()


def test_a_credential_reaches_no_prompt_message_or_record(project, codex):
    project.branch({"a.py": "A = 1\n"}, {"a.py": f'A = "{GITHUB_TOKEN}"\n'})
    codex.always(Output(stderr=f"crashed with {GITHUB_TOKEN}", status=1))
    done = project.run("review", status=1)
    assert "crashed with [REDACTED]" in done.stderr
    assert GITHUB_TOKEN not in str([codex.prompts, done.stdout, done.stderr, project.records("runs")])


@pytest.mark.parametrize(
    ("mode", "sandbox"), [("danger-full-access", "danger-full-access"), ("bypass", None), ("none", None)]
)
def test_the_sandbox_variable(branch, codex, mode, sandbox):
    branch.run("review", env={"CLAWPATCH_CODEX_SANDBOX": mode})
    assert codex.calls[0].option("--sandbox") == sandbox
    assert ("--dangerously-bypass-approvals-and-sandbox" in codex.calls[0].args) == (sandbox is None)


def test_codex_config_from_a_named_file_is_passed_as_toml(branch, codex, tmp_path):
    values = {"a.text": 'say "é"', "b": True, "c": 1.5, "d": None, "model_reasoning_effort": "high"}
    (config := tmp_path / "own.json").write_text(json.dumps({"provider": {"codexConfig": values}}))
    branch.run("review", "--config", config, "--reasoning-effort", "low")
    passed = {arg for arg in codex.calls[0].args if arg.partition("=")[0] in values}
    assert passed == {r'a.text="say \"é\""', "b=true", "c=1.5", 'model_reasoning_effort="low"'}


def test_codex_config_is_refused_from_the_checkout_and_when_nested(branch, codex, tmp_path):
    (nested := tmp_path / "own.json").write_text('{"provider": {"codexConfig": {"a": {"b": 1}}}}')
    branch.run("review", "--config", nested, status=2)
    branch.write({"clawpatch.config.json": '{"provider": {"codexConfig": {"a": 1}}}'})
    branch.run("review", status=2)
    assert not codex.calls


def test_a_feature_that_this_version_lacks_is_left_out(branch, codex):
    unknown = Output(stderr="Error: Unknown feature flag: goals", status=1)
    codex.always(lambda call: unknown if "goals" in call.args else {})
    assert branch.json("review")["usage"]["calls"] == 1
    assert "shell_tool" in codex.calls[-1].args


def test_an_answer_is_kept_though_the_program_then_fails(branch, codex):
    events = [
        {"type": "error", "message": "Reconnecting after status 429"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": NOTHING_FOUND}},
        {"type": "turn.completed", "usage": {}},
    ]
    codex.always(Output("\n".join(map(json.dumps, events)), "could not flush its log", 1))
    assert branch.json("review")["usage"]["calls"] == 1


def test_a_cmd_file_in_a_path_with_a_space_gets_its_arguments_unquoted(branch, codex, tmp_path):
    codex.path.rename(codex.path.with_suffix(".cmd"))
    (temporary := tmp_path / "my temp").mkdir()
    branch.run("review", env={"PATHEXT": ".EXE;.CMD", "TMPDIR": str(temporary)})
    assert " " in str(codex.path)
    assert Path(codex.calls[0].option("--cd")).is_relative_to(temporary)


def test_in_a_fix_it_has_no_shell_and_our_tools_reach_the_private_copy_alone(branch, codex, tmp_path):
    (private := tmp_path / "private.txt").write_text("a private note")
    finding = branch.json("review", "--provider", "mock")["items"][0]["id"]
    said = []

    def edit(call):
        assert "--disable shell_tool" in " ".join(call.args)
        for path in (str(private), f"{'../' * 9}{private}"):
            said.append(call.use("read_file", path=path))
            said.append(call.use("search_files", text="note", folder=path.removesuffix("private.txt")))
            said.append(call.use("edit_file", path=path, find="", replace="x"))
        said.append(call.use("read_file", path="."))
        said.append(call.use("search_files", text="TODO_BUG"))
        said.append(call.use("edit_file", path="calc.py", find="values", replace="x"))
        said.append(call.use("edit_file", path="calc.py", find="  # TODO_BUG", replace=""))
        return {"plan": "Remove the marker."}

    codex.always(edit, having="plan")
    codex.always({"verdicts": [{"finding": finding, "outcome": "fixed"}]}, having="verdicts")
    assert branch.json("fix", finding)["changedFiles"] == "calc.py"
    assert said[:6] == ["Give a path inside the working folder."] * 6 and private.read_text() == "a private note"
    assert said[6] == "calc.py" and said[7].startswith("calc.py:2: return") and "must occur once" in said[8]
    assert "TODO_BUG" not in branch.read("calc.py")
