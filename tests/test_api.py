"""`clawsweep.api`, called many times in one process."""

import re
from pathlib import Path

import pytest

from clawsweep import api
from tests.review.helpers import CALC, MARKED

MOCK = api.ProviderChoice(name="mock")
REQUEST = api.ReviewRequest(provider=MOCK)
PAGE = (Path(__file__).parents[1] / "docs/api.md").read_text()


@pytest.fixture
def workspace(project):
    config = '{"provider": {"name": "mock"}, "commands": {"test": "true"}}'
    project.branch({"calc.py": CALC, "clawpatch.config.json": config}, {"calc.py": MARKED})
    return api.open_workspace(project.root)


def test_a_finding_is_reviewed_fixed_undone_and_dismissed_and_nothing_is_printed(project, workspace, capfd):
    events = []
    assert len(api.preview(workspace, REQUEST).packets) == 1
    result = api.review(workspace, REQUEST, progress=events.append)
    [found] = result.open_findings
    assert result.complete and result.run.args == []
    assert events[-1] == api.Progress("reviewing", {"done": 1, "total": 1})
    assert "TODO_BUG" in api.look_up(workspace, ["read first"])[0]
    assert [file.path for each in api.map(workspace).features for file in each.owned_files].count("calc.py") == 1

    patch = api.fix(workspace, found.id).patch
    assert "TODO_BUG" not in project.read("calc.py")
    assert [each.id for each in api.finding(workspace, found.id).patches] == [patch.id]
    with pytest.raises(api.ClawsweepError, match=r"remote|gh is not installed"):
        api.open_pr(workspace, patch.id, dry_run=True)
    api.undo(workspace, patch.id)
    assert project.read("calc.py") == MARKED
    assert api.revalidate(workspace).outcomes[found.id].status == "open"
    assert found.title in api.report(workspace, form="sarif").text

    api.triage(workspace, [found.id], "wont-fix")
    assert api.findings(workspace, api.Filters(status="open")).findings == []
    assert capfd.readouterr() == ("", "")


def test_one_workspace_sees_every_edit_and_every_new_secret(project, workspace):
    assert len(api.review(workspace, REQUEST).open_findings) == 1
    project.write({"calc.py": CALC.replace("values[0]", "values[:1][0]")})
    assert api.review(workspace, REQUEST).open_findings == []
    project.write({"calc.py": f'{CALC}PASSWORD = "q8Zr4Tn1Vb7Lx2Kd"\n'})
    assert "q8Zr4Tn1Vb7Lx2Kd" not in api.preview(workspace, REQUEST).packets[0].prompt


def test_the_page_names_every_call_and_its_example_runs(workspace, monkeypatch, capsys):
    assert [name for name in api.__all__ if name not in PAGE or not getattr(api, name)] == []
    monkeypatch.chdir(workspace.root)
    with pytest.raises(api.ClawsweepError) as raised:
        exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    assert raised.value.status == 9 and "high Marker bug found" in capsys.readouterr().out
