import json
import os

import pytest

from tests.providers.chat import error
from tests.providers.model_server import Script
from tests.support.programs import require_program
from tests.support.scripted import Fail


@pytest.fixture(autouse=True)
def only_scripted_agents(codex, monkeypatch):
    os.symlink(require_program("git"), codex.path.with_name("git"))
    monkeypatch.setenv("PATH", str(codex.path.parent))


def test_it_lists_the_providers_and_proves_the_chosen_one(project, codex, scripted):
    claude = scripted("claude")
    result = project.json("doctor", "--model", "m", "--reasoning-effort", "low")
    contract = ["state", "provider", "model", "reasoningEffort", "providerVersion", "secrets"]
    assert [result[key] for key in contract] == ["missing", "codex", "m", "low", "scripted 9.9.9", "redacted"]
    assert (result["call"], result["gh"], result["config"]) == ("ok", "not found", "defaults")
    assert result["git"].startswith("git version")
    assert (result["providers"]["claude"], result["providers"]["pi"]) == ("scripted 9.9.9", None)
    assert len(codex.prompts[0]) < 100
    assert not claude.calls
    assert not (project.root / ".clawpatch").exists()


def test_it_reports_what_the_server_can_do_and_tries_again_what_was_refused(project, server):
    server.scripts = [error(400, "json_schema is not supported"), error(400, "tools are not supported"), Script()]
    assert project.json("doctor")["abilities"] == {
        "endpoint": f"{server.url}/v1",
        "answers": "held to JSON",
        "streaming": "accepted",
        "tools": "refused",
        "lookups": "as further rounds",
    }
    server.scripts = [Script(tools={"ready": [["ping", {"word": "a"}]]})]
    abilities = project.json("doctor")["abilities"]
    assert (abilities["answers"], abilities["lookups"]) == ("held to the schema", "as tools")


def test_a_version_is_no_proof_and_no_key_is_printed(project, codex):
    key = "my-very-own-key-123"
    codex.always(Fail(f"unexpected status 401 Unauthorized: Incorrect API key provided: {key}"))
    done = project.run("doctor", env={"OPENAI_API_KEY": key}, status=4)
    assert "providerVersion: scripted 9.9.9" in done.stdout
    assert "call: failed" in done.stdout
    assert key not in done.stdout + done.stderr


def test_a_version_that_hangs_does_not_hang_it(project, codex):
    (stuck := codex.path.with_name("pi")).write_text("#!/bin/sh\nexec /bin/sleep 600\n")
    stuck.chmod(0o755)
    result = project.json("doctor", "--provider", "mock", env={"CLAWPATCH_PROVIDER_CHECK_TIMEOUT_MS": "500"})
    assert result["providers"]["pi"] == "unknown (--version timed out)"


def test_it_names_unreadable_records_and_keeps_them(project):
    broken = {".clawpatch/findings/fnd_a.json": "", ".clawpatch/runs/r.json": "{}", ".clawpatch/dismissals.json": "["}
    project.write(broken)
    result = project.json("doctor", "--provider", "none")
    assert {record["path"] for record in result["invalidRecords"]} == {str(project.root / name) for name in broken}
    assert all(project.read(name) == content for name, content in broken.items())


def test_a_bad_config_is_named(project):
    project.write({"clawpatch.config.json": json.dumps({"provider": {"modle": "x"}})})
    assert "provider.model" in project.run("doctor", status=2).stderr
