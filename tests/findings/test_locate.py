"""Every command gives one answer to "where is this finding now, and does it still hold?"."""

import json

import pytest

from clawsweep.api import results
from clawsweep.workspace import open_workspace
from tests.review.helpers import BROKEN, CALC, MARKED, answer_with, finding, mock_review, places

USER = {"calc.py": CALC, "app.py": "from calc import first\n\nprint(first([1]))\n"}
WIDER = CALC.replace("first(values)", "first(values, default)")
WITHOUT_FIRST = CALC.partition("\n\n\n")[0] + "\n"


def listed(project):
    found = results.findings(open_workspace(project.root)).findings
    return [(each.status, *(evidence.location for evidence in each.evidence)) for each in found]


def test_a_finding_follows_a_committed_rename_with_no_review(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    mock_review(project)
    project.git("mv", "calc.py", "maths.py")
    project.commit({"maths.py": f"import os\n\n{MARKED}"})
    assert project.json("next")["finding"]["evidence"][0]["path"] == "maths.py"
    assert (project.json("status")["openFindings"], places(project.json("report"))) == (1, [("maths.py", 8)])
    [result] = json.loads(project.run("report", "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "maths.py"


@pytest.mark.parametrize("breaking", [WIDER, WITHOUT_FIRST], ids=["signature", "removal"])
def test_a_caller_is_broken_only_where_the_uncommitted_cause_is(project, breaking):
    project.branch(USER, {})
    project.write({"calc.py": breaking})
    assert project.json("review", "--provider", "none")["findings"] == 1
    project.git("stash", "-q")
    assert listed(project) == []
    project.git("checkout", "-q", "main")
    assert listed(project) == []
    project.git("checkout", "-q", "-b", "another")
    project.git("stash", "pop", "-q")
    assert len(listed(project)) == 1


def test_secondary_evidence_follows_a_rebase(project, codex):
    project.branch(USER, {"calc.py": BROKEN})
    evidence = [*finding()["evidence"], {"path": "app.py", "startLine": 3, "quote": "print(first([1]))"}]
    answer_with(codex, finding(evidence=evidence))
    project.run("review")
    project.git("checkout", "-q", "main")
    project.commit({"app.py": f"import os\nimport sys\n{USER['app.py']}"})
    project.git("rebase", "-q", "main", "feature")
    assert listed(project) == [("open", "calc.py:2", "app.py:5")]
    answer_with(codex)
    assert [each["startLine"] for each in project.json("review")["items"][0]["evidence"]] == [2, 5]


def test_a_finding_moves_with_its_code_and_never_to_an_older_twin(project):
    project.commit({"calc.py": MARKED, "lists.py": "import os\n", "twin.py": MARKED})
    mock_review(project, "--all")
    staying, moving = MARKED.split("\n\n\n")
    project.commit({"calc.py": f"{staying}\n", "lists.py": f"import os\n{moving}"})
    assert sorted(listed(project)) == [("open", "lists.py:3"), ("open", "twin.py:6")]
    project.commit({"calc.py": None, "lists.py": None})
    assert listed(project) == [("open", "twin.py:6")]


def test_an_edit_of_the_cited_line_hides_no_finding_and_only_its_review_closes_it(project):
    project.commit({"calc.py": MARKED, "other.py": CALC})
    mock_review(project, "--all")
    project.commit({"calc.py": MARKED.replace("values[1]  # TODO_BUG", "values[2]")})
    project.write({"other.py": BROKEN})
    mock_review(project)
    project.run("review", "--all", "--provider", "none")
    assert [(item["status"], item["codeChanged"]) for item in project.json("report")["items"]] == [("open", True)]
    mock_review(project, "--all")
    assert listed(project) == [("fixed", "calc.py:6")]


def test_a_discarded_fix_reopens_its_finding_and_the_gate(project):
    project.commit({"calc.py": MARKED})
    finding_id = mock_review(project, "--all")["items"][0]["id"]
    project.run("fix", "--finding", finding_id, "--provider", "mock")

    def status_after(*commands):
        for command in commands:
            project.git(*command.split())
        return listed(project)[0][0]

    assert status_after() == "fixed"
    assert status_after("stash") == "open"
    mock_review(project, "--limit", "5", "--fail-on", "high", status=9)
    assert status_after("stash pop", "checkout -b mended", "commit -am Fix") == "fixed"
    assert status_after("checkout main") == "open"
    assert status_after("merge mended") == "fixed"
    assert status_after("revert --no-edit HEAD") == "open"
    assert status_after("reset --hard HEAD~1") == "fixed"
    assert status_after("reset --hard HEAD~1") == "open"
    mock_review(project, "--limit", "5", "--fail-on", "high", status=9)


@pytest.mark.parametrize(
    "mended",
    [BROKEN.replace("    return sum", "    values = [*values, 0]\n    return sum"), f"{BROKEN}\nmean = None\n"],
    ids=["in its function", "in its file"],
)
def test_a_fix_by_hand_that_leaves_the_cited_line_can_be_discarded_too(project, codex, mended):
    project.branch({"calc.py": CALC}, {"calc.py": BROKEN})
    answer_with(codex, finding())
    finding_id, workspace = project.json("review")["items"][0]["id"], open_workspace(project.root)
    project.write({"calc.py": mended})
    results.triage(workspace, [finding_id], "fixed")
    assert listed(project)[0][0] == "fixed"
    project.git("checkout", ".")
    assert listed(project)[0][0] == "open"
    results.triage(workspace, [finding_id], "fixed")  # a person's word on this very code stands
    assert listed(project)[0][0] == "fixed"


def test_without_a_model_no_finding_of_a_model_is_reported_or_gates(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    mock_review(project)
    assert project.json("review", "--provider", "none", "--fail-on", "low")["findings"] == 0
    assert listed(project) == [("open", "calc.py:6")]


def test_a_finding_outlasts_a_rename_a_squash_and_the_loss_of_its_commit(project):
    project.branch({}, {"calc.py": MARKED})
    mock_review(project)
    project.commit({"calc.py": None, "maths.py": MARKED})
    squash = "checkout main", "merge --squash feature", "commit -m Squash", "branch -D feature"
    for step in (*squash, "reflog expire --expire=now --all", "gc --prune=now"):
        project.git(*step.split())
    assert listed(project) == [("open", "maths.py:6")]
