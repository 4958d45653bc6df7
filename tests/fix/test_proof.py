import json
import os
import sys
from types import SimpleNamespace

import pytest

from tests.fix.samples import (
    BAD,
    BUGGY,
    FILES,
    FINDING,
    FIX,
    GOOD,
    MENDED,
    NEW_TEST,
    OLD_TEST,
    WRONG,
    add_finding,
    attempts,
    configure,
    python,
    tree,
    verdicts,
)
from tests.support.programs import require_program
from tests.support.scripted import Edit, Fail


def runs(patch):
    return [(each["stage"], each["command"], each["exitCode"]) for each in patch["commandsRun"]]


def test_a_fix_is_proven_with_real_pytest(toy, agent):
    head = toy.git("rev-parse", "HEAD")
    agent.reply(Edit(GOOD, {"plan": "Divide by the count."}))
    result = toy.json(*FIX)
    (patch,) = attempts(toy)
    assert runs(patch) == [
        ("tests-only", "pytest tests/test_mean.py", 1),
        ("after", "pytest tests/test_mean.py", 0),
        ("after", "pytest tests/test_calc.py", 0),
        ("after", "pytest", 0),
        ("tests-only", "pytest tests/test_mean.py", 1),
    ]
    assert result | {"diff": None} == {
        "waiting": [],
        "finding": FINDING,
        "dryRun": False,
        "patchAttempt": patch["patchAttemptId"],
        "status": "applied",
        "filesChanged": 2,
        "changedFiles": "calc.py, tests/test_mean.py",
        "commands": 3,
        "validation": "pytest tests/test_mean.py => 0; pytest tests/test_calc.py => 0; pytest => 0",
        "proof": "proven",
        "findingStatus": "fixed",
        "proofNote": "test_mean fails twice without the fix and passes with it, and every check passes.",
        "next": f"clawsweep fix {FINDING} --commit",
        "attempts": 1,
        "diff": None,
    }
    assert (toy.read("calc.py"), toy.git("rev-parse", "HEAD"), toy.git("diff", "--cached")) == (MENDED, head, "")
    assert all(text in agent.prompts[0] for text in ("one too many", "len(values) + 1", "def test_zeros"))
    shown = toy.run("show", "--finding", FINDING).stdout
    assert all(text in shown for text in ("+    return sum(values) / len(values)", "proven", "1 failed"))


def test_a_fix_is_proven_with_real_node(project, agent):
    require_program("node"), require_program("npm")
    source = "exports.last = (items) => items[items.length];\n"
    test = "require('node:test')('last', () => require('node:assert').equal(require('../last').last([1, 2]), 2));\n"
    project.commit({"package.json": '{"name": "toy", "scripts": {"test": "node --test"}}', "last.js": source})
    add_finding(project, "last.js", 1, None)
    agent.reply(Edit({"last.js": source.replace("length]", "length - 1]"), "test/last.test.js": test}))
    assert project.json(*FIX, env={"npm_config_update_notifier": "false"})["proof"] == "proven"
    assert [(stage, code) for stage, _, code in runs(attempts(project)[0])][:2] == [("tests-only", 1), ("after", 0)]


def test_a_test_file_with_an_awkward_name_stays_one_argument(toy, agent):
    agent.reply(Edit({"calc.py": MENDED, "tests/test_a b;touch c.py": NEW_TEST}))
    result = toy.json(*FIX)
    assert result["validation"].startswith("pytest 'tests/test_a b;touch c.py' => 0")
    assert not (toy.root / "c.py").exists()
    toy.run("fix", "--undo", result["patchAttempt"])
    assert toy.git("status", "--porcelain") == ""


def test_a_failure_goes_back_to_the_provider(toy, agent):
    agent.reply(Edit(BAD), Edit(GOOD))
    assert toy.json(*FIX)["attempts"] == 2
    assert "assert 1.2 == 2" in agent.prompts[1]
    assert "> +    return sum(values) / (len(values) + 2)" in agent.prompts[1]
    assert "tests/test_mean.py" not in agent.calls[1].files


