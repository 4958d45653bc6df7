"""Checking what a model says, and the identity of findings."""

import json
import re

import pytest

from tests.review.helpers import BROKEN, CALC, MARKED, answer_with, finding, mock_review, places, review_prompts
from tests.support.project import Project


@pytest.fixture
def broken(project):
    project.branch({"calc.py": CALC}, {"calc.py": BROKEN})
    return project


def statuses(project):
    return {record["title"]: record["status"] for record in project.records("findings")}


def dismiss(project, finding_id, note="Callers add one."):
    project.run("triage", "--finding", finding_id, "--status", "false-positive", "--note", note)


def test_invented_findings_are_dropped_and_counted_and_real_quotes_are_moved(broken, codex):
    answer_with(
        codex,
        finding(line=40, title="Wrong line"),
        finding("6      return values[0]", line=0, title="Line zero with its margin"),
        finding(path="other.py", title="No such file"),
        finding(path="../project/calc.py", title="Path that leaves"),
        finding("return total / count", title="No such quote"),
        finding("", title="Empty quote"),
        finding(category="vibes"),
    )
    assert places(broken.json("review")) == [("calc.py", 2), ("calc.py", 6)]
    assert "5 findings dropped" in broken.run("review").stdout
    assert "No such quote: its quote is not in calc.py" in broken.run("review", "--show-dropped").stdout
    assert {error["code"] for error in broken.records("runs")[0]["errors"]} == {"schema-drop", "validation-drop"}


def test_a_quote_of_a_removed_line_is_placed_where_it_stood(project, codex):
    guarded = CALC.replace("    return values[0]", "    if not values:\n        return None\n    return values[0]")
    project.branch({"calc.py": guarded}, {"calc.py": CALC})
    answer_with(codex, finding("if not values:", line=None))
    assert places(project.json("review")) == [("calc.py", 6)]


def test_a_dismissal_survives_moved_lines_a_rename_and_a_new_title(broken, codex):
    answer_with(codex, finding())
    dismiss(broken, broken.json("review")["items"][0]["id"])
    broken.commit({"calc.py": None, "maths.py": BROKEN.replace("def mean(values):", "def average(values):\n    log()")})
    answer_with(codex, finding(path="maths.py", line=3, title="Average is too small"))
    assert broken.json("review")["findings"] == 0
    assert statuses(broken) == {"Wrong divisor": "false-positive"}
    assert "dismissed as false-positive: Callers add one." in review_prompts(codex)[-1]


def test_a_dismissal_lapses_when_the_cited_code_changes(broken, codex):
    answer_with(codex, finding())
    dismiss(broken, broken.json("review")["items"][0]["id"])
    broken.write({"calc.py": BROKEN.replace("+ 1)", "+ 1) * 2")})
    assert broken.json("review")["findings"] == 1


def test_a_teammate_gets_committed_dismissals_and_they_merge(project):
    project.commit({"a.py": MARKED, "b.py": MARKED})
    ids = [item["id"] for item in mock_review(project, "--all")["items"]]
    for number, finding_id in enumerate(ids):
        project.git("checkout", "-q", "-b", f"branch{number}", "main")
        dismiss(project, finding_id)
        project.commit()
    project.git("merge", "-q", "--no-edit", "branch0")
    project.git("clean", "-qfdx")
    assert project.git("ls-files", ".clawpatch").split() == [".clawpatch/.gitattributes", ".clawpatch/dismissals.json"]
    assert mock_review(project, "--all")["findings"] == 0
    project.run("triage", "--finding", ids[0], "--status", "open")
    assert ids[0] not in project.read(".clawpatch/dismissals.json")
    assert [item["id"] for item in mock_review(project, "--all")["items"]] == ids[:1]


def test_two_defects_on_one_line_stay_two(broken, codex):
    both = [finding(), finding(title="Crashes on None")]
    answer_with(codex, *both, finding())
    items = {item["title"]: item["id"] for item in broken.json("review")["items"]}
    dismiss(broken, items["Wrong divisor"])
    reworded = [
        finding(title="Fails for null", repeats=items["Crashes on None"]),
        finding(title="Off by one", repeats=items["Wrong divisor"]),
    ]
    answer_with(codex, *reworded)
    broken.run("review", "--model", "another")
    assert statuses(broken) == {"Fails for null": "open", "Wrong divisor": "false-positive"}


