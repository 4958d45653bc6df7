"""The hooks under the real pre-commit, and completion in real shells."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.ci.hosting import BUGGY, CLEAN, ROOT, copy_of_clawsweep, offline_pip
from tests.support.programs import require_program
from tests.support.project import Project


def test_hooks_stop_a_commit_and_a_push(project, tmp_path):
    source = Project.create(copy_of_clawsweep(tmp_path / "hooks"))
    hooks = {"repo": str(source.root), "rev": source.commit(), "hooks": [{"id": "clawsweep"}, {"id": "clawsweep-push"}]}
    project.commit({".pre-commit-config.yaml": yaml.dump({"repos": [hooks]}), "app.py": CLEAN})
    project.git("clone", "-q", "--bare", ".", tmp_path / "server")
    project.git("remote", "add", "origin", tmp_path / "server")
    project.git("fetch", "-q")

    def run(*command):
        env = os.environ | offline_pip() | {"CLAWPATCH_PROVIDER": "mock"}
        done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
        return done.returncode == 0, done.stdout + done.stderr

    assert run(sys.executable, "-m", "pre_commit", "install", "-t", "pre-commit", "-t", "pre-push")[0]
    project.git("checkout", "-q", "-b", "feature")
    project.write({"app.py": BUGGY})
    passed, said = run("git", "commit", "-am", "Bug")
    assert not passed
    assert "app.py:20: high: Marker bug found" in said
    project.git("commit", "-qam", "Bug", "--no-verify")
    project.git("checkout", "-q", "main")
    passed, said = run("git", "push", "origin", "feature")
    assert not passed
    assert "app.py:20: high: Marker bug found" in said
    project.write({"good.py": "x = 1\n", "app.py": BUGGY})
    project.git("add", "good.py")
    for command in (("commit", "-m", "Good"), ("push", "origin", "main")):
        passed, said = run("git", *command)
        assert passed, said
    assert project.git("status", "--porcelain") == "M app.py"


def test_the_hook_of_one_line_reviews_what_is_pushed_whichever_branch_is_checked_out(project, tmp_path):
    [line] = re.findall(r"^printf .*pre-push.*$", (ROOT / "docs/ci.md").read_text(), re.MULTILINE)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-c", line], cwd=project.root, check=True)
    project.branch({"app.py": CLEAN}, {"app.py": BUGGY})
    project.git("checkout", "-q", "-b", "good", "main")
    project.commit({"good.py": "x = 1\n"})
    project.git("init", "-q", "--bare", tmp_path / "server")
    project.git("remote", "add", "origin", tmp_path / "server")

    def push(*refs):
        command = ["git", "push", "origin", *refs]
        done = subprocess.run(command, cwd=project.root, env=env | {"CLAWPATCH_PROVIDER": "mock"}, capture_output=True)
        return done.returncode == 0, b"app.py:20" in done.stdout

    assert push("feature") == (False, True)  # with the root commit
    assert push("main") == (True, False)
    assert push("good", "feature") == (False, True)
    project.git("checkout", "-q", "feature")
    assert push("good") == (True, False)
    assert push("feature:main") == (False, True)
    assert push(":good") == (True, False)


ASK = {
    "bash": "source ./script; COMP_WORDS=(clawsweep report --format s); COMP_CWORD=3; _clawsweep_completion clawsweep;"
    " echo $COMPREPLY",
    "fish": "source ./script; complete -C 'clawsweep report --format s'",
    "zsh": "compdef() { :; }; compadd() { echo $completions; }; source ./script; words=(clawsweep report --format s);"
    " CURRENT=4; _clawsweep_completion",
}


@pytest.mark.parametrize("shell", ASK)
def test_completion(project, shell):
    project.write({"script": project.run("completion", shell).stdout})
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([require_program(shell), "-c", ASK[shell]], cwd=project.root, env=env, capture_output=True)
    assert done.stdout.split() == [b"sarif"], done.stderr
