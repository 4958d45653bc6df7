"""`clawsweep skill`, and the real agents that load the skill and the server."""

import pytest

from tests.agent.test_server import NOTHING, REPORTED
from tests.providers.model_server import Script
from tests.providers.namespace import run_isolated
from tests.providers.real_agents import RealAgent
from tests.review.helpers import BROKEN, CALC


def test_install_writes_the_skill_for_each_agent_and_overwrites_nothing(project, isolated_user):
    installed = project.json("skill", "install", "claude", "opencode")["installed"]
    paths = [isolated_user / folder / "skills/clawsweep/SKILL.md" for folder in (".claude", ".config/opencode")]
    assert [each["path"] for each in installed] == list(map(str, paths))
    assert {path.read_text() for path in paths} == {project.run("skill", "show").stdout}
    project.run("skill", "install", "claude")
    paths[0].write_text("Mine.")
    assert "holds another text" in project.run("skill", "install", "codex", "claude", status=1).stderr
    assert paths[0].read_text() == "Mine."
    assert not (isolated_user / ".agents").exists()


@pytest.mark.parametrize(
    ("name", "command", "prefix"),
    [
        ("claude", "claude -p /clawsweep --allowedTools mcp__clawsweep", "mcp__clawsweep__"),
        ("codex", "codex exec -c mcp_servers.clawsweep.required=true '$clawsweep'", "mcp__clawsweep."),
    ],
)
def test_a_real_agent_loads_the_skill_and_the_server_and_reviews(project, monkeypatch, name, command, prefix):
    project.branch({"calc.py": CALC}, {"calc.py": BROKEN})
    RealAgent.set_up(name, project.root, monkeypatch)
    for variable in ("CLAWPATCH_PROVIDER", "CLAWPATCH_MODEL"):
        monkeypatch.delenv(variable)
    [installed] = project.json("skill", "install", name)["installed"]
    answer = NOTHING | {"findings": [REPORTED]}
    steps = [[f"{prefix}review", {}], [f"{prefix}submit", {"packet": "PACKET", "answer": answer}]]
    shell = ["sh", "-c", f"{installed['addServer']} && {command}"]
    outcome = run_isolated(shell, project.root, Script(steps=steps, text="Reviewed."))
    assert outcome.status == 0, outcome.stderr
    assert "An author is a poor reviewer of its own work, so" in outcome.sent
    assert [each["title"] for each in project.json("report")["items"]] == [REPORTED["title"]]