def test_a_model_cannot_hide_a_finding_under_a_dismissal_elsewhere(broken, codex):
    answer_with(codex, finding())
    dismissed = broken.json("review")["items"][0]["id"]
    dismiss(broken, dismissed)
    answer_with(codex, finding("return values[0]", line=6, repeats=dismissed))
    assert places(broken.json("review", "--model", "another")) == [("calc.py", 6)]


def test_equal_lines_are_separate_findings_and_keep_their_ids(project):
    source = "def a():\n    f()  # TODO_BUG\n    g()\n    f()  # TODO_BUG\n\n\ndef b():\n    f()  # TODO_BUG\n"
    project.branch({"x.py": "\n"}, {"a.py": source})
    by_line = {item["evidence"][0]["startLine"]: item["id"] for item in mock_review(project)["items"]}
    dismiss(project, by_line[2])
    project.write({"a.py": "import os\n" * 9 + source})
    assert {item["evidence"][0]["startLine"]: item["id"] for item in mock_review(project)["items"]} == {
        13: by_line[4],
        17: by_line[8],
    }
    assert len(project.records("findings")) == 3


def test_a_defect_removed_by_hand_is_closed_and_reopens_when_it_returns(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    mock_review(project)
    project.commit({"calc.py": CALC})
    mock_review(project, "--since", "main")
    assert statuses(project) == {"Marker bug found": "fixed"}
    project.commit({"calc.py": MARKED})
    mock_review(project)
    assert [entry["status"] for record in project.records("findings") for entry in record["history"]] == [
        "fixed",
        "open",
    ]


def test_silence_closes_nothing_but_an_edit_that_the_model_confirms_does(broken, codex):
    answer_with(codex, finding())
    finding_id = broken.json("review")["items"][0]["id"]
    broken.write({"calc.py": BROKEN.replace("def mean(values):", "def mean(values):\n    log()")})
    answer_with(codex)
    assert places(broken.json("review")) == [("calc.py", 3)]
    broken.write({"calc.py": BROKEN.replace("def mean(values):", "def mean(values):\n    values = pad(values)")})
    answer_with(codex, resolved=[finding_id])
    assert broken.json("review")["findings"] == 0
    assert statuses(broken) == {"Wrong divisor": "fixed"}


@pytest.mark.parametrize("committed", [True, False])
def test_a_finding_is_neither_listed_nor_lost_on_another_branch(project, committed):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED} if committed else {})
    project.write({"calc.py": MARKED})
    mock_review(project)
    project.git("checkout", "-qf", "-b", "other", "main" if committed else "HEAD")
    project.commit({"calc.py": BROKEN})
    mock_review(project)
    assert project.json("next")["finding"] is None
    assert project.json("status")["openFindings"] == project.json("report", "--status", "open")["findings"] == 0
    project.git("checkout", "-q", "feature")
    project.write({"calc.py": MARKED})
    assert project.json("next")["finding"]["status"] == "open"


def test_a_finding_in_uncommitted_work_survives_a_review_of_the_commits(broken):
    broken.write({"new.py": MARKED})
    mock_review(broken)
    mock_review(broken, "--since", "main")
    assert statuses(broken) == {"Marker bug found": "open"}


def test_an_older_defect_fails_no_gate_but_a_new_line_cannot_pass_for_old(broken, codex):
    answer_with(codex, finding("def mean(values):", line=1, preexisting=True))
    assert "older than this change" in broken.run("review", "--fail-on", "low").stdout
    answer_with(codex, finding(preexisting=True))
    broken.run("review", "--fail-on", "low", "--model", "another", status=9)


