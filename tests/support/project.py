"""A real git repository, and the real command run in it as a process."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support import warm

CLAWSWEEP = [sys.executable, "-m", "clawsweep"]


@dataclass
class Project:
    root: Path

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True, exist_ok=True)
        project = cls(root)
        project.git("init", "-q")
        return project

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Text or bytes by path; None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_text()

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, before, after):
        """Commits `before` on main and `after` on a feature branch."""
        self.commit(before, "Start")
        self.git("checkout", "-q", "-b", "feature")
        return self.commit(after)

    def start(self, *args, env=None, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE, "encoding": "utf-8"}
        command = [*CLAWSWEEP, *map(str, args)]
        return subprocess.Popen(command, cwd=self.root, env=os.environ | (env or {}), **(pipes | options))

    def run(self, *args, status=0, env=None, stdin=""):
        """Runs clawsweep and asserts its exit status, unless that is None."""
        if warm.can_run(whole_env := os.environ | (env or {})):
            code, stdout, stderr = warm.run(list(map(str, args)), self.root, whole_env, stdin)
        else:
            with self.start(*args, env=env) as process:
                stdout, stderr = process.communicate(stdin)
            code = process.returncode
        assert "Traceback" not in stderr, stderr
        assert status in (None, code), f"exit {code}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(args, code, stdout, stderr)

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def records(self, folder):
        return [json.loads(path.read_text()) for path in sorted((self.root / ".clawpatch" / folder).glob("*.json"))]