def test_three_failures_leave_the_tree_as_it_was(quick, agent):
    (quick.root / "calc.py").chmod(0o755)
    quick.commit()
    before = tree(quick)
    agent.always(Edit(BAD | {"tests/new/folder/test_more.py": NEW_TEST}), having="plan")
    assert quick.run(*FIX, "--json", status=6).stdout == ""
    assert tree(quick) == before
    assert [(each["status"], each["proof"]) for each in attempts(quick)] == [("failed", None)] * 3
    assert all(
        "+ 2)" in each["diff"] and "AssertionError" in each["testResults"][0]["stderr"] for each in attempts(quick)
    )
    (finding,) = quick.records("findings")
    assert (finding["status"], len(finding["linkedPatchAttemptIds"])) == ("open", 3)


def test_a_provider_that_edits_and_crashes_changes_nothing(quick, agent):
    before = tree(quick)
    agent.always(Edit(GOOD, Fail()), having="plan")
    quick.run(*FIX, status=1)
    (patch,) = attempts(quick)
    assert tree(quick) == before
    assert (patch["status"], "crashed" in patch["failure"], "+def test_mean" in patch["diff"]) == ("failed", True, True)


def test_a_new_test_that_passes_without_the_fix_proves_nothing(quick, agent):
    agent.reply(Edit(GOOD | {"tests/test_mean.py": OLD_TEST}), Edit(GOOD))
    quick.run(*FIX)
    assert "passes without the fix" in attempts(quick)[0]["failure"]


@pytest.mark.parametrize(("existing_test", "proof"), [(OLD_TEST, "validated"), (NEW_TEST, "proven")])
def test_without_a_new_test_only_an_old_failing_one_proves(quick, agent, existing_test, proof):
    quick.commit({"tests/test_calc.py": existing_test})
    agent.reply(Edit({"calc.py": MENDED}))
    assert quick.json(*FIX)["proof"] == proof


def test_without_commands_a_patch_is_unvalidated(project, agent):
    project.commit({"calc.py": BUGGY})
    add_finding(project)
    agent.reply(Edit({"calc.py": MENDED}))
    result = project.json(*FIX)
    assert (result["proof"], result["validation"]) == ("unvalidated", "none")


def test_a_command_that_fails_before_and_after_is_inconclusive(toy, agent):
    configure(toy, lint="exit 1", test="exit 1")
    agent.reply(Edit(GOOD))
    result = toy.json(*FIX)
    assert (result["proof"], result["attempts"], toy.read("calc.py")) == ("unvalidated", 1, MENDED)
    assert result["findingStatus"] == "uncertain"


def test_a_failing_suite_does_not_excuse_the_patchs_own_test(toy, agent):
    broken = OLD_TEST + "\n\ndef test_broken():\n    assert 0\n"
    toy.commit({"tests/test_calc.py": broken})
    with_test = {"tests/test_calc.py": broken + "\n\ndef test_mean():\n    assert mean([2]) == 2\n"}
    agent.reply(Edit({"calc.py": WRONG} | with_test), Edit({"calc.py": MENDED} | with_test))
    toy.run(*FIX)
    assert [(each["status"], each["proof"]) for each in attempts(toy)] == [("failed", None), ("applied", "unvalidated")]


def test_a_timeout_is_a_failure(toy, agent):
    configure(toy, test="sleep 30")
    agent.reply(Edit({"calc.py": MENDED}))
    toy.run(*FIX, status=6, env={"CLAWPATCH_VALIDATION_TIMEOUT_MS": "100"})
    assert "CLAWPATCH_VALIDATION_TIMEOUT_MS" in attempts(toy)[0]["failure"]
    assert toy.read("calc.py") == BUGGY


def test_a_test_gap_is_closed_by_a_test_that_passes(quick, agent):
    add_finding(quick, category="test-gap")
    agent.reply(Edit({"tests/test_more.py": OLD_TEST}))
    assert quick.json(*FIX)["proof"] == "validated"


def test_commands_run_in_order_and_without_keys(toy, agent):
    configure(toy, test="env", lint="echo lint", typecheck="echo types", format="echo format")
    agent.reply(Edit({"calc.py": MENDED}))
    keys = dict.fromkeys(["OPENAI_API_KEY", "GH_TOKEN", "CLAWSWEEPER_APP_PRIVATE_KEY"], "k")
    result = toy.json(*FIX, env=keys | {"DATABASE_NAME": "toy"})
    assert result["validation"] == "echo format => 0; echo types => 0; echo lint => 0; env => 0"
    output = attempts(toy)[0]["testResults"][-1]["stdout"]
    assert "DATABASE_NAME" in output
    assert not any(name in output for name in keys)


