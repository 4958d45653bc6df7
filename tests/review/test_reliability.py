"""Kills, a full or read-only disk, and input made to be costly."""

import json
import resource
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clawsweep.errors import ClawsweepError
from clawsweep.findings.quotes import find_quote
from clawsweep.source.index import SourceFile
from clawsweep.source.resolve import uses_on
from clawsweep.state.config import parse_config
from clawsweep.state.dismissals import parse_dismissals
from tests.review.helpers import CALC, MARKED, accounts, mock_review, places
from tests.review.kills import assert_whole, kill_at_random
from tests.support.programs import require_program
from tests.support.project import CLAWSWEEP


def test_kills_lose_no_record(project):
    assert kill_at_random(project, rounds=6, seed=7) > 0


@pytest.mark.parametrize("fault", ["cat /dev/zero > .clawpatch/filler", "mount -o remount,ro .clawpatch"])
def test_a_full_or_read_only_disk_gives_a_message_and_loses_nothing(project, fault):
    unshare = [require_program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    project.branch({"calc.py": CALC}, {"calc.py": MARKED})
    finding = mock_review(project)["items"][0]["id"]
    project.write({"more.py": MARKED})
    tool = shlex.join(CLAWSWEEP)
    script = f"""
        mv .clawpatch .git/kept; mkdir .clawpatch; mount -t tmpfs -o size=256k none .clawpatch || exit
        cp -a .git/kept/. .clawpatch; {fault} 2>/dev/null
        for command in "review --provider mock" "triage --finding {finding} --status wont-fix" map "report -q"; do
            {tool} $command >/dev/null; echo $?
        done
        cp -a .clawpatch .git/after
    """
    done = subprocess.run([*unshare, "sh", "-c", script], cwd=project.root, capture_output=True, text=True)
    assert done.stdout.split() == ["1", "1", "1", "0"], done.stderr
    assert "Traceback" not in done.stderr
    assert done.stderr.count("error: ") == 3
    (project.root / ".git/after").replace(project.root / ".clawpatch")
    assert_whole(project, {finding}, set())


COSTLY = {
    "nested.py": "x = " + "[" * 20_000 + "]" * 20_000 + "\n",
    "nested.js": "function f() {\n" * 5000 + "}\n" * 5000,
    "quotes.py": "token = '" * 6000 + "\n",
    "urls.js": "a://b:" * 9000 + "\n",
    "keys.txt": "-----BEGIN PRIVATE KEY-----\n" * 9000,
    "blank.py": "\n" * 200_000 + "x = 1\n",
    "huge.py": b"x = 1\n" * 20_000_000,
}


@pytest.mark.parametrize("name", COSTLY)
def test_costly_input_stays_within_a_cap_on_memory_and_processor_time(project, name):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600_000_000, 600_000_000))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    project.commit({"calc.py": CALC})
    project.write({name: COSTLY[name]})
    project.git("add", "--intent-to-add", name)
    with project.start("review", "--provider", "mock", "--json", "--jobs", "1", preexec_fn=cap) as process:
        stdout, stderr = process.communicate()
    assert process.returncode == 0, stderr
    assert accounts(json.loads(stdout)) == {name: "over the limit of 2 MB a file" if name == "huge.py" else "reviewed"}


@pytest.mark.parametrize("with_git", [True, False])
def test_folders_may_nest_deeper_than_calls(project, with_git):
    path = "d/" * 1100 + "calc.py"
    subprocess.run(["mkdir", "-p", path.removesuffix("calc.py")], cwd=project.root, check=True)
    try:
        (project.root / path).write_text(MARKED)
        if not with_git:
            shutil.rmtree(project.root / ".git")
        assert places(mock_review(project, "--all")) == [(path, 6)]
    finally:
        subprocess.run(["rm", "-r", "d"], cwd=project.root, check=True)


def test_dismissals_larger_than_a_source_file_may_be_still_hold(project):
    project.commit({"calc.py": MARKED})
    finding = mock_review(project, "--all")["items"][0]["id"]
    project.run("triage", "--finding", finding, "--status", "wont-fix")
    padded = project.read(".clawpatch/dismissals.json").replace("\n", "\n" * 1_000_000)
    project.branch(
        {".clawpatch/dismissals.json": padded}, {"calc.py": MARKED.replace("first(values)", "first(*values)")}
    )
    result = mock_review(project, "--fail-on", "low")
    assert (result["findings"], result["newDismissals"]) == (0, [])


def test_hundreds_of_equal_lines_in_one_file_keep_their_own_findings(project):
    code = "".join(f"def step_{number}(x):\n    return x - 1  # TODO_BUG\n\n\n" for number in range(300))
    project.branch({}, {"steps.py": code})
    first = {item["id"]: item["evidence"][0]["symbol"] for item in mock_review(project)["items"]}
    project.write({"steps.py": f"import os\n\n\n\n{code}"})
    assert len(first) == 300
    assert {item["id"]: item["evidence"][0]["symbol"] for item in mock_review(project)["items"]} == first


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["provider", "name", "review", "rules", "fnd_1", "place", "schemaVersion"]), inner
        )
    ),
)


@given(st.binary(max_size=40) | values.map(lambda value: json.dumps(value).encode()))
def test_any_config_or_dismissals_file_opens_or_is_refused_by_name(data):
    for parse in (parse_dismissals, lambda data, name: parse_config(data, name, trusted=False)):
        try:
            parse(data, "the.json")
        except ClawsweepError as error:
            assert "the.json" in error.message


@given(st.text(), st.text(max_size=8), st.none() | st.integers())
def test_any_text_can_be_searched_for_names_and_quotes(text, quote, line):
    file = SourceFile("a.py", text)
    assert all(each.name in text for each in uses_on(file, range(1, len(file.lines) + 1)))
    span = find_quote(file, quote, line)
    assert span is None or 1 <= span[0] <= span[1] <= len(file.lines)
