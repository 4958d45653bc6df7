import os
import subprocess
import sys
import time
from pathlib import Path

from clawsweep import processes


def run(command, folder, timeout=60, **options):
    return processes.run(command, cwd=folder, env=os.environ, timeout=timeout, **options)


def has_ended(pid):
    """A killed process ends when it is next scheduled, so this gives it ten seconds."""
    for _ in range(1000):
        try:
            if ") Z " in Path(f"/proc/{pid}/stat").read_text():
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


def test_only_the_end_of_endless_output_is_kept(tmp_path):
    done = run([sys.executable, "-c", f"print('x' * {2 * processes.MAX_OUTPUT_BYTES}, 'end')"], tmp_path)
    assert (len(done.stdout), done.stdout[-4:]) == (processes.MAX_OUTPUT_BYTES, "end\n")


def test_the_deadline_ends_children_too_and_keeps_the_output(tmp_path):
    done = run("sleep 600 & echo $!; wait", tmp_path, timeout=0.5)
    assert done.timed_out
    assert has_ended(int(done.stdout))


def test_a_child_left_behind_does_not_hold_up_the_result(tmp_path):
    done = run("sleep 600 & echo $!", tmp_path)
    assert (done.status, done.timed_out) == (0, False)
    assert has_ended(int(done.stdout))


def test_input_that_is_never_read_does_not_block(tmp_path):
    assert run("exit 3", tmp_path, stdin="x" * 2_000_000).status == 3


def test_a_shell_command_ends_when_we_are_killed(tmp_path):
    command = "sleep 60 & echo $! > pid; sleep 1; kill -9 $PPID; wait"
    code = f"from clawsweep.processes import run; run({command!r}, cwd='.', env={{}}, timeout=60)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -9
    child = int((tmp_path / "pid").read_text())
    assert any(has_ended(child) or time.sleep(0.05) for _ in range(200))
