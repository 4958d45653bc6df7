import json
import random
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from tests.fix.kills import kill_once
from tests.fix.samples import (
    BAD,
    BUGGY,
    FAR_BELOW,
    FINDING,
    FIX,
    GOOD,
    MENDED,
    NEW_TEST,
    add_finding,
    attempts,
    configure,
    python,
    tree,
)
from tests.support.scripted import Edit, Hang

TIDY = python(
    "import glob, pathlib\n"
    "for path in map(pathlib.Path, glob.glob('**/*.py', recursive=True)):\n"
    "    path.write_bytes(path.read_bytes().replace(b'  =  ', b' = '))"
)


class Gate:
    """A command that, the first time that it meets the patch, waits until the test lets it go on."""

    def __init__(self, folder, status=0):
        self.reached, self.opened = folder / "reached", folder / "opened"
        self.command = (
            f"grep -q '+ 1' calc.py && exit 0; touch {self.reached}; "
            f"for i in $(seq 1500); do test -e {self.opened} && exit {status}; sleep 0.02; done"
        )

    def wait(self):
        deadline = time.monotonic() + 60
        while not self.reached.exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def open(self):
        self.opened.touch()


def test_a_dirty_tree_is_refused_unless_allowed(quick, agent):
    quick.write({"calc.py": BUGGY + FAR_BELOW, "other.py": "STAGED = 1\n"})
    quick.git("add", "other.py")
    assert "--allow-dirty" in quick.run(*FIX, status=3).stderr
    agent.reply(Edit(GOOD | {"calc.py": MENDED + FAR_BELOW}))
    result = quick.json(*FIX, "--allow-dirty")
    assert "+def constant" not in result["diff"]
    assert quick.read("calc.py") == MENDED + FAR_BELOW
    quick.git("commit", "-qm", "Staged")
    add_finding(quick)
    assert "calc.py" in quick.run(*FIX, status=3).stderr
    assert "uncommitted changes: calc.py" in quick.run(*FIX, "--dry-run").stderr


def test_our_own_patches_are_not_dirt_and_undo_in_any_order(quick, agent):
    quick.commit({"calc.py": BUGGY + FAR_BELOW})
    before = tree(quick)
    add_finding(quick, line=18, symbol="constant_3", name="fnd_2")
    agent.reply(
        Edit(GOOD | {"calc.py": MENDED + FAR_BELOW}), Edit({"calc.py": MENDED + FAR_BELOW[:-2] + "4\n"}), having="plan"
    )
    first, second = (quick.json("fix", "--finding", name)["patchAttempt"] for name in (FINDING, "fnd_2"))
    quick.run("fix", "--undo", first)
    assert "uncommitted" not in quick.run(*FIX, "--dry-run").stderr
    assert quick.json("fix", "--undo", second)["status"] == "abandoned"
    assert tree(quick) == before
    assert [finding["status"] for finding in quick.records("findings")] == ["open", "open"]
    quick.run("fix", "--undo", second, status=2)


def test_undo_keeps_later_edits_and_refuses_a_conflict(quick, agent):
    agent.reply(Edit(GOOD))
    patch = quick.json(*FIX)["patchAttempt"]
    quick.write({"tests/test_mean.py": NEW_TEST + "# mine\n"})
    before = tree(quick)
    quick.run("fix", "--undo", patch, status=2)
    assert tree(quick) == before
    quick.write({"tests/test_mean.py": NEW_TEST, "calc.py": f"import os\n{MENDED}{FAR_BELOW}"})
    quick.run("fix", "--undo", patch)
    assert quick.read("calc.py") == f"import os\n{BUGGY}{FAR_BELOW}"


def test_one_line_changes_in_a_crlf_file(quick, agent):
    quick.commit({"calc.py": (BUGGY + FAR_BELOW).replace("\n", "\r\n")})
    agent.reply(Edit(GOOD | {"calc.py": MENDED + FAR_BELOW}))
    quick.run(*FIX)
    assert (quick.root / "calc.py").read_bytes().decode() == (MENDED + FAR_BELOW).replace("\n", "\r\n")