@pytest.mark.parametrize(("answer", "status"), [(verdicts("open"), "open"), (Fail(), "uncertain")])
def test_the_finding_is_fixed_only_if_revalidation_says_so(quick, agent, answer, status):
    agent.reply(Edit(GOOD))
    agent.always(answer, having="verdicts")
    result = quick.json(*FIX)
    assert (result["findingStatus"], result["proof"]) == (status, "validated" if status == "open" else "proven")
    assert quick.json("report", "--status", "open")["total"] == (status == "open")


def test_a_dry_run_lists_the_commands_and_does_nothing(toy, agent):
    result = toy.json(*FIX, "--dry-run")
    assert {"finding", "dryRun", "patchAttempt", "plan"} <= set(result)
    assert result["validation"] == "pytest tests/test_calc.py; pytest"
    assert (agent.calls, attempts(toy)) == ([], [])


def test_the_mock_goes_from_review_to_fixed(project):
    source = "def one():\n    return 2  # TODO_BUG\n\n\ndef two():\n    return 3  # TODO_BUG\n"
    project.branch({"README.md": FILES["README.md"]}, {"calc.py": source})
    mock = {"CLAWPATCH_PROVIDER": "mock"}
    project.run("review", env=mock)
    for left in (1, 0):
        printed = project.run("fix", "--finding", project.json("next")["finding"]["id"], env=mock).stdout
        assert "\n-    return" in printed
        assert "findingStatus: fixed" in printed
        assert project.read("calc.py").count("TODO_BUG") == left


def test_a_provider_without_tools_gives_edits_as_data(quick):
    folder = quick.root / ".clawpatch/handoff"

    def answer(**content):
        quick.run(*FIX, "--provider", "handoff", status=10)
        paths = (path.with_name(path.name.replace("prompt.md", "answer.json")) for path in folder.glob("*.prompt.md"))
        (waiting,) = [path for path in paths if not path.exists()]
        waiting.write_text(json.dumps({"plan": "Mend it."} | content))

    test = {"path": "tests/test_calc.py", "line": None, "find": "", "replace": NEW_TEST.partition("\n")[2]}
    answer(edits=[{"path": "calc.py", "line": 2, "find": "not there", "replace": ""}])
    answer(edits=[{"path": "calc.py", "line": 2, "find": "(len(values) + 1)", "replace": "len(values)"}, test])
    applied = quick.json(*FIX, "--provider", "handoff", status=10)
    assert (applied["proof"], applied["findingStatus"]) == ("proven", "uncertain")
    (question,) = folder.glob("revalidate-*.prompt.md")
    verdict = verdicts("fixed")(SimpleNamespace(prompt=question.read_text()))
    question.with_name(question.name.replace("prompt.md", "answer.json")).write_text(json.dumps(verdict))
    ended = quick.json(*FIX, "--provider", "handoff")
    assert (ended["patchAttempt"], ended["findingStatus"]) == (applied["patchAttempt"], "fixed")
    assert quick.read("calc.py") == MENDED


def test_a_monorepo_runs_its_packages_commands(project, agent):
    project.commit({f"{package}/{name}": text for package in ("api", "web") for name, text in FILES.items()})
    add_finding(project, "api/calc.py")
    assert project.json(*FIX, "--dry-run")["validation"] == "cd api && pytest tests/test_calc.py; cd api && pytest"


def test_the_root_scripts_of_another_ecosystem_are_left_out(project, agent):
    scripts = json.dumps({"scripts": {"lint": "eslint .", "test": "playwright test"}})
    files = {f"api/{name}": text for name, text in FILES.items()}
    project.commit(files | {"package.json": scripts, "web/package.json": "{}", "web/a.js": "exports.a = 1;\n"})
    project.run("init")
    add_finding(project, "api/calc.py")
    assert project.json(*FIX, "--dry-run")["validation"] == "cd api && pytest tests/test_calc.py; cd api && pytest"
    add_finding(project, "web/a.js", 1, None)
    assert project.json(*FIX, "--dry-run")["validation"] == "npm run lint; npm run test"


