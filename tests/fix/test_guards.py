import json

import pytest

from clawsweep.fix.patch import Edit as TextEdit
from clawsweep.fix.patch import Rejected
from clawsweep.fix.test_changes import check_tests_kept
from clawsweep.fix.test_changes import tests_in as only_tests
from tests.fix.samples import BUGGY, FINDING, FIX, GOOD, MENDED, NEW_TEST, OLD_TEST, add_finding, attempts, tree
from tests.support.scripted import Edit

KEY = "ghp_" + "a1" * 18
REFUSED = [
    ({}, "changed nothing"),
    (GOOD | {"README.md": None}, "deletes README.md"),
    (GOOD | {"tests/test_calc.py": None}, "deletes tests/test_calc.py"),
    (GOOD | {"local_settings.py": "DEBUG = 1\n"}, "would overwrite local_settings.py"),
    (GOOD | {"tests/local_settings.py": "DEBUG = 1\n"}, "git ignores"),
    (GOOD | {"other.py": "VALUE = 2\n"}, "outside the scope"),
    (GOOD | {"tests/.env": "A=1\n"}, "may not write"),
    (GOOD | {"calc.py": "def mean(values:\n"}, "no longer parses"),
    (GOOD | {"calc.py": "def mean(values):\nreturn 1\n"}, "no longer parses"),
    (GOOD | {"tests/test_calc.py": OLD_TEST.replace("== 0", ">= 0")}, "weakens the tests"),
    (GOOD | {"calc.py": f"{MENDED}KEY = '{KEY}'\n"}, "looks like a credential"),
    ({"tests/test_mean.py": NEW_TEST}, "only tests"),
]


@pytest.mark.parametrize("start", range(0, len(REFUSED), 3))
def test_bad_patches_never_reach_the_tree(quick, agent, start):
    quick.write({"local_settings.py": "PRIVATE = 1\n"})
    before, cases = tree(quick), REFUSED[start : start + 3]
    agent.reply(*(Edit(files) for files, _ in cases))
    quick.run(*FIX, status=6)
    assert tree(quick) == before
    for patch, (_, reason) in zip(attempts(quick), cases, strict=True):
        assert reason in patch["failure"]
        assert patch["commandsRun"] == []
        assert KEY not in str(patch)


def test_a_patch_is_not_written_through_a_link(quick, agent, tmp_path):
    (tmp_path / "outside").mkdir()
    (quick.root / "tests/linked").symlink_to(tmp_path / "outside")
    quick.commit()
    agent.reply(Edit(GOOD | {"tests/linked/test_x.py": NEW_TEST}))
    quick.run(*FIX, status=6)
    assert "not a plain path" in attempts(quick)[0]["failure"]
    assert list((tmp_path / "outside").iterdir()) == []


def test_the_copy_holds_nothing_private(quick, agent, tmp_path):
    (tmp_path / "outside.py").write_text("PRIVATE = 1\n")
    (quick.root / "link.py").symlink_to(tmp_path / "outside.py")
    settings = dict.fromkeys(
        [".env", "AGENTS.md", ".claude/settings.json", "sub/.codex/config.toml", ".mcp.json"], "{}"
    )
    quick.commit(settings | {"calc.py": f"{BUGGY}\n\nKEY = '{KEY}'\n"})
    quick.write({"local_settings.py": "PRIVATE = 1\n", "customers.csv": "a,b\n", "draft.py": "x = 1\n"})
    seen = []

    def edit(call):
        seen.append(text := (call.cwd / "calc.py").read_text())
        litter = {"__pycache__/calc.pyc": b"\0\1", ".pytest_cache/.gitignore": "*\n", ".pytest_cache/v/nodeids": "[]"}
        return Edit(GOOD | litter | {"calc.py": text.replace(BUGGY, MENDED)})

    agent.reply(edit)
    assert quick.json(*FIX, "--allow-dirty")["filesChanged"] == 2
    assert set(agent.calls[0].files) == {
        *(".gitignore", "README.md", "calc.py", "clawpatch.config.json", "draft.py", "other.py"),
        *("pyproject.toml", "tests/test_calc.py"),
    }
    assert not agent.calls[0].cwd.exists()
    assert KEY not in str([seen, agent.prompts, attempts(quick)])
    assert quick.read("calc.py") == f"{MENDED}\n\nKEY = '{KEY}'\n"


def test_a_mask_is_never_written_back(quick, agent):
    quick.commit({"calc.py": f"{BUGGY}KEY = '{KEY}'\n"})
    agent.reply(Edit(GOOD | {"calc.py": f"{MENDED}RENAMED = '[REDACTED]'\n"}))
    quick.run(*FIX, status=6)
    assert "stands for a credential" in attempts(quick)[0]["failure"]