def test_a_lint_that_rewrites_leaves_other_files_as_they_were(toy, agent):
    configure(toy, lint=TIDY)
    toy.write({"draft.py": "UNSAVED  =  1\n"})
    agent.reply(Edit({"calc.py": MENDED + "X  =  1\n"}))
    result = toy.json(*FIX, "--allow-dirty")
    assert (toy.read("other.py"), toy.read("draft.py")) == ("VALUE  =  1\n", "UNSAVED  =  1\n")
    assert (toy.read("calc.py"), "+X = 1" in result["diff"]) == (MENDED + "X = 1\n", True)


def test_a_formatter_may_not_change_the_users_lines_of_a_patched_file(toy, agent):
    toy.commit({"calc.py": BUGGY + "MINE  =  1\n"})
    configure(toy, format=TIDY, test="true")
    agent.reply(Edit({"calc.py": MENDED + "MINE  =  1\n"}))
    toy.run(*FIX)
    assert toy.read("calc.py") == MENDED + "MINE  =  1\n"


def test_a_detected_script_that_rewrites_is_not_run(project, agent):
    scripts = {"lint": "eslint --fix .", "format": "prettier --write .", "test": "node --test"}
    project.commit({"package.json": json.dumps({"scripts": scripts}), "a.js": "exports.a = 1;\n"})
    add_finding(project, "a.js", 1, None)
    assert project.json(*FIX, "--dry-run")["validation"] == "npm run test"


def test_edits_made_during_the_call_survive(quick, agent):
    def meanwhile(_):
        quick.write({"calc.py": f"import os\n{BUGGY}# typed\n", "README.md": "Typed\n"})
        return Edit(GOOD)

    agent.reply(meanwhile)
    result = quick.json(*FIX)
    assert (quick.read("calc.py"), quick.read("README.md")) == (f"import os\n{MENDED}# typed\n", "Typed\n")
    assert not re.search(r"(?m)^\+.*(typed|import os)", result["diff"])


@pytest.mark.parametrize(("kind", "status"), [("test", 0), ("test", 1), ("lint", 0), ("lint", 1)])
def test_edits_made_during_a_command_survive(toy, agent, tmp_path, kind, status):
    gate = Gate(tmp_path, status)
    toy.commit({"calc.py": BUGGY + FAR_BELOW})
    configure(toy, **{"test": "true", kind: gate.command})
    agent.reply(Edit({"calc.py": MENDED + FAR_BELOW}))
    with toy.start(*FIX) as process:
        gate.wait()
        toy.write({"calc.py": MENDED + FAR_BELOW + "# typed\n", "README.md": "Typed\n", "notes.txt": "New\n"})
        gate.open()
        stderr = process.communicate()[1]
    assert process.returncode == 6 * status, stderr
    assert toy.read("calc.py") == (BUGGY if status else MENDED) + FAR_BELOW + "# typed\n"
    assert (toy.read("README.md"), toy.read("notes.txt")) == ("Typed\n", "New\n")
    assert "typed" not in attempts(toy)[0]["diff"].lower()
    assert Path(re.search(r"README.md changed .* is in (\S+)", stderr)[1]).read_text() == "# Toy\n"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_fix_is_taken_back(toy, agent, tmp_path, how):
    gate = Gate(tmp_path)
    configure(toy, lint=gate.command, test="test ! -e tests/test_mean.py || ! grep -q '+ 1' calc.py")
    before = tree(toy)
    agent.reply(Edit(BAD))
    with toy.start(*FIX) as process:
        gate.wait()
        process.send_signal(how)
        process.communicate()
    gate.open()
    if how == signal.SIGKILL:
        assert "a fix was killed" in toy.run(*FIX, "--dry-run", "--allow-dirty").stderr
        assert tree(toy) != before
        toy.run(*FIX, status=6)
    else:
        assert process.returncode == 130
    assert tree(toy) == before
    patch = attempts(toy)[0]
    assert (patch["status"], "+ 2)" in patch["diff"], len(patch["commandsRun"])) == ("failed", True, 2)


def test_recovery_leaves_a_file_that_was_edited_since(toy, agent, tmp_path):
    gate = Gate(tmp_path)
    configure(toy, test=gate.command)
    agent.reply(Edit({"calc.py": MENDED}))
    with toy.start(*FIX) as process:
        gate.wait()
        process.kill()
    gate.open()
    toy.write({"calc.py": MENDED + "# later\n"})
    warning = toy.run("fix", "--recover").stderr
    assert toy.read("calc.py") == MENDED + "# later\n"
    assert Path(re.search(r"earlier content is in (\S+)", warning)[1]).read_text() == BUGGY
    assert toy.json("fix", "--recover") == {"recovered": None}