def test_a_hostile_title_is_plain_text_in_every_output(broken, codex):
    title = "Bad\n::error::forged \x1b[31mred ##[group]x <b>bold</b>"
    answer_with(codex, finding(title=title, reasoning=title, recommendation=title))
    finding_id = broken.json("review")["items"][0]["id"]
    for command in (
        ["review"],
        ["next"],
        ["report"],
        ["show", "--finding", finding_id],
        ["review", "--show-prompts", "--model", "b"],
    ):
        text = broken.run(*command).stdout
        assert "forged" in text
        assert not re.search(r"(?m)^\s*::|\x1b|##\[", text)


def test_a_finding_follows_its_function_into_another_file(project):
    project.commit({"calc.py": MARKED, "lists.py": "import os\n"})
    finding_id = mock_review(project, "--all")["items"][0]["id"]
    staying, moving = MARKED.split("\n\n\n")
    project.write({"calc.py": f"{staying}\n", "lists.py": f"import os\n{moving}"})
    result = mock_review(project)
    assert (places(result), result["items"][0]["id"]) == ([("lists.py", 3)], finding_id)


def test_a_finding_that_one_branch_fixes_is_still_open_on_the_other(project):
    project.commit({"calc.py": MARKED})
    finding_id = mock_review(project, "--all")["items"][0]["id"]
    project.git("checkout", "-q", "-b", "mended")
    project.commit({"calc.py": CALC})
    mock_review(project)
    assert project.json("show", "--finding", finding_id)["finding"]["status"] == "fixed"
    project.git("checkout", "-q", "main")
    assert project.json("next")["finding"]["id"] == finding_id


def test_an_equal_line_in_another_function_keeps_no_finding_open(project):
    source = "def a():\n    f()  # TODO_BUG\n\n\ndef b():\n    f()  # TODO_BUG\n"
    project.branch({"x.py": "\n"}, {"a.py": source})
    mock_review(project)
    project.write({"a.py": source.replace("f()  # TODO_BUG", "g()", 1)})
    mock_review(project)
    assert places(project.json("report", "--status", "open")) == [("a.py", 6)]


def test_a_shortened_line_cannot_pass_for_old(project, codex):
    project.branch({"calc.py": CALC}, {"calc.py": CALC.replace(" / len(values)", "")})
    answer_with(codex, finding("return sum(values)", preexisting=True))
    project.run("review", "--fail-on", "low", status=9)


def test_of_two_reports_of_one_defect_the_graver_stands(broken, codex):
    answer_with(codex, finding(severity="low"), finding())
    assert broken.json("review", "--fail-on", "high", status=9)["findings"] == 1


def test_a_dismissal_does_not_spread_to_a_new_defect_beside_it(broken, codex):
    answer_with(codex, finding())
    dismiss(broken, broken.json("review")["items"][0]["id"])
    broken.write({"calc.py": BROKEN.replace("    return sum", "    values.pop()\n    return sum")})
    answer_with(codex, finding("values.pop()\nreturn sum(values) / (len(values) + 1)", title="Drops an item"))
    broken.run("review")
    assert statuses(broken) == {"Wrong divisor": "false-positive", "Drops an item": "open"}


def test_a_dismissed_finding_without_lines_does_not_cover_its_file(broken, codex):
    answer_with(codex, finding())
    dismiss(broken, broken.json("review")["items"][0]["id"])
    [record] = broken.records("findings")
    lineless = record | {"evidence": [{"path": "calc.py"}], "lastSeen": None}
    broken.write({f".clawpatch/findings/{record['findingId']}.json": json.dumps(lineless)})
    answer_with(codex, finding("return values[0]", line=6, title="Fails when empty"))
    assert places(broken.json("review", "--model", "another")) == [("calc.py", 6)]


def test_a_record_under_another_name_is_not_read(broken, codex):
    answer_with(codex, finding())
    broken.run("review")
    [record] = broken.records("findings")
    broken.write({".clawpatch/findings/copy.json": json.dumps(record | {"status": "wont-fix"})})
    done = broken.run("report", "--json")
    assert json.loads(done.stdout)["findings"] == 1
    assert "copy.json" in done.stderr


