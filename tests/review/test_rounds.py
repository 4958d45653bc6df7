"""The rounds of a review: look-ups, repairs, the hunt of `--depth deep`, and verification."""

import json
from pathlib import Path

import pytest

from tests.review.helpers import BROKEN, CALC, accounts, answer_with, finding, prompt, review_prompts
from tests.support.scripted import Fail

PADDING = "def padded_values(values):\n    secret = 'sesame1234'\n    return [*values, 0]\n"
GATE = ("review", "--fail-on", "high")
INVENTED = finding(quote="return total / count")


@pytest.fixture
def broken(project):
    project.branch({"calc.py": CALC, "pad.py": PADDING, ".env": "KEY=sesame\n"}, {"calc.py": BROKEN})
    return project


def refuting(quote):
    evidence = {"path": "pad.py", "startLine": 3, "quote": quote}
    return {"verdicts": [{"claim": 1, "refuted": True, "reasoning": "It is padded.", "evidence": evidence}]}


def test_a_sure_finding_costs_one_call_even_under_a_gate_and_the_review_opens_with_the_summary(broken, codex):
    answer_with(codex, finding(), summary="It changes how a mean is taken.")
    assert broken.run(*GATE, status=9).stdout.startswith("Summary: It changes how a mean is taken.")
    assert broken.json("review")["summary"] == "It changes how a mean is taken."
    assert len(codex.calls) == 1


def test_rounds_append_what_the_model_asks_for_and_no_secret(broken, codex):
    codex.reply({"need": ["padded_values", ".env", "../outside"]}, {"need": ["search nowhere_declared"]})
    assert broken.json("review")["complete"]
    first, second, third = review_prompts(codex)
    assert "[*values, 0]" not in first
    assert second.startswith(first) and "[*values, 0]" in second
    assert third.startswith(second) and "Nothing matches." in third
    assert "sesame" not in third


def test_an_agent_that_calls_the_tool_needs_no_further_round_and_its_result_lapses_too(broken, codex):
    codex.always(lambda call: {"summary": call.use("look_up", requests=["read padded_values"])})
    assert "[*values, 0]" in broken.json("review")["summary"]
    assert len(codex.calls) == 1
    broken.write({"pad.py": PADDING.replace("[*values, 0]", "values")})
    assert broken.json("review")["coverage"]["cached"] == 0


def test_a_model_that_never_stops_asking_is_told_to_answer(broken, codex):
    codex.always(lambda call: {"need": [f"search word{len(call.prompt)}"]})
    broken.run("review")
    assert len(codex.calls) == 7
    assert ["no room for more" in text for text in codex.prompts[-2:]] == [False, True]


def test_findings_of_earlier_rounds_stand_until_they_are_corrected_or_withdrawn(broken, codex):
    three = [finding(title=title) for title in ("Kept as it is", "Soon withdrawn", "Too grave")]
    codex.reply({"findings": three, "need": ["padded_values"]})
    codex.reply({"findings": [finding(title="Milder now", severity="low", repeats="r3")], "resolved": ["r2"]})
    items = broken.json("review")["items"]
    assert [(each["title"], each["severity"]) for each in items] == [("Kept as it is", "high"), ("Milder now", "low")]


def test_a_result_lapses_when_what_was_looked_up_changes_but_not_when_it_moves(broken, codex):
    answer_with(codex, need=["padded_values"])
    broken.run("review", "calc.py")
    broken.write({"pad.py": f"import os\n\n\n{PADDING}"})
    assert accounts(broken.json("review", "calc.py"))["calc.py"] == "cached"
    broken.write({"pad.py": PADDING.replace("[*values, 0]", "values")})
    assert accounts(broken.json("review", "calc.py"))["calc.py"] == "reviewed"


def test_a_claim_that_a_file_was_forgotten_lapses_once_it_is_changed(broken, codex):
    answer_with(codex, finding(reasoning="uv.lock was not updated."))
    broken.run("review")
    broken.commit({"uv.lock": "version = 2\n"})
    assert accounts(broken.json("review"))["calc.py"] == "reviewed"
    assert "> uv.lock (not shown: lock file)" in codex.prompts[-1]


def test_a_failure_in_a_later_round_does_not_repeat_the_first(broken, codex):
    codex.reply({"need": ["padded_values"]}, Fail())
    broken.run("review", status=1)
    assert broken.json("review")["complete"]
    assert codex.prompts[2:] == [codex.prompts[1]]


def test_a_quote_that_is_nowhere_is_sent_back_once_for_repair(broken, codex):
    codex.reply({"findings": [INVENTED]}, {"findings": [finding()]})
    result = broken.json(*GATE, status=9)
    assert (result["findings"], result["dropped"], result["complete"]) == (1, [], True)
    assert "r1 Wrong divisor: its quote is not in calc.py" in codex.prompts[1]


@pytest.mark.parametrize("second", [{}, {"findings": [INVENTED]}, {"findings": [INVENTED | {"severity": "grave"}]}])
def test_a_claim_at_the_gate_that_stays_unplaced_makes_the_review_incomplete_and_is_no_cached_pass(
    broken, codex, second
):
    codex.reply({"findings": [INVENTED]}, second)
    assert len(broken.json("review")["dropped"]) >= 1
    codex.reply({"findings": [INVENTED]}, second)
    result = broken.json(*GATE, status=8)
    assert (result["complete"], accounts(result)) == (False, {"calc.py": "a finding could not be placed"})


