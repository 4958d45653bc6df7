"""A target with one real bug on a bare remote, an issue about it, and the lane's commands."""

import json
import shlex
import sys

import yaml

from tests.bot.sweeping import configure
from tests.review.helpers import finding
from tests.support.project import Project
from tests.support.scripted import Edit

BUGGY = "def mean(values):\n    return sum(values) / (len(values) + 1)\n"
MENDED = "def mean(values):\n    return sum(values) / len(values)\n"
GUARDED = "def mean(values):\n    return sum(values) / max(len(values), 1)\n"
OLD_TEST = "from calc import mean\n\nassert mean([0, 0]) == 0\n"
GOOD = {"calc.py": MENDED, "tests/test_mean.py": "from calc import mean\n\nassert mean([1, 2, 3]) == 2\n"}
RUNNER = """\
import glob, runpy, sys, traceback

sys.excepthook = lambda *error: sys.stderr.writelines(traceback.format_exception(*error)[1:])
for path in glob.glob("tests/test_*.py"):
    runpy.run_path(path)
"""
TEST = shlex.join([sys.executable, "-S", "check.py"])
BRANCH = "clawsweeper/issue-acme-widgets-1"
PLAN = {"verdict": "implement", "title": "Divide by the count", "steps": "Drop the one.", "changesBehaviour": True}
EMPTY_LIST = finding("return sum(values) / len(values)", title="An empty list divides by zero")
VETTED = {
    "confidence": "high",
    "work": {
        "itemCategory": "bug",
        "reproductionStatus": "source_reproducible",
        "reproductionConfidence": "high",
        "implementationComplexity": "small",
        "candidate": "queue_fix_pr",
        "confidence": "high",
        "prompt": "Divide by the count in `mean`.",
        "validation": ["touch ran-the-models-command"],
    },
}
AUTOMATIC = {"CLAWSWEEPER_AUTO_IMPLEMENT_ISSUES": "1", "CLAWSWEEPER_AUTO_IMPLEMENT_REPRO_BUGS": "1"}
AUDIT = "results/issue-implementation-intake/acme-widgets/{}.md"
JOB = "jobs/acme/inbox/issue-acme-widgets-1.md"
PROGRESS = "results/issue-implementation/acme-widgets/1.md"
HANDOVER = "artifacts/implement/1.json"


class Lane:
    def __init__(self, home, folder, github, codex, monkeypatch):
        self.home, self.github, self.codex = home, github, codex
        self.target = Project.create(folder / "upstream")
        files = {"calc.py": BUGGY, "check.py": RUNNER, "tests/test_calc.py": OLD_TEST, ".gitignore": "deps/\n"}
        self.target.commit(files, "Start")
        self.target.git("clone", "-q", "--bare", ".", folder / "widgets.git")
        self.remote = github.remote = Project(folder / "widgets.git")
        monkeypatch.setenv("CLAWSWEEPER_REMOTE", str(self.remote.root))
        monkeypatch.setenv("CLAWSWEEPER_ALLOW_EXECUTE", "1")
        monkeypatch.setenv("CLAWSWEEPER_ALLOW_FIX_PR", "1")
        self.configure()
        github.permissions["keeper"] = "write"
        github.add_issue("The mean is too small", "`mean([1, 2, 3])` in calc.py gives 1.5.")
        codex.always(PLAN, having="verdict")
        codex.always(Edit(GOOD, {"plan": "Divide by the count."}), having="plan")

    def configure(self, **settings):
        configure(self.home, implement={"validationCommands": [TEST]} | settings)

    def __call__(self, *args, **options):
        return self.home.json("implement", *args, **options)

    def fails(self, *args, status, **options):
        return self.home.run("implement", *args, status=status, **options).stderr

    def say(self, text="@clawsweeper implement", number=1, author="keeper", **more):
        return self.github.add_comment(number, text, author=author, **more)

    def route(self):
        return [entry["action"] for entry in self("route", "--execute")["commands"]]

    def request(self):
        self.say()
        assert self.route() == ["queued"]

    def run_worker(self, **options):
        self.home.run("implement", "work", 1, status=None, **options)
        return self("publish", 1, **options)

    def open_pull(self):
        self.request()
        assert self.run_worker()["outcome"] == "opened_pr"

    def sweep(self, answer=VETTED, *numbers):
        self.codex.always(answer, having="work")
        listed = ",".join(map(str, numbers or [1]))
        self.home.run("sweep", "run", "--target-dir", self.target.root, "--item-numbers", listed)

    def admit(self, *args, **variables):
        return self("admit", *args, env=AUTOMATIC | variables)

    def push(self, files, branch="main"):
        """A person's commit."""
        self.target.git("fetch", "-q", self.remote.root, branch if self.github.tip(branch) else "main")
        self.target.git("checkout", "-q", "--detach", "FETCH_HEAD")
        commit = self.target.commit(files)
        self.target.git("push", "-q", self.remote.root, f"HEAD:refs/heads/{branch}")
        return commit

    def fields(self, path):
        return yaml.safe_load(self.home.read(path).split("\n---\n")[0])

    def replace(self, path, old, new):
        text = self.home.read(path)
        assert old in text
        self.home.write({path: text.replace(old, new)})

    def forge(self, change):
        handover = json.loads(self.home.read(HANDOVER))
        change(handover)
        self.home.write({HANDOVER: json.dumps(handover)})

    def prompts(self, key):
        return [call.prompt for call in self.codex.calls if key in call.schema["properties"]]

    @property
    def head(self):
        return self.github.tip(BRANCH)

    @property
    def branches(self):
        return self.remote.git("for-each-ref", "--format=%(refname:short)").split()

    @property
    def jobs(self):
        return [path.name for path in self.home.root.glob("jobs/*/*/*.md")]

    @property
    def status(self):
        (comment,) = [body for body in self.github.bodies(1) if body.startswith("<!-- clawsweep:implement-status")]
        return comment

    def assert_nothing_published(self):
        assert self.branches == ["main"]
        assert not [request for request in self.github.writes if request.path.endswith("/pulls")]

    def assert_one_of_each(self):
        assert self.jobs == ["issue-acme-widgets-1.md"]
        assert self.branches == [BRANCH, "main"]
        assert list(self.github.pulls) == [2]
        assert "#2" in self.status
        assert self.github.label_names(2) == ["clawsweeper:autogenerated", "clawsweeper:autofix"]
        assert self.remote.git("diff", "--name-only", f"main...{BRANCH}").split() == list(GOOD)