def test_a_second_fix_is_refused(quick, agent):
    agent.reply(Hang())
    with quick.start(*FIX) as first:
        agent.wait_for_calls(1)
        assert "another fix" in quick.run(*FIX, status=7).stderr
        first.terminate()


def test_a_triage_during_the_fix_stands(quick, agent):
    def meanwhile(_):
        quick.start("triage", "--finding", FINDING, "--status", "wont-fix").communicate()
        return Edit(GOOD)

    agent.reply(meanwhile)
    assert quick.json(*FIX)["findingStatus"] == "wont-fix"
    assert len(quick.records("findings")[0]["linkedPatchAttemptIds"]) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_loses_nothing(quick, agent, seed):
    assert kill_once(quick, agent, random.Random(seed).uniform(0, 0.5)).problem is None


def test_an_edit_to_a_file_that_the_lint_also_rewrites_survives(toy, agent, tmp_path):
    gate = Gate(tmp_path)
    configure(toy, lint=f"({gate.command}); {TIDY}", test="true")
    agent.reply(Edit({"calc.py": MENDED}))
    with toy.start(*FIX) as process:
        gate.wait()
        toy.write({"other.py": "VALUE  =  1\n# typed\n"})
        gate.open()
        process.communicate()
    assert (process.returncode, toy.read("other.py")) == (0, "VALUE = 1\n# typed\n")


def test_the_last_of_several_saves_during_a_lint_stays(toy, agent, tmp_path):
    # The command stands in for an editor, which saves something new during each of its first two runs.
    count = tmp_path / "count"
    saves = f"echo >> {count}; n=$(wc -l < {count}); test $n -gt 2 || echo save $n > README.md"
    configure(toy, lint=saves, test="true")
    agent.reply(Edit({"calc.py": MENDED}))
    toy.run(*FIX)
    assert toy.read("README.md") == "save 2\n"


def test_a_folder_without_git_is_fixed_only_when_asked(quick, agent):
    shutil.rmtree(quick.root / ".git")
    assert "--skip-git-repo-check" in quick.run(*FIX, status=2).stderr
    before = tree(quick)
    agent.reply(Edit(GOOD))
    quick.run("fix", "--undo", quick.json(*FIX, "--skip-git-repo-check")["patchAttempt"])
    assert tree(quick) == before


def test_recovery_closes_a_record_whose_writes_were_already_undone(toy):
    record = {"patchAttemptId": "pat_1", "findingIds": [], "featureIds": [], "status": "applying", "plan": ""}
    toy.write({".clawpatch/patches/pat_1.json": json.dumps(record)})
    toy.run("fix", "--recover")
    assert toy.records("patches")[0]["status"] == "failed"


def test_a_rewritten_file_comes_back_byte_for_byte_where_git_stores_something_else(toy, agent):
    files = {"endings.py": b"A  =  1\r\n", "filtered.py": b"B  =  1\n", "assumed.py": b"C  =  1\n"}
    toy.git("config", "filter.other.clean", "tr 1 2")
    toy.commit(files | {".gitattributes": "endings.py text\nfiltered.py filter=other\n"})
    toy.git("update-index", "--assume-unchanged", "assumed.py")
    toy.write({"assumed.py": "C  =  3\n"})
    configure(toy, lint=TIDY, test="true")
    before = tree(toy)
    agent.reply(Edit({"calc.py": MENDED}))
    assert "restored assumed.py, endings.py, filtered.py, other.py," in toy.run(*FIX).stderr
    assert tree(toy) | {"calc.py": None} == before | {"calc.py": None}


def test_files_that_commands_add_or_delete_are_noticed(toy, agent):
    configure(toy, format="echo x > tests/made.txt", typecheck="rm README.md", test="true")
    agent.reply(Edit({"calc.py": MENDED}))
    stderr = toy.run(*FIX).stderr
    assert not (toy.root / "tests/made.txt").exists()
    assert Path(re.search(r"README.md changed .* is in (\S+)", stderr)[1]).read_text() == "# Toy\n"
