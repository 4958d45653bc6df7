import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from bench.quality import __main__ as harness
from bench.quality import checkouts
from bench.quality.arms import result_of
from bench.quality.batches import deal
from bench.quality.cases import load, subjects_of
from tests.support.project import CLAWSWEEP, Project

SOUND = "def mean(values):\n    return sum(values) / max(len(values), 1)\n"
BROKEN = "def mean(values):\n    return sum(values) / len(values)\n"
# Asks twice, the second time with a longer prompt, and leaves one serious and one minor finding.
TWO_ROUNDS = """\
import json, os, pathlib, sys
folder, findings = pathlib.Path(os.environ["CLAWPATCH_HANDOFF_DIR"]), pathlib.Path(sys.argv[2], "findings")
for stem, prompt in (("a", "The first packet\\n"), ("b", "The first packet\\nMore é\\n")):
    if not (answer := folder / f"{stem}.answer.json").exists():
        (folder / f"{stem}.prompt.md").write_bytes(prompt.encode())
        sys.exit(10)
    if answer.read_text() != "{}":
        sys.exit(f"{answer} cannot be used")
findings.mkdir(parents=True)
for title, severity in (("Divides by zero", "high"), ("Too slow", "low")):
    texts = dict.fromkeys(["featureId", "recommendation", "signature", "createdByRunId", "reasoning"], "x")
    record = {"findingId": severity, "title": title, "category": "bug", "severity": severity, "confidence": "high"}
    (findings / f"{severity}.json").write_text(json.dumps(record | texts | {"evidence": [{"path": "stats.py"}]}))
"""
CLAWPATCH = """\
import json, pathlib, subprocess, sys
state = pathlib.Path(sys.argv[2])
(state / "features").mkdir(parents=True, exist_ok=True)
for name, paths in (("all", ["stats.py", "report.py"]), ("stats", ["stats.py"])):
    feature = {"featureId": name, "title": name, "kind": "library", "source": "x"}
    (state / f"features/{name}.json").write_text(json.dumps(feature | {"ownedFiles": [{"path": p} for p in paths]}))
if "review" in sys.argv:
    (state / "schema").write_text('{"type": "object"}')
    command = ["codex", "exec", "--output-schema", state / "schema", "--output-last-message", state / "answer"]
    sys.exit(subprocess.run(command, input=" ".join(sys.argv[4:6]).encode()).returncode)
"""


class Bench:
    """Two cases: a commit with a bug that a later one fixes, and one that no fix names."""

    def __init__(self, folder, capsys):
        self.folder, self.work, self.capsys = folder, folder / "work", capsys
        clone = Project.create(folder / "stats")
        clone.commit({"report.py": "WIDTH = 1\n"})
        clone.commit({"stats.py": SOUND})
        bug = clone.commit({"stats.py": BROKEN}, "Simplify the mean")
        clean = clone.commit({"report.py": "WIDTH = 2\n"}, "Widen the report")
        self.fix = clone.commit({"stats.py": f"# Mended\n{SOUND}"}, "Mend the crash")
        common = {"repository": "some/stats", "half": "final"}
        cases = [
            common | {"commit": bug, "fix": self.fix, "bug": "An empty list crashes.", "audit": "stats.py"},
            common | {"commit": clean},
        ]
        (folder / "cases.json").write_text(json.dumps(cases))
        self.run("build", "--cases", folder / "cases.json", clone.root)
        self.buggy, self.clean = subjects_of(self.work, "final")

    def run(self, *arguments):
        harness.main(["--work", str(self.work), *map(str, arguments)])
        return self.capsys.readouterr().out

    def batch(self, *arguments):
        return Path(self.run(*arguments).strip()).parent.name

    def program(self, source):
        (self.folder / "program.py").write_text(source)
        return shlex.join([sys.executable, str(self.folder / "program.py")])

    def finish(self, batch, answer):
        """Answers each step with `answer(step)`, and returns the steps."""
        steps = []
        while (step := self.run("next", batch)) != "All done.\n":
            assert step not in steps
            steps.append(step)
            named(step, "Answer").write_text(json.dumps(answer(step)))
        return steps


