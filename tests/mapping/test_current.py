"""`ci` and reviews of features keep the stored map while it fits."""

import json

import pytest

APP = 'from flask import Flask\n\napp = Flask("shop")\n\n\n@app.get("/orders")\ndef orders():\n    return []\n'
FILES = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask"]\n',
    "shop/app.py": APP,
    "shop/cart.py": "def total(items):\n    return sum(items)\n",
    "shop/stubs.py": "# @generated\nSTUB = 1\n",
}


def stored(project, *left_out):
    current = [record for record in project.records("features") if record["status"] != "skipped"]
    return [{key: value for key, value in record.items() if key not in left_out} for record in current]


def ci(project):
    return project.json("ci", "--since", "HEAD^", "--provider", "mock")


@pytest.fixture
def mapped(project):
    project.commit(FILES)
    project.run("init")
    project.commit()
    project.run("map")
    return project


def test_edits_that_change_only_sizes_cost_no_map(mapped):
    before = stored(mapped)
    for note in ("one", "and two"):
        mapped.commit({"shop/app.py": f"# {note}\n{APP}", "shop/cart.py": f"{FILES['shop/cart.py']}# {note}\n"})
        assert ci(mapped)["mapped"] == len(before)
        assert stored(mapped) == before
    assert mapped.json("map")["changed"] > 0


@pytest.mark.parametrize(
    "edit",
    [
        {"shop/app.py": APP.replace("/orders", "/baskets")},
        {"shop/cart.py": APP.replace("orders", "carts")},
        {"shop/cart.py": "import subprocess\n"},
        {"shop/cart.py": None},
        {"shop/new.py": "NEW = 1\n"},
        {"shop/stubs.py": "STUB = 1\n"},
        {"pyproject.toml": FILES["pyproject.toml"].replace("shop", "store")},
        {".clawpatch/config.json": '{"exclude": ["shop/cart.py"]}'},
    ],
)
def test_other_edits_give_the_same_map_as_mapping_anew(mapped, edit):
    before = stored(mapped, "size", "updatedAt")
    mapped.commit(edit)
    mapped.run("review", "--limit", "1", "--dry-run", "--provider", "mock")
    ci(mapped)
    assert stored(mapped, "size", "updatedAt") != before
    result = mapped.json("map")
    assert (result["new"], result["changed"], result["stale"]) == (0, 0, 0)


def test_a_record_edited_by_hand_takes_no_file_out_of_review(mapped):
    for path in (mapped.root / ".clawpatch/features").iterdir():
        path.write_text(json.dumps(json.loads(path.read_text()) | {"ownedFiles": []}))
    reviewed = {file["path"] for file in mapped.json("review", "--all", "--provider", "mock")["files"]}
    assert reviewed == FILES.keys() - {"shop/stubs.py"}
