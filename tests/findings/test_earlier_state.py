"""What the release d1970df stored opens whole. It wrote the files in `earlier_state`; only their paths were edited."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from clawsweep.fix.worktree import private_folder
from clawsweep.state.features import Feature, Project
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run
from clawsweep.workspace import open_workspace
from tests.support.github import github  # noqa: F401

STORED = Path(__file__).parent / "earlier_state"
NAMES = ("open", "dismissed", "fixed", "killed")


def source(name, marker="  # TODO_BUG"):
    return f"def {name}_value():\n    return 1{marker}\n"


@pytest.fixture
def upgraded(project, monkeypatch):
    """The repository of that state: one finding is open, one dismissed, one fixed, and the fix of one was killed."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2027-01-01T00:00:00Z")
    files = {f"{name}.py": source(name) for name in NAMES}
    head = project.commit(files | {"app.py": "from open import open_value\n\nprint(open_value())\n"}, "Start")
    assert head == json.loads((STORED / "private/journal.json").read_text())["head"]
    project.write({"fixed.py": source("fixed", ""), "killed.py": source("killed", "")})
    shutil.copytree(STORED / "clawpatch", project.root / ".clawpatch")
    shutil.copytree(STORED / "private", private_folder(open_workspace(project.root)))
    return project


def statuses(project):
    return {item["evidence"][0]["path"][:-3]: item["status"] for item in project.json("report")["items"]}


def holds(new, old):
    """Whether the new value has all that the old one has."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


@pytest.mark.parametrize("kind", [Project, Feature, Finding, PatchAttempt, Run])
def test_no_field_of_a_record_is_lost(kind):
    paths = list((STORED / "clawpatch").glob(f"{kind.FOLDER}/*.json" if kind.FOLDER else "project.json"))
    assert paths
    for stored in (json.loads(path.read_text()) for path in paths):
        assert holds(kind.model_validate(stored).as_json(), stored)


def test_the_killed_fix_is_taken_back_and_a_review_keeps_every_decision(upgraded):
    assert "a fix was killed" in upgraded.run("status").stderr
    upgraded.run("fix", "--recover")
    assert (upgraded.read("killed.py"), upgraded.read("fixed.py")) == (source("killed"), source("fixed", ""))
    expected = {"open": "open", "dismissed": "wont-fix", "fixed": "fixed", "killed": "open"}
    assert statuses(upgraded) == expected
    assert upgraded.json("status")["scope"]["features"] == {"edited": 1}
    upgraded.run("review", "--all")
    assert (statuses(upgraded), len(upgraded.records("findings"))) == (expected, len(NAMES))
    assert "Kept for old callers." in upgraded.run("report", "--format", "html").stdout


def test_its_patch_can_be_undone_or_discarded(upgraded):
    upgraded.run("fix", "--recover")
    upgraded.git("stash", "-q")
    assert statuses(upgraded)["fixed"] == "open"
    upgraded.git("stash", "pop", "-q")
    upgraded.run("fix", "--undo", "pat_331b2f626f")
    assert (upgraded.read("fixed.py"), statuses(upgraded)["fixed"]) == (source("fixed"), "open")


def test_the_bot_goes_on_from_its_records(project, github):  # noqa: F811
    def front_matter(root, path):
        return yaml.safe_load((root / path).read_text().split("\n---\n")[0])

    shutil.copytree(STORED / "bot", project.root, dirs_exist_ok=True)
    github.add_issue("The mean is too small", "`mean([1, 2, 3])` in calc.py gives 1.5.")
    github.add_issue("asdf", "qwer", state="closed")
    github.add_issue("zxcv", "uiop", state="closed")
    done = project.run("sweep", "reconcile", "--json")
    assert (json.loads(done.stdout)["movedToClosed"], "warning" in done.stderr) == (1, False)
    moved = front_matter(project.root, "records/acme-widgets/closed/3.md")
    before = front_matter(STORED / "bot", "records/acme-widgets/items/3.md")
    assert {key for key in before if moved[key] != before[key]} <= {"current_state", "reconciled_at", "action_taken"}
    assert "Random letters." in project.read("records/acme-widgets/closed/3.md")
    explained = project.run("implement", "explain", 1).stdout
    assert all(each in explained for each in ("#4", "keep_open", "queued_for_repair", "jobs/acme", "opened_pr"))