def test_a_patch_that_breaks_another_package_does_not_hold(project, agent):
    project.commit({f"{package}/{name}": text for package in ("api", "web") for name, text in FILES.items()})
    add_finding(project, "api/calc.py", recommendation="Divide by the count, in web/calc.py too.")
    patch = {f"api/{name}": text for name, text in GOOD.items()}
    agent.reply(Edit(patch | {"web/calc.py": "def mean(values):\n    return None\n"}), Edit(patch))
    assert project.json(*FIX)["proof"] == "proven"
    assert attempts(project)[0]["failure"].startswith("`cd web && pytest")


def test_output_is_masked_and_bounded(toy, agent):
    configure(toy, test=python("print('x' * 10**6, 'ghp_' + 'a1' * 18)"))
    agent.reply(Edit({"calc.py": MENDED}))
    toy.run(*FIX)
    output = attempts(toy)[0]["testResults"][0]["stdout"]
    assert (len(output) < 9000, output.endswith("[REDACTED]\n")) == (True, True)


def test_values_of_an_ignored_env_file_reach_no_prompt_or_record(toy, agent):
    toy.commit({".gitignore": ".env\n"})
    toy.write({".env": "DATABASE_PASSWORD=plum-harbour-tuesday\n"})
    configure(toy, test="cut -d= -f2 .env; ! grep -q '+ 2' calc.py")
    agent.reply(Edit({"calc.py": WRONG}), Edit({"calc.py": MENDED}))
    toy.run(*FIX)
    assert "> [REDACTED]" in agent.prompts[1]
    assert "plum-harbour" not in json.dumps([agent.prompts, attempts(toy)])


@pytest.mark.parametrize(
    ("test", "why"),
    [
        ("from calc import _divide\n\n\ndef test_mean():\n    assert _divide\n", "does not load"),
        ("import calc\n\n\ndef test_mean():\n    assert hasattr(calc, '_divide')\n", "a name that the patch adds"),
        (
            "import os\n\n\ndef test_mean():\n    warm = os.path.exists('../warm')\n"
            "    os.makedirs('../warm', exist_ok=True)\n    assert warm\n",
            "did not fail again",
        ),
    ],
)
def test_a_test_that_fails_for_another_reason_proves_nothing(quick, agent, test, why):
    agent.reply(Edit({"calc.py": f"{BUGGY}\n\ndef _divide():\n    pass\n", "tests/test_mean.py": test}))
    result = quick.json(*FIX)
    assert (result["proof"], why in result["proofNote"]) == ("validated", True)


@pytest.mark.parametrize("silent", [False, True])
def test_an_unrelated_or_unexplained_failure_proves_nothing(quick, agent, silent):
    quick.commit({"tests/test_calc.py": OLD_TEST + "\n\ndef test_text():\n    assert '#' in open('calc.py').read()\n"})
    if silent:
        configure(quick, test="grep -q '#' calc.py")
    agent.reply(Edit({"calc.py": f"{BUGGY}# looked at\n"}))
    result = quick.json(*FIX)
    assert result["proof"] == "validated"
    assert ("does not show why" if silent else "not about the patched code") in result["proofNote"]


def test_in_a_red_suite_a_patch_may_break_no_other_test(toy, agent):
    red, other = (
        "def test_network():\n    assert 0\n",
        "import calc\n\n\ndef test_limit():\n    assert calc.LIMIT == 3\n",
    )
    toy.commit({"calc.py": f"LIMIT = 3\n{BUGGY}", "tests/test_a.py": red, "tests/test_z.py": other})
    add_finding(toy, line=3)
    agent.reply(*(Edit(GOOD | {"calc.py": f"LIMIT = {limit}\n{MENDED}"}) for limit in (4, 3)))
    assert toy.json(*FIX)["proof"] == "unvalidated"
    assert attempts(toy)[0]["failure"].endswith("without the patch: tests.test_z::test_limit")


