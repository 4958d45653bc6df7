"""A credential that one commit of a branch adds and a later one removes."""

import hashlib
import json

from tests.review.helpers import CALC

GATE = ("review", "--provider", "none", "--fail-on", "high")


def token(seed):
    return "ghp_" + hashlib.sha256(seed.encode()).hexdigest()[:36]


def titles(result):
    return {item["evidence"][0]["path"]: item["title"].split(":")[0] for item in result["items"]}


def test_it_fails_a_gate_until_the_history_is_rewritten(project):
    added = {"calc.py": f"{CALC}KEY = '{token('a')}'\n", "gone é.sh": f"curl -u {token('b')}\n"}
    project.branch({"calc.py": CALC}, added | {".env": "DB_PASSWORD=q7Zr2mW9xT4bN8vK\n"})
    first = project.git("rev-parse", "HEAD")[:10]
    project.commit({"calc.py": f"{CALC}KEY = ''\n", "gone é.sh": None, ".env": None})
    result = project.json(*GATE, status=9)
    title = "A removed credential is still in the branch's history"
    assert titles(result) == dict.fromkeys([".env", "calc.py", "gone é.sh"], title)
    records = json.dumps(project.records("findings"))
    assert (first in records, token("a") in records, "q7Zr2mW9" in records) == (True, False, False)
    assert project.json("status")["openFindings"] == 3
    project.git("reset", "-q", "--soft", "main")
    project.commit()
    assert project.json(*GATE)["items"] == []
    assert project.json("status")["openFindings"] == 0


def test_removing_it_in_the_work_tree_is_not_enough(project):
    project.branch({"calc.py": CALC}, {"calc.py": f"{CALC}KEY = '{token('a')}'\n"})
    project.write({"calc.py": CALC})
    assert list(titles(project.json(*GATE, status=9))) == ["calc.py"]


def test_what_is_old_still_there_a_dummy_or_the_bases_is_not_reported_as_removed(project):
    old, kept = f"KEY = '{token('old')}'\n", f"KEY = '{token('kept')}'\n"
    first = {"old.py": None, "moved.py": old, "a.py": kept, "tests/a.py": f"KEY = '{token('test')}'\n"}
    project.branch({"old.py": old}, first | {"dummy.py": f"KEY = 'ghp_{'x' * 36}'\n"})
    project.commit({"moved.py": None, "a.py": None, "b.py": kept, "tests/a.py": None, "dummy.py": None})
    project.git("checkout", "-q", "main")
    project.commit({"theirs.py": f"KEY = '{token('theirs')}'\n"})
    project.commit({"theirs.py": None})
    project.git("checkout", "-q", "feature")
    project.git("merge", "-q", "--no-edit", "main")
    assert titles(project.json(*GATE, status=9)) == {"b.py": "A credential is added to the repository"}


def test_a_notebooks_outputs_count_now_and_in_its_history(project):
    def notebook(output):
        cell = {"cell_type": "code", "source": ["print(key)"], "outputs": [{"text": [output]}]}
        return json.dumps({"cells": [cell]}, indent=1)

    project.branch({"a.ipynb": notebook("")}, {"a.ipynb": notebook(token("a")), "b.ipynb": notebook(token("b"))})
    project.commit({"b.ipynb": notebook("")})
    assert titles(project.json(*GATE, status=9)) == {
        "a.ipynb": "A credential is added to the repository",
        "b.ipynb": "A removed credential is still in the branch's history",
    }


def test_a_file_that_git_calls_binary_counts(project):
    project.branch({"calc.py": CALC}, {"deploy.ps1": f"$key = '{token('a')}'\r\n".encode("utf-16")})
    project.commit({"deploy.ps1": None})
    assert list(titles(project.json(*GATE, status=9))) == ["deploy.ps1"]
