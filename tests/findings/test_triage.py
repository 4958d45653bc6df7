"""`list`, `show`, `next`, `triage` and `status`, for scripts and on a terminal of 80 columns."""

import re

import pytest

from clawsweep.api import results
from clawsweep.workspace import open_workspace
from tests.output.records import finding, save
from tests.review.helpers import CALC, MARKED, mock_review, prompt
from tests.review.test_terminal import on_terminal

INTERNALS = re.compile(r"elsewhere|activeLocks|githubStepSummary|null|: (true|false)|\w=\w|clawpatch report")


def screen(project, *args, **options):
    """The text on a terminal of 80 columns, which must hold no internals and no longer line."""
    text = on_terminal(project, *args, env={"COLUMNS": "80", "NO_COLOR": "1"}, **options)
    lines = [line.rpartition("\r")[2].rstrip() for line in re.sub(r"\x1b\[[\d;?]*\w", "", text).split("\r\n")]
    assert [line for line in lines if INTERNALS.search(line) or len(line) > 80] == []
    return "\n".join(lines)


@pytest.fixture
def stored(project):
    project.commit({"app.py": "def f():\n    return 1 / 0\n"})
    save(
        project,
        finding(0xAA11 << 24, severity="low", title="Long " * 30),
        finding(0xAB22 << 24, severity="critical", category="security", title="Worst"),
        finding(0xCC33 << 24, title="Middle"),
        finding(0xDD44 << 24, status="wont-fix", title="Settled"),
    )
    return project


@pytest.fixture
def marked(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    return project


def test_list_has_a_line_for_each_open_finding_most_severe_first(stored):
    def titles(*flags):
        return re.findall(r"(?m)^app\.py:2: \w+: (\w+)", stored.run("list", *flags).stdout)

    assert titles() == ["Worst", "Middle", "Long"]
    assert titles("--min-severity", "high") == ["Worst", "Middle"]
    assert titles("--category", "security") == ["Worst"]
    assert titles("--status", "wont-fix") == ["Settled"]
    assert [line[:15] for line in screen(stored, "list").split("\n")[:3]] == [
        "ab2200 critical",
        "cc3300 high    ",
        "aa1100 low     ",
    ]
    assert "No finding matches --severity medium." in screen(stored, "list", "--severity", "medium")


def test_ids_are_positional_and_one_bad_id_changes_nothing(stored):
    assert stored.json("show", "cc3")["finding"]["title"] == "Middle"
    assert [each["finding"]["title"] for each in stored.json("show", "ab", "fnd_cc")["items"]] == ["Worst", "Middle"]
    before = stored.records("findings")
    assert "not found: ee" in stored.run("triage", "ab", "ee", "--status", "wont-fix", status=1).stderr
    assert "a fits 2" in stored.run("triage", "cc", "a", "--status", "wont-fix", status=2).stderr
    assert stored.records("findings") == before
    stored.run("triage", "aa", "--finding", "ab", "--finding", "cc", "--status", "false-positive")
    assert stored.run("list").stdout == ""


def test_code_that_nobody_reviewed_is_never_called_clean(marked):
    for command in ("list", "next", "triage", "status", "report"):
        assert "No review has run here" in screen(marked, command)
    assert "No review has run here" in marked.run("list").stderr
    assert marked.json("list")["warnings"] != []


def test_a_terminal_gets_sentences_and_the_next_step(marked):
    assert "1 finding in the commits since main." in screen(marked, "ci", "--provider", "mock")
    status = screen(marked, "status").split("\n")
    assert (status[1], status[3:]) == ("1 open finding: 1 high.", ["Next: clawsweep list", ""])
    name = screen(marked, "list")[:6]
    for command in (["next"], ["show", name]):
        assert re.search(r"HIGH Marker bug found\ncalc.py:6.*Next +clawsweep fix", screen(marked, *command), re.S)
    assert screen(marked, "report", "-o", "../out.html") == "Wrote 1 finding to ../out.html.\n"
    assert "1 finding still open." in screen(marked, "triage", replies=[("1/1", "k")])
    assert "dismissals.json" in screen(marked, "triage", name, "--status", "wont-fix")
    assert re.match("Fixed or dismissed.*wont-fix.*1 finding.*Last review", screen(marked, "report"), re.S)
    assert screen(marked, "next").startswith("No open findings.")


def test_a_finding_in_json_is_enough_to_act_on_in_every_command(marked):
    [item] = mock_review(marked)["items"]
    [place] = item["evidence"]
    assert (place["path"], place["startLine"], place["quote"]) == ("calc.py", 6, "    return values[1]  # TODO_BUG")
    assert all(item[key] for key in ("reasoning", "reproduction", "recommendation"))
    assert marked.json("ci", "--provider", "mock")["items"] == marked.json("list")["items"] == [item]
    assert marked.json("next")["finding"] == marked.json("report")["items"][0] == item
    assert marked.json("show", item["id"])["finding"] == item | {"history": []}


def test_no_fix_is_suggested_for_code_that_is_not_here(marked):
    patch = marked.git("diff", "main") + "\n"
    marked.git("checkout", "-q", "main")
    patched = mock_review(marked, "--patch", "-", stdin=patch)
    name = patched["items"][0]["id"]
    assert patched["next"] == f"clawsweep show {name}"
    assert mock_review(marked, "--range", "main..feature")["next"] == "git switch feature"
    assert "This code is not in your work tree." in screen(marked, "show", name)
    marked.git("switch", "-q", "feature")
    assert marked.json("show", name)["next"].startswith("clawsweep fix")


@pytest.mark.parametrize(
    ("keys", "status"), [([("1/1", "k")], "open"), ([("1/1", "d"), ("Why", "\r\n")], "false-positive")]
)
def test_a_dispute_is_a_note_until_a_person_decides(marked, keys, status):
    name = mock_review(marked)["items"][0]["id"]
    results.dispute(open_workspace(marked.root), name, "Callers want the second.")
    [item] = mock_review(marked, "--fail-on", "high", status=9)["items"]
    assert (item["status"], item["dispute"]) == ("open", "Callers want the second.")
    assert "Callers want" not in prompt(marked, "--provider", "mock", "--model", "another")
    assert not (dismissals := marked.root / ".clawpatch/dismissals.json").exists()
    assert marked.json("status")["next"] == "clawsweep triage"
    assert re.search("Disputed +Callers want the second.", screen(marked, "triage", replies=keys))
    shown = marked.json("show", name)["finding"]
    assert (shown["status"], shown["dispute"]) == (status, None)
    assert (dismissals.exists() and "Callers want the second." in dismissals.read_text()) == (status != "open")


def test_no_fix_is_suggested_for_a_credential_in_the_history(project):
    project.branch({"a.py": "x = 1\n"}, {"a.py": f"key = 'ghp_{'a1B2' * 9}'\n"})
    project.commit({"a.py": "x = 2\n"})
    assert project.json("review", "--provider", "none")["next"].startswith("clawsweep show")
