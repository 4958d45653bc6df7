import pytest

from tests.fix.gh_fake import PullRequests
from tests.fix.samples import (
    BAD,
    BUGGY,
    FAR_BELOW,
    FILES,
    FIX,
    GOOD,
    MENDED,
    add_finding,
    attempts,
    configure,
    hook,
    tree,
)
from tests.support.github import Refusal
from tests.support.programs import require_program
from tests.support.project import Project
from tests.support.scripted import Edit


@pytest.fixture
def hub(isolated_user, monkeypatch):
    require_program("gh")
    with PullRequests() as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake
    assert not fake.violations


@pytest.fixture
def remote(project, tmp_path):
    project.git("init", "-q", "--bare", tmp_path / "remote.git")
    project.git("remote", "add", "origin", tmp_path / "remote.git")
    return Project(tmp_path / "remote.git")


@pytest.fixture
def patch(quick, agent, remote, hub):
    """The id of an applied patch, on a pushed `main`."""
    quick.git("push", "-q", "-u", "origin", "main")
    agent.reply(Edit(GOOD, {"plan": "Divide by the count, @everyone."}))
    fixed = quick.json(*FIX)
    assert fixed["next"] == f"clawsweep open-pr --patch {fixed['patchAttempt']}"
    return fixed["patchAttempt"]


def assert_only_the_patch(remote, branch, base="main"):
    assert remote.git("rev-parse", f"{branch}^") == remote.git("rev-parse", base)
    assert remote.git("diff", "--name-only", base, branch).split() == list(GOOD)
    assert remote.git("show", f"{branch}:calc.py") == MENDED.strip()


def test_only_the_patch_is_proposed_and_nothing_local_changes(quick, patch, remote, hub):
    quick.write({"README.md": "Unpushed\n"})
    quick.git("commit", "-qm", "Unpushed", "README.md")
    quick.write({"calc.py": MENDED + FAR_BELOW, "other.py": "STAGED = 1\n"})
    quick.git("add", "other.py")

    def local():
        return tree(quick), *(
            quick.git(*args) for args in (["status", "-sb"], ["diff", "--cached"], ["worktree", "list"])
        )

    before, branch = local(), f"clawpatch/{patch}"
    result = quick.json("open-pr", "--patch", patch, "--draft")
    (pull,) = hub.created
    commit = remote.git("rev-parse", branch)
    assert result == {"patchAttempt": patch, "branch": branch, "base": "main", "commit": commit} | dict.fromkeys(
        ["pr", "next"], pull["url"]
    )
    assert_only_the_patch(remote, branch)
    assert local() == before
    assert (pull["title"], pull["baseRefName"], pull["draft"]) == ("fix: The mean is too small", "main", True)
    assert all(
        text in pull["body"] for text in ("one too many", "`calc.py:2`", "len(values) + 1", "Proven", "failed (1)")
    )
    assert "@everyone" not in pull["body"]
    assert quick.json("open-pr", "--patch", patch) == result
    assert len(hub.created) == 1


@pytest.mark.parametrize(
    ("pushed", "flags", "base"), [(True, [], "topic"), (False, [], "main"), (True, ["--base", "main"], "main")]
)
def test_it_starts_from_the_pushed_branch_else_the_base(quick, patch, remote, hub, pushed, flags, base):
    quick.git("switch", "-q", "-c", "topic")
    quick.git("commit", "-q", "--allow-empty", "-m", "Topic")
    if pushed:
        quick.git("push", "-q", "origin", "topic")
    quick.run("open-pr", "--patch", patch, "--branch", "mend", "--title", "Mend it", *flags)
    assert_only_the_patch(remote, "mend", base)
    assert (hub.created[0]["baseRefName"], remote.git("log", "-1", "--format=%s", "mend")) == (base, "Mend it")


def test_a_base_that_moved_on_is_fetched(quick, patch, remote):
    remote.git("branch", "-f", "next", remote.git("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}"))
    quick.run("open-pr", "--patch", patch, "--base", "next", "--branch", "mend")
    assert_only_the_patch(remote, "mend", "next")


def test_a_patch_to_unpushed_code_is_refused(project, agent, remote, hub):
    project.commit({"README.md": "# Toy\n"})
    project.git("push", "-q", "origin", "main")
    project.commit({"calc.py": BUGGY})
    add_finding(project)
    agent.reply(Edit({"calc.py": MENDED}))
    fixed = project.json(*FIX)
    for flags in ([], ["--dry-run"]):
        done = project.run("open-pr", fixed["patchAttempt"], *flags, status=2)
        assert "Push your branch first, or commit the fix to it" in done.stderr
    assert project.json(*fixed["next"].split()[1:])["commit"] == project.git("rev-parse", "HEAD")
    assert (remote.git("branch"), hub.created) == ("* main", [])


@pytest.mark.parametrize("took_effect", [False, True])
def test_a_rerun_after_gh_failed_makes_one_pull_request(quick, patch, remote, hub, took_effect):
    def refuse(request):
        if "PullRequestCreate" in request.body["query"]:
            raise Refusal(502, "Bad Gateway")

    hub.on("graphql", refuse, after=took_effect, times=99)
    quick.run("open-pr", "--patch", patch, "--branch", "mend", status=7)
    hub.hooks.clear()
    quick.commit({"README.md": "Later work\n"})
    assert quick.json("open-pr", "--patch", patch)["pr"] == hub.created[0]["url"]
    assert len(hub.created) == 1
    assert_only_the_patch(remote, "mend")


