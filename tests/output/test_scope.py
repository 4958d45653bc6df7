"""Every format says what it covers, and none lets code that nobody reviewed look clean."""

import json
from typing import get_args

from clawsweep.api.reports import report
from clawsweep.api.results import Filters
from clawsweep.output.report import Format
from clawsweep.workspace import open_workspace
from tests.review.helpers import BROKEN, CALC, MARKED, mock_review


def in_every_format(project, *texts, **filters):
    for form in get_args(Format):
        text = report(open_workspace(project.root), Filters(**filters), form=form).text
        assert [each for each in texts if each not in text] == [], form


def scope(project):
    return report(open_workspace(project.root)).content.scope.as_json()


def is_successful(project):
    [run] = json.loads(report(open_workspace(project.root), form="sarif").text)["runs"]
    return run["invocations"][0]["executionSuccessful"]


def test_a_clone_that_no_model_has_reviewed_says_so(project):
    project.branch({"calc.py": CALC}, {"calc.py": BROKEN})
    in_every_format(project, "No review has run")
    assert "warning: No review has run" in project.run("report", "-o", "../report.html").stderr
    assert not is_successful(project)
    project.run("review", "--provider", "none")
    in_every_format(project, "The review is incomplete: no model looked")
    assert not is_successful(project)


def test_a_report_names_the_change_and_the_filter_and_warns_of_other_code(project):
    head = project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    mock_review(project, "--model", "small")
    about = ["since main", "on branch feature", head[:10], "small (mock)", "1 file: 1 reviewed", "only this change"]
    in_every_format(project, *about)
    in_every_format(project, "--category bug", "It hides 0 findings", category="bug")
    assert "`--severity low`. It hides 1 finding." in project.run("report", "--severity", "low").stdout
    assert is_successful(project)
    assert scope(project)["warnings"] == []
    project.git("checkout", "-q", "-b", "other", "main")
    project.commit({"new.py": MARKED})
    in_every_format(project, "The review is of other code than is here now (branch other", "calc.py, new.py changed")
    project.git("checkout", "-q", "feature")
    assert scope(project)["current"]


def test_uncommitted_work_stays_reviewed_when_committed_and_not_when_edited(project):
    project.commit({"calc.py": CALC})
    project.write({"calc.py": BROKEN})
    mock_review(project)
    project.git("stash", "-q")
    assert not scope(project)["current"]
    project.git("stash", "pop", "-q")
    project.commit()
    assert scope(project)["current"]
    mock_review(project, "--all")
    project.write({"calc.py": MARKED})
    assert (scope(project)["current"], scope(project)["features"]) == (False, {"edited": 1})


def test_a_finding_with_an_unproven_patch_is_in_every_format(project):
    project.commit({"calc.py": MARKED, ".clawpatch/config.json": '{"commands": {"test": "false"}}'})
    finding_id = mock_review(project, "--all")["items"][0]["id"]
    assert project.json("fix", "--finding", finding_id, "--provider", "mock")["findingStatus"] == "uncertain"
    in_every_format(project, "Marker bug found")
    assert "Remove the marker." in report(open_workspace(project.root), form="html").text
    project.git("checkout", ".")
    assert project.json("next")["finding"]["id"] == finding_id


def test_the_report_of_a_change_holds_only_its_findings(project, tmp_path):
    project.commit({"calc.py": MARKED})
    mock_review(project, "--all")
    project.commit({"other.py": BROKEN})
    for name in ("out.html", "out.sarif"):
        result = project.json("ci", "--provider", "mock", "--since", "HEAD~1", "-o", tmp_path / name)
        text = (tmp_path / name).read_text()
        assert (result["reportFindings"], "Marker bug found" in text, "only this change" in text) == (0, False, True)


def notebook(code, output=""):
    cell = {"cell_type": "code", "source": [code], "outputs": [{"output_type": "stream", "text": [output]}]}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)


def test_the_account_names_tables_notebooks_and_white_space_and_knows_when_they_are_edited(project, tmp_path):
    spaced, rows = CALC.replace(" / ", "  /  "), "".join(f"{number},name {number}\n" for number in range(5000))
    project.branch({"calc.py": CALC}, {"calc.py": spaced, "rows.csv": f"id,name\n{rows}", "a.ipynb": notebook("x = 1")})
    printed = project.run("ci", "--provider", "mock", env={"GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}).stdout
    reports = (report(open_workspace(project.root), form=form).text for form in ("markdown", "html"))
    for text in (printed, (tmp_path / "summary").read_text(), *reports):
        assert all(each in text for each in ("its shape and a sample", "its code cells", "only white space changed"))
    project.write({"a.ipynb": notebook("x = 1", "another output")})
    assert scope(project)["current"]
    project.write({"calc.py": BROKEN, "a.ipynb": notebook("x = 2")})
    assert "a.ipynb, calc.py changed" in scope(project)["warnings"][0]
