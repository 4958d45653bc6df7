"""Repair, backoff, budgets and interruption, which are the same for every provider."""

import os
import signal
import threading
import time

import pytest

from tests.providers.samples import FINDING, NOTHING_FOUND, titles
from tests.support.scripted import Fail, Hang, Output

RATE_LIMITED = Fail("Rate limit reached. Please try again in 20ms.")


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_fenced_json_followed_by_a_sentence_is_accepted(branch, codex):
    codex.reply(f"```json\n{NOTHING_FOUND}\n```\nLet me know if you want more {{detail}}.")
    assert branch.json("review")["complete"]
    assert len(codex.calls) == 1


def test_a_malformed_answer_is_repaired_with_the_whole_prompt(branch, codex):
    codex.reply('{"findings": "none"}', {"findings": [FINDING]})
    assert titles(branch.json("review", "--no-verify")) == ["Divides by zero"]
    assert codex.prompts[1].startswith(codex.prompts[0])
    assert "findings: Input should be a valid" in codex.prompts[1]


@pytest.mark.parametrize(("retries", "calls"), [("", 2), ("0", 1)])
def test_prose_is_never_no_findings(branch, codex, retries, calls):
    codex.always("I found nothing wrong.")
    result = branch.json("review", status=8, env={"CLAWPATCH_REVIEW_RETRIES": retries})
    assert (result["complete"], len(codex.calls)) == (False, calls)


def test_mock_fail_is_never_no_findings(branch):
    assert branch.json("review", "--provider", "mock-fail", status=1)["coverage"]["failed"] == 1


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_login_error_stops_the_run(wide_branch, codex, stream):
    codex.always(Output(status=1, **{stream: "Not logged in. Please run `codex login`."}))
    done = wide_branch.run("review", "--jobs", "1", status=4)
    assert len(codex.calls) == 1
    assert "6 files not reviewed" in done.stderr


def test_an_error_that_mentions_an_author_is_no_login_error(wide_branch, codex):
    codex.reply(Fail("cannot read the author of line 401"))
    result = wide_branch.json("review", status=1)
    assert result["coverage"]["reviewed"] >= 4


def test_a_rate_limit_that_passes_is_waited_out(branch, codex):
    codex.reply(RATE_LIMITED, RATE_LIMITED)
    assert branch.json("review")["usage"]["calls"] == 3


def test_a_lasting_rate_limit_exits_5_and_keeps_finished_work(wide_branch, codex):
    packets = wide_branch.json("review", "--dry-run")["calls"]
    codex.reply({}, {}, *[RATE_LIMITED] * 4)
    wide_branch.run("review", "--jobs", "1", status=5)
    assert len(codex.calls) == 6
    assert wide_branch.json("review")["usage"]["calls"] == packets - 2


def test_a_spent_quota_is_not_retried(wide_branch, codex):
    codex.always(Fail("You've hit your usage limit. Try again at 3:15 PM."))
    wide_branch.run("review", "--jobs", "1", status=5)
    assert len(codex.calls) == 1


def test_jobs_bounds_the_calls_at_once(wide_branch, codex):
    release = threading.Event()
    codex.always(lambda _: release.wait() and {})
    with wide_branch.start("review", "--jobs", "3") as process:
        codex.wait_for_calls(3)
        time.sleep(0.5)
        at_once = len(codex.calls)
        release.set()
        process.communicate()
    assert (at_once, process.returncode) == (3, 0)


def test_calls_beyond_the_rate_wait(wide_branch, codex):
    with wide_branch.start("review", "--rate-limit-per-minute", "2") as process:
        codex.wait_for_calls(2)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert (len(codex.calls), process.returncode) == (2, 130)


def test_max_calls_stops_cleanly_and_names_what_is_left(wide_branch, codex):
    done = wide_branch.run("review", "--max-calls", "2", status=5)
    assert len(codex.calls) == 2
    assert "failed (budget-spent): part" in done.stdout
    assert "--max-calls" in done.stderr
    assert wide_branch.json("review")["complete"]
    assert len(set(codex.prompts)) == len(codex.prompts)


def test_max_tokens_stops_before_it_is_passed(wide_branch, codex):
    result = wide_branch.json("review", "--max-tokens", "6000", "--jobs", "1", status=5)
    assert 0 < result["usage"]["inputTokens"] + result["usage"]["outputTokens"] <= 6000


def test_usage_is_stored_and_printed(branch, codex):
    done = branch.run("review")
    usage = branch.records("runs")[0]["usage"]
    assert (usage["promptBytes"], usage["inputTokens"]) == (len(codex.prompts[0].encode()), len(codex.prompts[0]) // 3)
    assert f"1 call, {usage['inputTokens']:,} tokens in, 10 out" in done.stdout


@pytest.mark.parametrize("variable", ["CLAWPATCH_CODEX_TIMEOUT_MS", "CLAWPATCH_PROVIDER_TIMEOUT_MS"])
def test_a_hang_ends_at_the_deadline_and_names_the_setting(branch, codex, variable):
    codex.always(Hang())
    assert variable in branch.run("review", env={variable: "500"}, status=1).stderr
    assert not any(is_alive(call.pid) for call in codex.calls)


def test_ctrl_c_ends_running_calls_and_a_rerun_repeats_none_that_finished(wide_branch, codex):
    codex.reply({}, {}, Hang(), Hang())
    with wide_branch.start("review", "--jobs", "2") as process:
        codex.wait_for_calls(4)
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=30)
    assert (process.returncode, len(codex.calls)) == (130, 4), stderr
    assert not any(call.cwd.exists() for call in codex.calls)
    assert not any(is_alive(call.pid) for call in codex.calls)
    wide_branch.run("review")
    assert not set(codex.prompts[:2]) & set(codex.prompts[4:])


def test_prompts_fit_the_context(wide_branch, codex):
    wide_branch.run("review")
    assert len(codex.calls) >= 6
    assert max(map(len, codex.prompts)) < 3 * 3072


def test_a_prompt_that_cannot_fit_is_not_sent(project, codex):
    assert "does not fit a context of 5" in project.run("doctor", "--context-tokens", "5", status=1).stderr
    assert not codex.calls