@pytest.mark.parametrize("folder", [".git/hooks", ".husky/_"])
def test_a_failing_hook_shows_its_output_and_commits_nothing(quick, patch, remote, hub, folder):
    hook(quick.root / folder, "pre-commit", "git diff --cached --name-only; echo 'no, thanks' >&2; exit 1")
    if folder != ".git/hooks":
        quick.git("config", "core.hooksPath", folder)
    stderr = quick.run("open-pr", "--patch", patch, status=1).stderr
    assert "no, thanks" in stderr
    assert "tests/test_mean.py" in stderr
    assert (quick.git("branch"), remote.git("branch"), hub.created) == ("* main", "* main", [])
    assert len(quick.git("worktree", "list").splitlines()) == 1


def test_a_hook_may_not_add_other_files(quick, patch, remote):
    hook(quick.root / ".git/hooks", "pre-commit", "echo x > extra.txt; git add extra.txt")
    assert "extra.txt" in quick.run("open-pr", "--patch", patch, status=1).stderr
    assert remote.git("branch") == "* main"


def test_a_hook_sees_every_file(quick, patch, remote):
    hook(quick.root / ".git/hooks", "commit-msg", "test -e README.md")
    assert_only_the_patch(remote, quick.json("open-pr", "--patch", patch)["branch"])


def test_a_new_file_may_lie_outside_a_sparse_checkout(quick, patch, remote):
    quick.git("sparse-checkout", "init", "--cone")
    assert_only_the_patch(remote, quick.json("open-pr", "--patch", patch)["branch"])


def test_a_link_on_the_base_is_not_replaced_by_the_patchs_folder(quick, patch, remote):
    remote.git("clone", "-q", "-b", "main", ".", other := remote.root.parent / "other")
    (other / "tests").rename(other / "spec")
    (other / "tests").symlink_to("spec")
    Project(other).commit()
    Project(other).git("push", "-q")
    for flags in (["--dry-run"], []):
        assert "not a plain path" in quick.run("open-pr", "--patch", patch, *flags, status=2).stderr


def test_a_push_that_stalls_times_out_and_resumes(quick, patch, remote):
    hook(remote.root / "hooks", "pre-receive", "sleep 60")
    done = quick.run("open-pr", "--patch", patch, status=1, env={"CLAWPATCH_GIT_PUSH_TIMEOUT_MS": "1500"})
    assert "git push timed out" in done.stderr
    hook(remote.root / "hooks", "pre-receive", "true")
    assert_only_the_patch(remote, quick.json("open-pr", "--patch", patch)["branch"])


def test_a_dry_run_and_bad_flags_change_nothing(quick, patch, remote, hub):
    result = quick.json("open-pr", "--patch", patch, "--dry-run")
    assert list(result) == ["dryRun", "patchAttempt", "branch", "base", "title", "body", "commands", "commandsPreview"]
    assert result["commands"][-1].startswith(f"gh pr create --base main --head clawpatch/{patch} --title")
    for flags in (["--branch", "main"], ["--branch", "a..b"], ["--base", "nope"]):
        quick.run("open-pr", "--patch", patch, *flags, status=2)
    for flags in ([], ["--dry-run"]):
        quick.run("open-pr", "--patch", patch, *flags, status=7, env={"CLAWPATCH_GH": "no-such-gh"})
    quick.run("open-pr", patch, "nope", status=1)
    quick.run("open-pr", "--patch", patch, "--patch", patch, "--branch", "one", status=2)
    quick.run("open-pr", "--patch", "nope", status=1)
    assert (quick.git("branch"), remote.git("branch"), hub.requests) == ("* main", "* main", [])


def test_a_patch_without_passing_checks_needs_force(quick, agent, remote, hub):
    configure(quick, lint="exit 1", test="! grep -q '+ 2' calc.py")
    quick.git("push", "-q", "origin", "main")
    agent.reply(Edit({"calc.py": BAD["calc.py"]}), Edit({"calc.py": MENDED}))
    quick.run(*FIX)
    failed, inconclusive = (each["patchAttemptId"] for each in attempts(quick))
    quick.run("open-pr", "--patch", failed, status=2)
    quick.run("open-pr", "--patch", inconclusive, status=6)
    quick.run("open-pr", "--patch", inconclusive, "--force")
    assert "Unvalidated" in hub.created[0]["body"]


def test_a_root_below_the_top_level_with_autocrlf(project, agent, remote, hub):
    project.git("config", "core.autocrlf", "true")
    project.commit({"app/calc.py": BUGGY.replace("\n", "\r\n"), "README.md": FILES["README.md"]})
    project.git("push", "-q", "origin", "main")
    add_finding(app := Project(project.root / "app"))
    agent.reply(Edit({"calc.py": MENDED}))
    patch = project.json(*FIX, "--root", app.root)["patchAttempt"]
    project.run("open-pr", "--patch", patch, "--root", "app", "--branch", "mend")
    assert remote.git("diff", "--numstat", "main", "mend") == "1\t1\tapp/calc.py"


def test_each_of_several_patches_gets_its_own_pull_request(quick, patch, agent, hub):
    add_finding(quick, "other.py", 1, None, name="fnd_2")
    agent.reply(Edit({"other.py": "VALUE = 2\n"}), having="plan")
    second = quick.json("fix", "fnd_2")["patchAttempt"]
    results = quick.json("open-pr", patch, second)["results"]
    assert [each["pr"] for each in results] == [each["url"] for each in hub.created]
    assert [each["headRefName"] for each in hub.created] == [f"clawpatch/{patch}", f"clawpatch/{second}"]
