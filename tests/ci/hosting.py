"""A repository as a CI system meets it: a server, fresh clones of depth 1, and the job's variables."""

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from tests.support.project import Project

ROOT = Path(__file__).parents[2]
REPO = "acme/widgets"
ZEROS = "0" * 40
CLEAN = "".join(f"value_{number} = {number}\n" for number in range(1, 31))
BUGGY = CLEAN.replace("= 20\n", "= 20  # TODO_BUG\n")


@dataclass
class Job:
    clone: Project
    env: dict

    def ci(self, *flags, status=0, provider="mock"):
        return self.clone.run("ci", "--provider", provider, *flags, env=self.env, status=status)

    def reviewed_paths(self, *flags):
        return [file["path"] for file in json.loads(self.ci("--json", *flags).stdout)["files"]]

    @property
    def summary(self):
        return Path(self.env["GITHUB_STEP_SUMMARY"]).read_text()


@dataclass
class Host:
    origin: Project
    scratch: Path

    def open_pull(self, on_main=None):
        """A bug at line 20 of app.py on `feature`, after which main moves on by `on_main`."""
        self.origin.branch({"app.py": CLEAN, "README.md": "Widgets\n"}, {"app.py": BUGGY})
        self.commit("main", on_main or {"other.py": "theirs = 1  # TODO_BUG\n"})

    def commit(self, branch, files):
        self.origin.git("checkout", "-q", branch)
        sha = self.origin.commit(files)
        self.origin.git("checkout", "-q", "main")
        return sha

    def sha(self, ref):
        return self.origin.git("rev-parse", ref)

    def test_merge(self):
        self.origin.git("checkout", "-q", "--detach", "main")
        self.origin.git("merge", "-q", "--no-ff", "-m", "Merge", "feature")
        self.origin.git("update-ref", "refs/pull/1/merge", "HEAD")
        self.origin.git("checkout", "-q", "main")
        return "refs/pull/1/merge"

    def checkout(self, ref):
        clone = Project.create(Path(mkdtemp(dir=self.scratch)) / "widgets")
        clone.git("remote", "add", "origin", self.origin.root.as_uri())
        clone.git("fetch", "-q", "--depth=1", "origin", f"+{self.sha(ref)}:refs/remotes/pull/1/merge")
        clone.git("checkout", "-q", "--detach", "refs/remotes/pull/1/merge")
        return clone

    def job(self, ref, event, payload):
        clone = self.checkout(ref)
        (event_file := clone.root.parent / "event.json").write_text(json.dumps(payload))
        env = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(event_file),
            "GITHUB_REPOSITORY": REPO,
            "GITHUB_SERVER_URL": "https://github.example",
            "GITHUB_SHA": self.sha(ref),
            "GITHUB_STEP_SUMMARY": str(clone.root.parent / "summary.md"),
        }
        return Job(clone, env)

    def pull_job(self, ref=None, *, event="pull_request", source=REPO):
        """The event's base is where the branch left main: GitHub does not always bring it up to date."""
        left_at = self.origin.git("rev-list", "--first-parent", "--max-parents=0", "feature")
        base = {"sha": left_at, "ref": "main", "repo": {"full_name": REPO}}
        pull = {"number": 1, "base": base, "head": {"sha": self.sha("feature"), "repo": {"full_name": source}}}
        return self.job(
            ref or self.test_merge(),
            event,
            {"pull_request": pull | {"title": "Raise a value", "body": "For the yearly audit."}},
        )

    def merge_request_job(self):
        request = {
            "IID": "1",
            "PROJECT_ID": "5",
            "SOURCE_PROJECT_ID": "5",
            "TARGET_BRANCH_NAME": "main",
            "DIFF_BASE_SHA": self.origin.git("merge-base", "main", "feature"),
            "TITLE": "Raise a value",
            "DESCRIPTION": "For the yearly audit.",
        }
        env = {f"CI_MERGE_REQUEST_{name}": value for name, value in request.items()}
        return Job(self.checkout("feature"), env | {"GITLAB_CI": "true", "CI_COMMIT_SHA": self.sha("feature")})

    def push_job(self, branch, before):
        payload = {"ref": f"refs/heads/{branch}", "before": before, "repository": {"default_branch": "main"}}
        return self.job(branch, "push", payload)

    def patches(self):
        """By path, as GitHub lists a pull request's files."""
        paths = self.origin.git("diff", "--name-only", "main...feature").split("\n")
        diffs = {path: self.origin.git("diff", "main...feature", "--", path) for path in paths}
        return {path: re.sub(r"(?s)\A.*?(?=^@@)", "", diff, flags=re.MULTILINE) for path, diff in diffs.items()}


def copy_of_clawsweep(folder):
    """What the action and the hooks install from. A build writes into its source folder."""
    for name in ("clawsweep", "mappers"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


def offline_pip():
    """Variables under which pip builds and installs clawsweep itself, and borrows its dependencies from here."""
    libraries = [path for path in sys.path if list(Path(path).glob("*.dist-info"))]
    # pip reads the last as the value of "build isolation".
    settings = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_IGNORE_INSTALLED": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    return settings | {"PYTHONPATH": os.pathsep.join(libraries)}
