from clawsweep.fix.commands import Checks
from clawsweep.fix.commit import commit_diff
from clawsweep.fix.loop import Task, run_task
from clawsweep.fix.patch import Rejected
from clawsweep.fix.worktree import exclusive
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.workspace import open_workspace
from tests.fix.samples import GOOD, MENDED
from tests.support.scripted import Edit


def test_any_task_runs_with_an_extra_check_that_feeds_back(quick, agent):
    workspace, seen = open_workspace(quick.root), []

    def review(patch):
        seen.append((quick.read("calc.py"), patch.proof))
        if "other.py" in patch.files_changed:
            raise Rejected("a review found an unrelated change")

    checks = Checks(workspace, workspace.config.commands, detect=False)
    task = Task("# Task\nMend the mean.", lambda _: "", None, checks, attempts=2, extra_check=review)
    runner = Runner(ProviderChoice(), workspace.config.provider, workspace.store.folder)
    agent.reply(Edit(GOOD | {"other.py": "VALUE = 2\n"}), Edit(GOOD))
    with exclusive(workspace):
        patch = run_task(workspace, runner, task, lambda *_, **__: None).patch
        commit = commit_diff(workspace, patch.diff, patch.files_changed, "HEAD", "Mend the mean")
    assert seen == [(MENDED, "proven")] * 2
    assert "an unrelated change" in agent.prompts[1]
    assert quick.git("diff", "--name-only", "HEAD", commit).split() == list(GOOD)
    assert quick.read("other.py") == "VALUE  =  1\n"
