"""The state folder in `state-0.1.0` was written by that version, about the issues of `backlog`."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from clawsweep.bot.implement.handover import read_handover
from clawsweep.bot.implement.job import Audit, Job, JobState
from clawsweep.bot.implement.router import RouterLog
from clawsweep.bot.sweep.record import ItemRecord
from tests.bot.implementing import HANDOVER

STATE = Path(__file__).with_name("state-0.1.0")
THEN = dict.fromkeys(["created_at", "updated_at"], "2025-01-01T00:00:00Z")


def backlog(lane):
    """Issue 1 has a command, 2 and 3 say nothing, 4 is a vetted bug, 5 seems implemented, and 6 fails its review."""
    for title in ("asdf", "qwer", "The mean is off", "Café crashes", "Unclear"):
        lane.github.add_issue(title, **THEN)
    lane.github.add_labels(1, "good first issue")
    lane.say("Me too", author="bystander").update(THEN)
    lane.say().update(THEN)


@pytest.fixture
def upgraded(lane):
    backlog(lane)
    shutil.copytree(STATE, lane.home.root, dirs_exist_ok=True)
    return lane


def test_every_field_is_known_and_keeps_its_value():
    kinds = {"records": ItemRecord, "jobs": Job, "results/*-intake": Audit, "results/issue-implementation": JobState}
    for folder, kind in kinds.items():
        paths = list(STATE.glob(f"{folder}/**/*.md"))
        assert paths
        for path in paths:
            fields = yaml.safe_load(path.read_text().split("\n---\n")[0])
            opened = kind.model_validate(fields)
            assert (opened.model_extra, opened.model_dump(mode="json", include=set(fields))) == ({}, fields)
    log = (STATE / "results/comment-router.json").read_text()
    assert RouterLog.model_validate_json(log).model_dump(mode="json") == json.loads(log)
    stored, handover = json.loads((STATE / HANDOVER).read_text()), read_handover(STATE / HANDOVER)
    assert (handover.files, handover.patch.diff) == (stored["files"], stored["patch"]["diff"])


def test_stored_proposals_are_applied_unless_the_age_of_their_fix_is_unknown(upgraded, github):
    github.set_state(2, "closed")
    assert upgraded.home.run("sweep", "dashboard").stderr == ""
    assert "| Closed by the sweep | 1 |\n| Failed or stale | 1 |" in upgraded.home.read("README.md")
    results = upgraded.home.json("sweep", "apply-decisions", "--close-delay-ms", 0)["results"]
    assert [(each["number"], each["action"]) for each in results] == [(3, "closed"), (5, "skipped_invalid_decision")]
    assert 5 in [each["item_numbers"][0] for each in upgraded.home.json("sweep", "plan")["shards"]]


def test_a_stored_job_goes_on(upgraded):
    assert upgraded.route() == []
    assert [line.partition(":")[0] for line in upgraded("explain", 4)["trace"]] == ["review", "audit", "job"]
    upgraded.say("+1", author="stranger")
    assert upgraded.run_worker()["outcome"] == "opened_pr"
