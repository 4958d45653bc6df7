import signal

import pytest

from tests.review.helpers import BROKEN, CALC, MARKED, accounts, answer_with, finding, mock_review, places, sections
from tests.support.scripted import Fail, Hang

BOTH = BROKEN.replace("values[0]", "values[-1]")


def test_an_unchanged_rerun_makes_no_call_and_has_the_same_findings(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    first, second = mock_review(project), mock_review(project)
    assert (second["usage"]["calls"], accounts(second)) == (0, {"calc.py": "cached"})
    assert second["items"] == first["items"] != []


def test_only_the_edited_function_is_sent_again(project, codex):
    project.branch({"calc.py": CALC}, {"calc.py": BOTH})
    project.run("review")
    project.write({"calc.py": BOTH.replace("values[-1]", "values[-2]")})
    project.run("review")
    assert "values[-2]" in codex.prompts[1]
    assert "def mean" not in codex.prompts[1]


def test_moved_lines_and_a_new_message_cost_nothing(project):
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    mock_review(project)
    project.git("checkout", "-q", "main")
    project.commit({"calc.py": "import os\n\n\n" + CALC})
    project.git("checkout", "-q", "-B", "feature")
    project.commit({"calc.py": "import os\n\n\n" + MARKED}, "Another message")
    result = mock_review(project)
    assert (result["usage"]["calls"], places(result)) == (0, [("calc.py", 9)])


def test_an_edit_to_what_a_unit_calls_sends_it_again(project, codex):
    project.branch({"calc.py": CALC}, {"app.py": "from calc import first\n\n\ndef main():\n    return first([])\n"})
    project.run("review")
    project.write({"calc.py": MARKED})
    project.run("review")
    assert "first([])" in sections(codex.prompts[1])[0]


@pytest.mark.parametrize(
    "flags", [["--model", "other"], ["--mode", "deslopify"], ["--reasoning-effort", "high"], ["--prompt-file", "-"]]
)
def test_other_settings_are_another_review(project, codex, flags):
    project.branch({"calc.py": CALC}, {"calc.py": BROKEN})
    project.run("review")
    project.run("review", *flags, stdin="Be strict.")
    assert len(codex.calls) == 2


@pytest.fixture
def two_packets(project):
    text = "".join(f"    value_{n} = '{'x' * 60}'\n" for n in range(500))
    project.branch({"calc.py": CALC}, {"a.py": f"def a():\n{text}", "calc.py": BROKEN, "z.py": f"def z():\n{text}"})
    return project


def test_a_failed_packet_fails_the_run_keeps_the_rest_and_is_all_that_a_rerun_pays_for(two_packets, codex):
    codex.always(lambda call: Fail() if "## z.py" in call.prompt else {"findings": [finding()]}, having="findings")
    result = two_packets.json("review", "--no-verify", status=1)
    assert (result["findings"], result["complete"], result["coverage"]["failed"]) == (1, False, 1)
    codex.calls.clear()
    answer_with(codex)
    assert two_packets.json("review", "--no-verify")["findings"] == 1
    assert ["## z.py" in text and "## a.py" not in text for text in codex.prompts] == [True]


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_review_resumes_and_repeats_no_finished_call(two_packets, codex, ending, status):
    codex.reply({}, Hang())
    with two_packets.start("review", "--jobs", "1") as process:
        codex.wait_for_calls(2)
        process.send_signal(ending)
        assert process.wait() == status
    assert two_packets.json("review")["complete"]
    assert codex.prompts[2:] == [codex.prompts[1]]
