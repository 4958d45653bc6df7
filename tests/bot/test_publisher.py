"""The handover is written where the target's code has run, so the publisher must check it all again."""

import os
import subprocess

from clawsweep.bot.config import BotConfig
from clawsweep.bot.implement.clone import signed_in
from clawsweep.bot.target import Bot
from tests.bot.implementing import BRANCH, BUGGY, GUARDED, HANDOVER, OLD_TEST


def adding(path, text="x = 1\n"):
    return lambda handover: (handover["files"].update({path: text}), handover["reviewed_files"].append(path))


def test_a_handover_that_breaks_a_rule_is_refused(lane):
    lane.target.write({".env": "A=1\n"})
    (lane.target.root / "link").symlink_to("calc.py")
    (lane.target.root / "linked").symlink_to("tests")
    lane.push({})
    lane.request()
    lane("work", 1)
    honest = lane.home.read(HANDOVER)
    changes = [
        ("only a person", adding(".GitHub/workflows/ci.yml")),
        ("only a person", adding("clawpatch.config.json", "{}")),
        ("not a plain path", adding("../outside.py")),
        ("not a plain path", adding(".git/config")),
        ("not a plain path", adding("link")),
        ("not a plain path", adding("linked/new.py")),
        ("over the limit", adding("x" * 300)),
        ("may not write", adding(".env")),
        ("weakens the tests", adding("tests/test_calc.py", OLD_TEST.replace("== 0", "is not None"))),
        ("credential", adding("key.py", f"KEY = 'ghp_{'a1' * 18}'\n")),
        ("it is empty", lambda handover: handover.update(files={"calc.py": BUGGY})),
        ("not proven", lambda handover: handover["patch"].update(proof="unvalidated")),
        ("configured validation", lambda handover: handover["patch"].update(commandsRun=[])),
        ("not the patch that was validated", lambda handover: handover["files"].update({"calc.py": GUARDED})),
        ("no review covered", lambda handover: handover.update(reviewed_files=[])),
        ("not on the branch", lambda handover: handover.update(base="1" * 40)),
        ("cannot be read", lambda handover: handover.update(base="--all")),
        ("another job", lambda handover: handover.update(job="issue-acme-widgets-2")),
        ("does not exist", lambda handover: handover.update(is_repair=True)),
    ]
    for reason, change in changes:
        lane.home.write({HANDOVER: honest})
        lane.forge(change)
        result = lane("publish", 1)
        assert (result["outcome"], reason in result["reason"]) == ("blocked", True), result
    lane.assert_nothing_published()


def test_the_handovers_words_stay_words(lane, github):
    lane.request()
    lane("work", 1)
    words = "Fixes #7 @everyone [skip ci] closes https://github.example/acme/widgets/issues/8"
    lane.forge(lambda handover: (handover.update(title=words), handover["patch"].update(plan=words)))
    lane("publish", 1)
    written = f"{github.issues[2]['title']} {lane.remote.git('log', '-1', BRANCH)} {github.issues[2]['body']}"
    assert not [word for word in ("#7", "@everyone", "[skip ci]", "https://") if word in written]


def test_publishing_runs_no_hook_and_no_command(lane, tmp_path, isolated_user):
    ran = tmp_path / "ran"
    for name in ("pre-commit", "post-checkout", "pre-push", "reference-transaction", "post-index-change"):
        lane.target.write({f".hooks/{name}": f"#!/bin/sh\necho {name} >> {ran}\n"})
        (lane.target.root / ".hooks" / name).chmod(0o755)
    lane.push({"check.py": f"{lane.target.read('check.py')}open({str(ran)!r}, 'a').close()\n"})
    lane.request()
    lane("work", 1)
    ran.unlink()
    lane.home.git("config", "--global", "core.hooksPath", ".hooks")
    assert lane("publish", 1)["outcome"] == "opened_pr"
    assert not ran.exists()


def test_git_gives_the_token_to_githubs_host_alone_and_stores_it_nowhere(project, github, isolated_user):
    project.git("config", "--global", "credential.helper", "store")
    given = signed_in(Bot(None, BotConfig(), github.repo, print))

    def credential(action, lines):
        env = os.environ | given | {"GIT_TERMINAL_PROMPT": "0"}
        command = ["git", "credential", action]
        return subprocess.run(command, input=lines, env=env, cwd=project.root, capture_output=True, text=True).stdout

    filled = credential("fill", "protocol=https\nhost=github.example\n")
    assert f"password={github.token}\n" in filled
    assert credential("fill", "protocol=https\nhost=elsewhere.example\n") == ""
    credential("approve", filled)
    assert not (isolated_user / ".git-credentials").exists()
    assert [name for name, value in given.items() if github.token in value] == ["GITHUB_TOKEN"]


def test_an_address_with_a_login_is_refused(lane, github):
    lane.request()
    assert "without a login" in lane.fails("work", 1, "--remote", github.url.replace("//", "//me:pass@"), status=2)
