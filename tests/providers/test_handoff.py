import json
import re
import shutil
from pathlib import Path

import pytest

from clawsweep.providers.base import Answer
from clawsweep.providers.failures import Waiting
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.config import ProviderConfig
from tests.providers.samples import BEFORE, FINDING, NOTHING_FOUND, titles
from tests.support.project import Project
from tests.support.scripted import filled


@pytest.fixture(autouse=True)
def handoff(monkeypatch):
    monkeypatch.setenv("CLAWPATCH_PROVIDER", "handoff")


def pending(project, *args, **options):
    """The answer files that a run asks for."""
    done = project.run(*(args or ["review"]), status=10, **options)
    return [Path(name) for name in re.findall(r"prompt\.md in (.*?\.answer\.json)", done.stderr)]


def beside(path, ending):
    return path.with_name(path.name.replace("answer.json", ending)).read_text()


def answer(path, given):
    path.write_text(json.dumps(filled(json.loads(beside(path, "schema.json")), given)))


def test_a_review_waits_for_its_answer_and_then_checks_it(branch):
    (review,) = pending(branch)
    assert review.parent == branch.root / ".clawpatch/handoff"
    assert "sum(values) / len(values)" in beside(review, "prompt.md")
    assert branch.records("runs")[0]["errors"][0]["code"] == "handoff-pending"
    assert pending(branch) == [review]
    invented = FINDING | {"title": "Invented", "evidence": [{"path": "calc.py", "quote": "os.system(command)"}]}
    answer(review, {"findings": [FINDING, invented]})
    (repair,) = pending(branch)
    assert "Invented" in beside(repair, "more.md")
    answer(repair, {"findings": [FINDING]})
    assert titles(branch.json("review")) == ["Divides by zero"]
    assert branch.git("status", "--porcelain") == ""


def test_it_finishes_where_the_cache_cannot_be_written(branch, tmp_path, monkeypatch):
    (blocked := tmp_path / "not a folder").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    for _ in range(4):
        if (done := branch.run("review", "--json", status=None)).returncode == 0:
            break
        (path,) = pending(branch)
        answer(path, {"findings": [FINDING]} if path.name.startswith("review") else {})
    assert (done.returncode, titles(json.loads(done.stdout))) == (0, ["Divides by zero"])


def test_every_prompt_is_written_at_once_and_answers_count_as_they_come(wide_branch):
    first, *rest = pending(wide_branch)
    assert len(rest) >= 5
    answer(first, {})
    assert sorted(pending(wide_branch)) == sorted(rest)


def test_an_answer_is_not_taken_for_changed_code(branch):
    (old,) = pending(branch)
    answer(old, {})
    branch.commit({"calc.py": "def mean(values):\n    return 0\n"})
    assert pending(branch) != [old]


def test_a_committed_answer_forges_no_pass(branch, tmp_path):
    (path,) = pending(branch)
    answer(path, {})
    branch.git("checkout", "-q", "main")
    branch.git("add", "-f", path.parent)
    branch.commit()
    branch.git("rebase", "-q", "main", "feature")
    branch.git("clone", "-q", "--no-single-branch", branch.root, tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    (asked,) = pending(clone, "review", "--since", "origin/main")
    assert beside(asked, "prompt.md") == beside(path, "prompt.md")
    assert (asked.parent / path.name).exists()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "it is empty"),
        ('{"findings": [', "its JSON is broken"),
        ('{"findings": []}', "resolved: Field required"),
    ],
)
def test_a_bad_answer_is_named_and_kept(branch, content, said):
    (path,) = pending(branch)
    path.write_text(content)
    stderr = branch.run("review", status=8).stderr
    assert f"{path} cannot be used" in stderr
    assert said in stderr
    assert path.read_text() == content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_answer_as_windows_saves_it_in_a_folder_of_the_users_choice(branch, tmp_path, monkeypatch, encoding):
    monkeypatch.setenv("CLAWPATCH_HANDOFF_DIR", str(tmp_path / "mine"))
    (path,) = pending(branch)
    assert path.parent == tmp_path / "mine"
    path.write_bytes(f"{NOTHING_FOUND}\r\n".encode(encoding))
    assert branch.json("review")["complete"]


def test_maps(branch):
    (path,) = pending(branch, "map", "--source", "agent")
    answer(path, {"features": [{"title": "Averages", "entryFile": "calc.py", "files": ["calc.py"]}]})
    assert branch.json("map", "--source", "agent")["usedAgent"]


def test_fixes_and_revalidates(branch):
    finding = branch.json("review", "--provider", "mock")["items"][0]["id"]
    (path,) = pending(branch, "fix", "--finding", finding)
    answer(path, {"edits": [{"path": "calc.py", "find": "len(values)  # TODO_BUG", "replace": "max(len(values), 1)"}]})
    branch.run("fix", "--finding", finding, status=None)
    assert branch.read("calc.py") == BEFORE
    (path,) = pending(branch, "revalidate", "--finding", finding)
    answer(path, {"verdicts": [{"finding": finding, "outcome": "fixed"}]})
    assert branch.json("revalidate", "--finding", finding)["outcome"] == "fixed"


class Count(Answer):
    count: int


def waiting(folder, prompt, **options):
    with pytest.raises(Waiting) as raised:
        Runner(ProviderChoice("handoff"), ProviderConfig(), folder).ask("count", prompt, Count, **options)
    return raised.value


def test_a_further_round_extends_the_prompt_and_is_also_written_alone(tmp_path):
    first = waiting(tmp_path, "Count the files.")
    second = waiting(tmp_path, "Count the files.\n\nThey are a and b.", continues="Count the files.")
    assert first.more_path is None
    assert second.prompt_path.read_text().startswith(first.prompt_path.read_text())
    more = second.more_path.read_text()
    assert first.prompt_path.name in more
    assert more.endswith("\n\nThey are a and b.")
    assert "Count the files." not in more


def test_answers_outlive_a_change_of_mode_and_a_copy_of_the_folder(tmp_path):
    waiting(tmp_path / "old", "Count.").answer_path.write_text('{"count": 2}')
    for path in (tmp_path / "old").rglob("*"):
        path.chmod(0o700)
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    for name in ("old", "new"):
        assert (
            Runner(ProviderChoice("handoff"), ProviderConfig(), tmp_path / name).ask("count", "Count.", Count).count
            == 2
        )