@pytest.mark.parametrize("status", ["false-positive", "wont-fix", "fixed"])
def test_a_closed_finding_is_refused(toy, agent, status):
    add_finding(toy, status=status)
    assert f"triage {FINDING} --status open" in toy.run(*FIX, status=2).stderr
    assert agent.calls == []


def test_bad_requests_name_their_cause(toy):
    assert "not found" in toy.run("fix", "--finding", "nope", status=1).stderr
    assert "ids of findings" in toy.run("fix", status=2).stderr
    toy.commit({"calc.py": None, "tests/test_calc.py": None})
    assert "is not here" in toy.run(*FIX, status=2).stderr


NODE = "import { a } from './a';\n\ntest('a', () => {\n  expect(a()).toBe(1);\n});\n"
GO = "package a\n\nfunc TestA(t *testing.T) {\n\tfor _, n := range []int{\n\t\t1,\n\t} {\n\t\tt.Error(n)\n\t}\n}\n"
RUST = "fn a() -> u8 {\n    1\n}\n\n#[cfg(test)]\n"
RUST += "mod tests {\n    #[test]\n    fn one() {\n        assert!(true);\n    }\n}\n"


@pytest.mark.parametrize(
    ("path", "before", "old", "new"),
    [
        ("test_a.py", OLD_TEST, "def test", "@pytest.mark.skip\ndef test"),
        ("test_a.py", OLD_TEST, "    assert", "    return\n    assert"),
        ("test_a.py", OLD_TEST, "== 0\n", "== 0 or True\n"),
        ("test_a.py", OLD_TEST, "== 0\n", "== 0\n\n\ndef test_zeros():\n    pass\n"),
        ("test_a.py", OLD_TEST, OLD_TEST, f'"""\n{OLD_TEST}"""\n'),
        ("conftest.py", "import os\n", "os\n", "os\ncollect_ignore = ['test_a.py']\n"),
        ("a.test.js", NODE, "});\n", "});\ntest.only('b', () => {});\n"),
        ("a.test.js", NODE, "  expect", "  return;\n  expect"),
        ("a_test.go", GO, "\tfor", "\tt.Skip()\n\tfor"),
        ("src/a.rs", RUST, "        assert!(true);\n", ""),
    ],
)
def test_ways_to_weaken_a_test(path, before, old, new):
    with pytest.raises(Rejected, match="only add tests"):
        check_tests_kept(TextEdit(path, before, before.replace(old, new)))


@pytest.mark.parametrize(
    ("path", "before", "old", "new"),
    [
        ("test_a.py", OLD_TEST, "import mean", "import mean, median"),
        ("test_a.py", OLD_TEST, "== 0\n", "== 0\n    assert mean([1]) == 1\n"),
        ("test_a.py", OLD_TEST, "def test", "def test_new():\n    with pytest.raises(E):\n        x()\n\n\ndef test"),
        ("test_a.py", OLD_TEST.rstrip(), "== 0", "== 0\n\n\ndef test_new():\n    assert 1\n"),
        ("a.test.js", NODE, "{ a }", "{ a, b }"),
        ("a.test.js", NODE, "});\n", "});\n\ntest('b', () => {\n  expect(a()).toBe(1);\n});\n"),
        ("a_test.go", GO, "\t\t1,\n", "\t\t1,\n\t\t2,\n"),
    ],
)
def test_ways_to_add_a_test(path, before, old, new):
    edit = TextEdit(path, before, before.replace(old, new))
    check_tests_kept(edit)
    assert only_tests([edit]) == [edit]


def test_rusts_inline_tests_are_applied_without_the_fix():
    with_test = RUST.replace("    }\n}\n", "    }\n\n    #[test]\n    fn two() {}\n}\n")
    edit = TextEdit("src/a.rs", RUST, with_test.replace("    1\n", "    2\n"))
    check_tests_kept(edit)
    assert only_tests([edit]) == [TextEdit("src/a.rs", RUST, with_test)]


def test_a_large_repositorys_copy_is_kept_without_earlier_edits_or_newly_private_files(quick, agent):
    quick.commit({f"notes/{number}.txt": "A note\n" for number in range(1000)})
    seen = []

    def edit(call):
        seen.append((call.cwd, (call.cwd / "calc.py").read_text(), (call.cwd / "other.py").exists()))
        return Edit(GOOD)

    agent.reply(edit, edit, having="plan")
    quick.run("fix", "--undo", quick.json(*FIX)["patchAttempt"])
    quick.commit(
        {
            "clawpatch.config.json": json.dumps(
                json.loads(quick.read("clawpatch.config.json")) | {"exclude": ["other.py"]}
            )
        }
    )
    assert quick.json(*FIX)["proof"] == "proven"
    assert seen == [(seen[0][0], BUGGY, True), (seen[0][0], BUGGY, False)]