@pytest.fixture
def bench(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(checkouts, "HISTORY", 2)
    return Bench(tmp_path, capsys)


def named(step, key):
    return Path(re.search(rf"^{key}: (\S+)", step, re.MULTILINE)[1])


def test_the_cases_are_many_and_split_by_repository():
    cases = load(Path(harness.__file__).with_name("cases.json"))
    kinds = Counter((case.fix is not None, case.bug is not None) for case in cases)
    assert kinds[True, True] >= 60
    assert kinds[False, False] == 15
    assert len({case.commit for case in cases}) == len(cases) == kinds[True, True] + 15
    assert len({(case.repository, case.half) for case in cases}) == len({case.repository for case in cases}) >= 8
    assert [case.half for case in cases if case.audit] == ["final"] * 12


def test_a_checkout_holds_a_short_history_and_nothing_later(bench):
    checkout = Project(bench.buggy.checkout)
    assert checkout.git("log", "--all", "--format=%s").splitlines() == ["Simplify the mean", "Change"]
    assert checkout.git("diff", "--name-only", "main", "change") == "stats.py"
    assert checkout.git("status", "--short") == checkout.git("fsck", "--unreachable") == ""
    assert bench.fix not in checkout.git("cat-file", "--batch-all-objects", "--batch-check")
    (audited,) = subjects_of(bench.work, "audit")
    assert Project(audited.checkout).git("rev-parse", "main") == bench.clean.case.commit


def test_cases_that_change_one_file_are_kept_apart(bench):
    (audited,) = subjects_of(bench.work, "audit")
    hands = deal([bench.buggy, bench.clean, audited], 8)
    assert sorted(map(len, hands)) == [1, 2]
    assert not any(bench.buggy in hand and audited in hand for hand in hands)


def test_later_rounds_show_and_count_only_what_is_new(bench):
    batch = bench.batch("arm", "final", "new", "--kind", "clawsweep", "--program", bench.program(TWO_ROUNDS))
    answer = named(bench.run("next", batch), "Answer")
    answer.write_text("no JSON")
    assert f"{answer} cannot be used" in bench.run("next", batch)
    answer.write_text("{}")
    second = named(bench.finish(batch, lambda step: {})[0], "Read").read_text(encoding="utf-8")
    assert second == "[This prompt repeats all of prompt 1, and goes on as follows.]\nMore é\n"
    cost = result_of(bench.buggy, "final", "new").cost
    assert cost.model_dump() == {"rounds": 2, "calls": 2, "all_bytes": 42, "new_bytes": 25}
    with pytest.raises(SystemExit, match="already has batches"):
        bench.run("arm", "final", "new", "--kind", "diff")


def test_the_script_of_a_batch_gets_a_prompt_from_clawsweep(bench):
    task = Path(bench.run("arm", "final", "new", "--kind", "clawsweep", "--program", shlex.join(CLAWSWEEP)).strip())
    assert str(task.with_name("next")) in task.read_text()
    step = subprocess.run([task.with_name("next")], capture_output=True, text=True, check=True).stdout
    assert re.search(r"WIDTH = 2|sum\(values\) / len", named(step, "Read").read_text(encoding="utf-8"))
    assert f"final new 0/2 {task}" in bench.run("status")


def test_clawpatch_is_asked_about_the_smallest_owning_feature(bench, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None if name == "go" else name)
    batch = bench.batch("arm", "audit", "theirs", "--kind", "clawpatch", "--program", bench.program(CLAWPATCH))
    (step,) = bench.finish(batch, lambda step: {"findings": []})
    assert named(step, "Read").read_text().startswith("--feature stats\n")
    assert [path.read_text() for path in bench.work.glob("runs/audit/theirs/*/state/answer")] == ['{"findings": []}']


def test_findings_are_judged_blind_and_then_scored(bench):
    remark = {"path": "stats.py", "title": "[High] **Too** `slow`", "explanation": "x", "confidence": "high"}
    agent = bench.batch("arm", "final", "agent", "--kind", "agent")
    with pytest.raises(SystemExit, match="has not finished"):
        bench.run("judge", "final", "agent")
    bench.finish(agent, lambda step: {"findings": [remark | {"severity": "medium"}]})
    steps = bench.finish(bench.batch("arm", "final", "diff", "--kind", "diff"), lambda step: {"findings": []})
    assert any(named(step, "Read").read_text().startswith("Simplify the mean\n") for step in steps)
    old = bench.batch("arm", "final", "old", "--kind", "clawsweep", "--program", bench.program(TWO_ROUNDS))
    bench.finish(old, lambda step: {})

    def judge(step):
        if "Checkout" not in step:
            return {"group": 1, "reason": "The same"}
        text = named(step, "Read").read_text()
        real = "serious" if named(step, "Checkout") == bench.buggy.checkout else "minor"
        groups = []
        for title, label in (("Divides by zero", real), ("Too slow", "wrong")):
            numbers = re.findall(rf"^(\d)\. stats.py\n{title}\. x$", text, re.MULTILINE)
            groups.append({"findings": numbers, "cause": title, "reason": "Seen.", "label": label})
        return {"groups": groups}

    judging = bench.batch("judge", "final", "old", "agent", "diff")
    answer = named(bench.run("next", judging), "Answer")
    answer.write_text('{"groups": []}')
    assert "exactly one group" in bench.run("next", judging)
    answer.unlink()
    assert ["An empty list crashes." in step for step in bench.finish(judging, judge)] == [False, False, True]
    table = bench.run("score", "final", "old", "agent", "diff")
    for row in (
        "Pooled defects found | 2 of 2 (100.0%) | 0 of 2 (0.0%) | 0 of 2 (0.0%)",
        "The same, as a share of the rival's misses | 0.00 | 1.00 | 1.00",
        "Shipped bugs caught | 1 of 1 (100.0%) | 0 of 1 (0.0%) | 0 of 1 (0.0%)",
        "Serious defects shown in full | 1 of 1 (100.0%) | 0 of 1 (0.0%) | 0 of 1 (0.0%)",
        "Among findings shown in full: wrong | 0 of 2 (0.0%) | 2 of 2 (100.0%) | 0 of 0",
        "Findings shown in full on commits that no fix names | 1 | 1 | 0",
        "Input bytes beyond the previous round's prefix | 50 | - | -",
    ):
        assert f"| {row} |" in table
    listing = bench.run("score", "final", "old", "agent", "diff", "--mistakes", "agent")
    kinds = Counter(re.findall(r"^- ([A-Z]+(?: \w+)?)", listing, re.MULTILINE))
    assert kinds == {"MISSED the": 1, "MISSED serious": 1, "MISSED minor": 1, "WRONG": 2}
