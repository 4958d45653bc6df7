import pytest

from tests.fix.samples import BUGGY, FAR_BELOW, FINDING, MENDED, OLD_TEST, WRONG, add_finding, verdicts

ONE = ("revalidate", "--finding", FINDING)


@pytest.fixture(autouse=True)
def still_open(agent):
    agent.always(verdicts("open"), having="verdicts")


def test_unchanged_code_and_context_cost_no_call(toy, agent):
    assert toy.json(*ONE) == {"finding": FINDING, "outcome": "open", "reasoning": "Traced.", "calls": 1}
    toy.write({"calc.py": "\n\n" + BUGGY + FAR_BELOW})
    assert toy.json(*ONE) == {"finding": FINDING, "outcome": "open", "reasoning": "Traced.", "calls": 0}
    assert toy.records("findings")[0]["evidence"][0]["startLine"] == 4
    toy.write({"other.py": "from calc import mean\n\nmean([])\n"})
    assert toy.json(*ONE)["calls"] == 1
    assert "mean([])" in agent.prompts[-1]
    assert {(run["command"], run["status"]) for run in toy.records("runs")} == {("revalidate", "completed")}


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"calc.py": None, "lib/sums.py": BUGGY}, "lib/sums.py"),
        ({"calc.py": FAR_BELOW, "other.py": FAR_BELOW + "\n\n" + BUGGY}, "other.py"),
        ({"calc.py": None, "lib/sums.py": WRONG}, "lib/sums.py"),
        ({"calc.py": FAR_BELOW + "\n\n" + WRONG}, "calc.py"),
    ],
)
def test_moved_or_reworded_code_is_followed(toy, agent, files, path):
    toy.write(files)
    assert toy.json("revalidate", "--all")["open"] == 1
    assert "def mean(values)" in agent.prompts[0].partition(f"# The code now\n## {path}\n")[2]
    assert toy.json("next")["finding"]["evidence"][0]["path"] == path


def test_an_edited_finding_that_names_no_symbol_is_judged_by_its_function(toy, agent):
    add_finding(toy, symbol=None)
    toy.write({"calc.py": FAR_BELOW + "\n\n" + WRONG})
    toy.run(*ONE)
    code = agent.prompts[0].partition("# The code now")[2]
    assert "def mean(values)" in code and "def constant_1(" not in code


def test_a_fix_by_hand_closes_the_finding(toy, agent):
    toy.write({"calc.py": MENDED})
    agent.always(verdicts("fixed"), having="verdicts")
    counts = {"revalidated": 1, "open": 0, "fixed": 1, "falsePositive": 0, "uncertain": 0}
    assert counts.items() <= toy.json("revalidate", "--all").items()
    assert toy.records("findings")[0]["history"][-1]["kind"] == "revalidate"


def test_deleted_code_is_fixed_but_another_branchs_is_not(toy, agent):
    toy.git("switch", "-q", "-c", "topic")
    toy.commit({"extra.py": BUGGY.replace("mean", "average")})
    add_finding(toy, "extra.py", symbol="average")
    toy.git("switch", "-q", "main")
    assert toy.json("revalidate", "--all")["notChecked"] == 1
    toy.git("switch", "-q", "topic")
    toy.write({"extra.py": None})
    assert toy.json(*ONE)["outcome"] == "fixed"
    assert agent.calls == []


def test_another_branchs_lines_in_a_shared_file_are_not_called_fixed(toy, agent):
    toy.git("switch", "-q", "-c", "topic")
    toy.commit({"calc.py": WRONG})
    add_finding(toy)
    toy.git("switch", "-q", "main")
    assert toy.json("revalidate", "--all")["notChecked"] == 1
    assert agent.calls == []


def test_findings_share_packets_and_filters_narrow_them(toy, agent):
    toy.commit({"calc.py": BUGGY + FAR_BELOW})
    for number in range(4):
        add_finding(toy, line=6 + 4 * number, symbol=f"constant_{number}", name=f"fnd_c{number}", severity="low")
    assert toy.json("revalidate", "--all", "--severity", "low", "--limit", "1")["revalidated"] == 1
    result = toy.json("revalidate", "--all")
    assert (result["open"], result["calls"]) == (5, 1)
    assert (agent.prompts[1].count("## Finding "), agent.prompts[1].count("def constant_3")) == (4, 1)


def test_since_and_include_dirty_choose_by_changed_files(toy):
    add_finding(toy, "other.py", 1, None, name="fnd_other")
    toy.commit({"other.py": "VALUE  =  1\nMORE = 2\n"})
    toy.write({"calc.py": BUGGY + FAR_BELOW})
    for flags, count in (
        (["--since", "HEAD~1"], 1),
        (["--include-dirty"], 1),
        (["--since", "HEAD~1", "--include-dirty"], 2),
    ):
        assert toy.json("revalidate", *flags)["revalidated"] == count


def test_a_long_history_stays_out_of_the_prompt(toy, agent):
    add_finding(toy, history=[{"kind": "triage", "status": "open", "note": "word " * 2000}] * 300)
    toy.run(*ONE)
    assert len(agent.prompts[0]) < 6000


def test_a_missing_verdict_fails_and_keeps_the_others(toy, agent):
    add_finding(toy, "tests/test_calc.py", 5, "test_zeros", name="fnd_other", quote=OLD_TEST.splitlines()[4])
    agent.reply({"verdicts": [{"finding": FINDING, "outcome": "uncertain"}]})
    assert "fnd_other" in toy.run("revalidate", "--all", status=8).stderr
    assert [finding["status"] for finding in toy.records("findings")] == ["uncertain", "open"]


def test_a_persons_dismissal_stands(toy):
    toy.run("triage", "--finding", FINDING, "--status", "false-positive")
    assert toy.json(*ONE)["outcome"] == "false-positive"
    assert toy.records("findings")[0]["status"] == "false-positive"


def test_the_mock_goes_by_the_marker(toy):
    toy.commit({"calc.py": "def mean():\n    return 1  # TODO_BUG\n"})
    add_finding(toy)
    for line, outcome in (("1  # TODO_BUG", "open"), ("2  # TODO_BUG", "open"), ("2", "fixed")):
        toy.write({"calc.py": f"def mean():\n    return {line}\n"})
        assert toy.json(*ONE, "--provider", "mock")["outcome"] == outcome


def test_bad_usage(toy):
    for flags in ([], ["--all", "--status", "bogus"], ["--all", "--feature", "nope"], ["--since", "nope"]):
        toy.run("revalidate", *flags, status=2)
