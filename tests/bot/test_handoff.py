"""With `handoff`, each lane waits with exit status 10, and never replaces a prompt that it has written."""

import json

import pytest

from tests.bot.implementing import GOOD, PLAN
from tests.bot.sweeping import INCOHERENT, by_number, configure
from tests.bot.test_intake import FORUM, said
from tests.support.scripted import Call, filled


@pytest.fixture
def handoff(project, monkeypatch):
    monkeypatch.setenv("CLAWPATCH_PROVIDER", "handoff")
    return Handoff(project)


class Handoff:
    def __init__(self, project):
        self.project = project

    def wait(self, *args):
        """Runs a command that must wait. Returns its output, and the prompts that have no answer."""
        done = self.project.run(*args, status=10)
        assert not [word for word in ("error:", "warning:") if word in done.stderr], done.stderr
        prompts = sorted((self.project.root / ".clawpatch").rglob("*.prompt.md"))
        unanswered = [path for path in prompts if not _beside(path, "answer").exists()]
        assert all(path.name in done.stderr for path in unanswered), done.stderr
        return done.stdout, unanswered

    def answer(self, prompts, reply):
        for path in prompts:
            given = reply(Call([], path.read_text(), None, {}, 0)) if callable(reply) else reply
            schema = json.loads(_beside(path, "schema").read_text())
            _beside(path, "answer").write_text(json.dumps(filled(schema, given)))


def _beside(prompt, kind):
    return prompt.with_name(prompt.name.replace("prompt.md", f"{kind}.json"))


def test_intake_asks_once_about_each_issue_and_posts_the_digest_only_when_it_is_whole(handoff, project, github):
    configure(project, intake={"digestIssue": github.add_issue("Digest"), "redirects": {"question": FORUM}})
    kinds = [said("bug"), said("question"), said("duplicate", duplicateOf=2), said("uncertain")]
    answers = {github.add_issue(f"Problem {count}"): kinds[count % 4] for count in range(12)}
    command = ("intake", "--no-dry-run", "--json")
    output, prompts = handoff.wait(*command)
    assert (len(prompts), len(json.loads(output)["waiting"]), json.loads(output)["failed"]) == (12, 12, [])
    handoff.answer(prompts[:6], by_number(answers))
    github.add_issue("Meanwhile", association="OWNER")
    assert handoff.wait(*command)[1] == prompts[6:]
    handoff.answer(prompts[6:], by_number(answers))
    (digest,) = handoff.wait(*command)[1]
    assert github.bodies(1) == []
    handoff.answer([digest], {"overview": "A busy day."})
    project.run(*command)
    assert "A busy day." in github.bodies(1)[0]
    assert all("claude-triaged" in github.label_names(number) for number in answers)


def test_two_issues_answered_at_once_are_not_each_others_duplicates(handoff, project, github):
    answers = {github.add_issue(): said("duplicate", duplicateOf=other) for other in (2, 1)}
    handoff.answer(handoff.wait("intake", "--skip-digest")[1], by_number(answers))
    decisions = project.json("intake", "--skip-digest")["decisions"]
    assert [row["classification"] for row in decisions] == ["duplicate", "uncertain"]


def test_the_digest_waits_for_its_pull_requests_first(handoff, project, github):
    github.add_pull("One"), github.add_pull("Two")
    for count, answer in ((2, {"summary": "Small"}), (1, {})):
        prompts = handoff.wait("digest")[1]
        assert len(prompts) == count
        handoff.answer(prompts, answer)
    assert "One: Small" in project.run("digest").stdout


def test_the_sweep_writes_the_prompts_of_its_whole_batch(handoff, sweep, github):
    for _ in range(7):
        github.add_issue()
    output, prompts = handoff.wait("sweep", "run", "--target-dir", sweep.target.root, "--batch-size", 7, "--jobs", 1)
    assert (len(prompts), "failed: 0\n" in output, "waiting: 7" in output) == (7, True, True)
    handoff.answer(prompts, INCOHERENT)
    assert sweep.run()["proposed"] == 7


def test_the_worker_asks_for_code_and_gets_past_a_patch_that_failed(handoff, lane, github):
    def patch(divisor):
        edits = [
            {"path": "calc.py", "line": 2, "find": "(len(values) + 1)", "replace": divisor},
            {"path": "tests/test_mean.py", "line": None, "find": "", "replace": GOOD["tests/test_mean.py"]},
        ]
        return {"plan": "Divide.", "edits": edits}

    github.change(1, body="Averages are too small.")
    lane.request()
    plan, shown = PLAN | {"needs": ["calc.py"]}, []
    for answer in (plan, plan, patch("7"), patch("len(values)"), {}):
        (prompt,) = handoff.wait("implement", "work", 1)[1]
        shown.append("len(values) + 1" in prompt.read_text())
        handoff.answer([prompt], answer)
    assert shown[:3] == [False, True, True]
    assert lane.run_worker()["outcome"] == "opened_pr"