def test_a_finding_in_a_secret_file_is_made_once_and_can_be_dismissed(project):
    project.branch({"calc.py": CALC}, {".env": "API_TOKEN=a8Kd93jfLq0zP1x7\n"})
    [item] = mock_review(project)["items"]
    assert mock_review(project)["items"] == [item]
    dismiss(project, item["id"])
    assert mock_review(project)["findings"] == 0


USER = {"calc.py": CALC, "app.py": "from calc import first\n\nprint(first([1]))\n"}
WIDER = {"calc.py": CALC.replace("first(values)", "first(values, default)")}


@pytest.mark.parametrize(("committed", "status"), [(True, "open"), (False, "fixed")])
def test_a_check_finding_is_closed_by_undoing_its_cause_and_not_by_committing_it(project, committed, status):
    project.commit(USER)
    project.write(WIDER)
    assert mock_review(project)["findings"] == 1
    project.commit() if committed else project.write(USER)
    mock_review(project)
    assert list(statuses(project).values()) == [status]


def test_a_caller_that_uncommitted_work_breaks_survives_a_review_of_the_commits(project):
    project.branch(USER, {"other.py": "x = 1\n"})
    project.write(WIDER)
    mock_review(project)
    mock_review(project, "--since", "main")
    assert list(statuses(project).values()) == ["open"]


def test_silence_lifts_no_gate_from_a_defect_that_a_removed_line_causes(project, codex):
    guarded = CALC.replace("    return values[0]", "    if not values:\n        return None\n    return values[0]")
    project.branch({"calc.py": guarded}, {"calc.py": CALC})
    answer_with(codex, finding("return values[0]", line=6))
    project.run("review")
    answer_with(codex)
    assert places(project.json("review", "--model", "another", "--fail-on", "high", status=9)) == [("calc.py", 6)]


def test_a_check_finding_is_closed_after_a_rebase_too(project):
    project.branch(USER, {})
    project.write(WIDER | {"app.py": USER["app.py"].replace("[1]", "[2]")})
    assert mock_review(project)["findings"] == 1
    project.commit({"calc.py": CALC})
    project.git("checkout", "-q", "main")
    project.commit({"other.py": "x = 1\n"})
    project.git("rebase", "-q", "main", "feature")
    assert mock_review(project)["findings"] == 0


def test_a_finding_that_does_not_fit_the_schema_passes_no_gate(broken, codex):
    answer_with(codex, finding(severity="blocker"))
    assert broken.json("review")["dropped"][0]["code"] == "schema-drop"
    broken.run("review", "--fail-on", "high", status=8)
    answer_with(codex, finding())
    broken.run("review", "--fail-on", "high", status=9)


@pytest.mark.parametrize("clone", [None, [], ["--depth=1"]])
def test_a_dismissal_follows_a_rename_that_no_review_saw(project, clone):
    project.commit({"calc.py": MARKED})
    dismiss(project, mock_review(project, "--all")["items"][0]["id"])
    project.commit()
    project.commit({"calc.py": None, "maths.py": MARKED})
    project.commit({"other.py": "def last(values):\n    return values[1]  # TODO_BUG\n"})
    if clone is not None:
        project.git("clone", "-q", *clone, project.root.as_uri(), "../clone")
        project = Project(project.root.with_name("clone"))
    assert places(mock_review(project, "--all")) == [("other.py", 2)]


@pytest.mark.parametrize("how", ["--ff", "--squash"])
def test_a_finding_that_a_branch_causes_in_old_lines_stays_with_that_branch(project, codex, how):
    guarded = CALC.replace("    return values[0]", "    if not values:\n        return None\n    return values[0]")
    project.branch({"calc.py": guarded}, {"calc.py": CALC})
    answer_with(codex, finding("return values[0]", line=6))
    project.run("review")

    def counts():
        status = project.json("status")
        return status["openFindings"], status["elsewhere"]

    assert counts() == (1, 0)
    project.git("checkout", "-q", "main")
    assert counts() == (0, 1)
    mock_review(project, "--all", "--fail-on", "low")
    project.git("merge", "-q", how, "feature")
    project.commit()
    assert counts() == (1, 0)