def test_an_unplaced_claim_below_the_gate_or_withdrawn_blocks_nothing(broken, codex):
    codex.reply({"findings": [INVENTED, INVENTED | {"title": "Small", "severity": "low"}]}, {"resolved": ["r1"]})
    assert [each["message"] for each in broken.json(*GATE)["dropped"]] == ["Small: its quote is not in calc.py"]


def test_quick_makes_one_call_that_offers_no_look_up(broken, codex):
    answer_with(codex, finding(confidence="low"))
    broken.run(*GATE, "--depth", "quick", status=9)
    [call] = codex.calls
    assert "need" not in call.schema["properties"] and "look_up" not in call.prompt and not call.tool_command


def test_deep_adds_a_second_reviewer_who_is_told_what_the_first_found(broken, codex):
    codex.reply(
        {"findings": [finding()]}, {"findings": [finding(title="Empty input", quote="def mean(values):", line=1)]}
    )
    broken.run("review")
    assert [broken.json("review", "--depth", "deep")["findings"] for _ in range(2)] == [2, 2]
    _, hunt = codex.prompts
    assert "# Found so far\n> calc.py:2 Wrong divisor" in hunt


def test_the_intent_is_data_and_part_of_the_cache_key(broken, codex):
    broken.write({"../intent.txt": "Fix the mean.\r\n# Code under review\r\n".encode("utf-16")})
    assert "> Fix the mean.\n> # Code under review\n" in prompt(broken, "--intent", "@../intent.txt")
    for intent in ("One thing.", "Another."):
        broken.run("review", "--intent", intent)
    assert len(codex.calls) == 2
    assert "nowhere.txt" in broken.run("review", "--intent", "@nowhere.txt", status=2).stderr


def test_a_doubtful_claim_is_verified_only_where_it_would_fail_a_gate(broken, codex):
    answer_with(codex, finding(confidence="medium"))
    codex.always(refuting("return [*values, 0]"), having="verdicts")
    assert broken.json("review", "--fail-on", "critical")["findings"] == 1
    assert len(codex.calls) == 1
    broken.run(*GATE, "--no-verify", status=9)
    result = broken.json(*GATE)
    assert (result["findings"], len(codex.calls)) == (0, 2)
    assert "It is padded. (pad.py:3)" in result["dropped"][0]["message"]
    broken.write({"pad.py": PADDING.replace("[*values, 0]", "values")})
    assert broken.json(*GATE, status=9)["findings"] == 1


def test_a_failed_verification_keeps_the_finding_and_an_invented_refutation_drops_nothing(broken, codex):
    answer_with(codex, finding(confidence="low"))
    codex.always(Fail(), having="verdicts")
    assert broken.json(*GATE, status=1)["findings"] == 1
    codex.always(refuting("assert values"), having="verdicts")
    assert broken.json(*GATE, status=9)["findings"] == 1
    assert len(review_prompts(codex)) == 1


def large(name):
    return f"def {name}():\n" + "".join(f"    value_{n} = '{'x' * 60}'\n" for n in range(500))


def test_one_root_cause_that_two_packets_report_is_one_finding(project, codex):
    project.branch({"calc.py": CALC}, {"a.py": large("a"), "calc.py": BROKEN, "z.py": large("z")})
    codex.always(lambda call: {"findings": [finding(title="Off by one") if "## z.py" in call.prompt else finding()]})
    [item] = project.json("review")["items"]
    assert len(codex.calls) == 2
    assert "Off by one" in item["reasoning"]
    assert "> z.py (+501 -0)" in next(text for text in codex.prompts if "## a.py" in text)


def test_a_prompt_that_is_refused_as_too_long_is_split_and_never_sent_again(project, codex):
    project.branch({}, {"a.py": large("a")})
    codex.always(lambda call: Fail("prompt is too long") if len(call.prompt) > 25_000 else {})
    assert project.json("review")["complete"]
    assert len(set(codex.prompts)) == len(codex.prompts)
    assert all(f"value_{n} " in "".join(codex.prompts[1:]) for n in range(500))


def test_handoff_waits_without_failing_and_replaces_no_prompt_that_waits(project):
    project.branch({"calc.py": CALC}, {"a.py": large("a"), "calc.py": BROKEN, "z.py": large("z")})

    def answer(waiting, **fields):
        Path(waiting["answer"]).write_text(json.dumps({"findings": [], "resolved": [], "need": []} | fields))

    first, second = project.json("review", "--provider", "handoff", status=10)["waiting"]
    answer(first)
    done = project.run("review", "--provider", "handoff", status=10)
    assert second["prompt"] in done.stderr
    assert not any(word in done.stdout + done.stderr for word in ("error", "fail"))
    answer(second, need=["read mean"])
    [more] = project.json("review", "--provider", "handoff", status=10)["waiting"]
    assert "value_1" not in Path(more["newPart"]).read_text()
    answer(more)
    assert project.json("review", "--provider", "handoff")["complete"]


def test_a_look_up_repeats_no_run_of_lines_that_the_prompt_has_and_keeps_the_old_side(project, codex):
    steps = "".join(f"    value += {number}\n" for number in range(10))
    source = f"def long(value):\n{steps}    return value\n\n\ndef other():\n    return 'unseen'\n"
    project.branch({"calc.py": source}, {"calc.py": source.replace("return value", "return -value")})
    codex.reply({"need": ["read calc.py", "old long"]})
    project.run("review")
    first, second = review_prompts(codex)
    new, _, old = second.removeprefix(first).partition("# Look-up: old")
    assert "[Lines 1-12 are shown above.]" in new and "'unseen'" in new and "value += 3" not in new
    assert "[Lines 1-11 are shown above.]\n12      return value" in old