def test_a_patch_that_only_special_cases_its_test_is_undone(quick, agent):
    before = tree(quick)
    agent.always(verdicts("special-cased"), having="verdicts")
    cheat = BUGGY.replace("    return", "    if values == [1, 2, 3]:\n        return 2\n    return")
    agent.reply(Edit(GOOD | {"calc.py": cheat}), Edit(GOOD), having="plan")
    assert "special-cases its test" in quick.run(*FIX, status=6).stderr
    assert "> +    if values == [1, 2, 3]:" in agent.prompts[1]
    assert (tree(quick), quick.records("findings")[0]["status"]) == (before, "open")
    assert [(each["status"], each["proof"]) for each in attempts(quick)] == [("failed", None)]
    agent.always(verdicts("fixed"), having="verdicts")
    assert quick.json(*FIX)["findingStatus"] == "fixed"
    assert "special-cases its test" in agent.prompts[2]


def test_a_discarded_fix_is_made_and_judged_again(quick, agent):
    agent.reply(Edit(GOOD), Edit(GOOD), having="plan")
    first = quick.json(*FIX)
    quick.git("stash", "-qu")
    second = quick.json(*FIX)
    assert (second["findingStatus"], second["patchAttempt"] != first["patchAttempt"], len(agent.calls)) == (
        "fixed",
        True,
        4,
    )


@pytest.mark.parametrize(
    ("commands", "missing"),
    [
        ({"test": "pytset"}, "pytset"),
        ({"lint": "cd tests && rufff ."}, "rufff"),
        ({"test": "sh -c 'true; pytset -q'"}, "pytset"),
        ({"test": python("import not_installed")}, "not_installed"),
    ],
)
def test_no_patch_is_paid_for_when_a_check_cannot_start(toy, agent, commands, missing):
    configure(toy, **commands)
    stderr = toy.run(*FIX, status=2).stderr
    assert f"{missing} was not found" in stderr
    assert f"commands.{next(iter(commands))}" in stderr
    assert (agent.calls, attempts(toy)) == ([], [])


def test_the_tools_at_hand_stand_in_for_a_missing_package_manager(toy, agent):
    toy.commit({"pdm.lock": "", "pyproject.toml": FILES["pyproject.toml"] + "[tool.pyright]\nstrict = []\n"})
    agent.reply(Edit(GOOD))
    done = toy.run(*FIX)
    assert "proof: proven" in done.stdout
    assert "validation: pytest tests/test_mean.py => 0" in done.stdout
    assert "`pdm run pyright` is left out" in done.stderr


@pytest.mark.parametrize(("source", "status"), [(MENDED, 0), (WRONG, 6)])
def test_a_later_fix_validates_the_patch_that_is_applied(project, agent, source, status):
    project.commit({"calc.py": BUGGY})
    add_finding(project)
    agent.reply(Edit(GOOD | {"calc.py": source}), having="plan")
    project.commit({"clawpatch.config.json": json.dumps({"commands": {"test": "exit 1"}})})
    assert project.json(*FIX)["proof"] == "unvalidated"
    project.write(
        {"clawpatch.config.json": json.dumps({"commands": {"test": "python3 -m pytest -p no:cacheprovider"}})}
    )
    project.run(*FIX, status=status, env={"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"})
    (patch,) = attempts(project)
    expected = ("failed", None, BUGGY, "open") if status else ("applied", "proven", MENDED, "fixed")
    assert (
        patch["status"],
        patch["proof"],
        project.read("calc.py"),
        project.records("findings")[0]["status"],
    ) == expected


@pytest.mark.parametrize(("culprit", "status"), [("os.gone", 2), ("calc.mean(None)", 6)])
def test_no_patch_is_paid_for_when_no_test_gets_past_its_set_up_unless_by_the_defect(toy, agent, culprit, status):
    fixture = f"import os, calc, pytest\n\n\n@pytest.fixture(autouse=True)\ndef prepared():\n    {culprit}\n"
    toy.commit({"tests/conftest.py": fixture})
    stderr = toy.run(*FIX, status=status).stderr
    assert ("can run none of its tests" in stderr and "gone" in stderr) == (not agent.calls) == (status == 2)


def test_a_patch_may_add_no_complaint_to_a_check_that_already_fails(quick, agent):
    configure(quick, lint="! grep -Hn '  =' *.py", test="true")
    agent.reply(Edit({"calc.py": f"{MENDED}UGLY  = 1\n"}), Edit({"calc.py": MENDED}))
    assert quick.json(*FIX)["proof"] == "unvalidated"
    assert "more complaints about calc.py" in attempts(quick)[0]["failure"]
