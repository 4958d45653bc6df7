"""`ci` and reviews of features keep the stored map while it fits."""

import json
from dataclasses import replace

import pytest

from clawsweep.api.reviews import FeatureChoice, ReviewRequest, preview
from clawsweep.mapping import scan_cache, tree
from clawsweep.mapping.update import map_repository
from clawsweep.providers.settings import ProviderChoice
from clawsweep.workspace import open_workspace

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


def test_the_table_of_names_gives_the_context_of_a_search_and_follows_edits(project, monkeypatch):
    user = "<?php\nnamespace A;\nuse B\\Tax;\nfunction total(Tax $tax) { return $tax->rate() + round_cents(1); }\n"
    tax = "<?php\nnamespace B;\nclass Tax {\n  function rate() { return 19; }\n}\n"
    cents = "<?php\nfunction round_cents($a) { return 100; }\n"
    project.commit({"a/total.php": user, "b/Tax.php": tax, "c/cents.php": cents, "d/later.php": "<?php\n"})

    def context():
        request = ReviewRequest(None, FeatureChoice(everything=True), paths=("a",), provider=ProviderChoice("mock"))
        units = preview(open_workspace(project.root), request).packets[0].units
        return "\n".join(each.file.raw_lines(each.start, each.end) for unit in units for each in unit.context)

    searched = context()
    assert "return 19" in searched and "return 100" in searched
    monkeypatch.setattr(tree, "LARGE", 1)
    monkeypatch.setattr(scan_cache, "_SETTLED_NS", 0)
    assert context() == context() == searched
    project.write({"c/cents.php": "<?php\n", "d/later.php": cents.replace("100", "200")})
    assert "return 200" in context()
    project.write({"b/Tax.php": None, "e/Tax.php": tax.replace("19", "21")})
    assert "return 21" in context()


def test_a_harmless_edit_is_checked_once_and_hides_no_later_one(mapped, monkeypatch):
    monkeypatch.setattr(scan_cache, "_SETTLED_NS", 0)
    workspace = open_workspace(mapped.root)
    map_repository(workspace)
    mapped.write({"shop/app.py": f"# a note\n{APP}"})
    assert tree.Tree(workspace).reads_as_before()
    assert tree.Tree(workspace).scans.tolerates(lambda: False)
    mapped.write({"shop/app.py": APP.replace("/orders", "/baskets")})
    assert not tree.Tree(workspace).reads_as_before()


@pytest.mark.parametrize(
    ("edit", "gone"),
    [
        ({"bin/credentials": "key = 1\n"}, "bin/credentials"),
        ({".gitattributes": "shop/cart.py filter=git-crypt\n"}, "shop/cart.py"),
        ({".clawpatch/config.json": '{"exclude": ["shop/cart.py"]}'}, "shop/cart.py"),
    ],
)
def test_a_large_repository_notices_each_new_reason_to_skip_a_file(project, monkeypatch, edit, gone):
    monkeypatch.setattr(tree, "LARGE", 1)
    project.commit(FILES | {"bin/credentials": "#!/bin/sh\n", ".gitattributes": "", "uv.lock": ""})
    workspace = open_workspace(project.root)
    for _ in range(2):
        assert gone in tree.Tree(workspace) and "uv.lock" not in tree.Tree(workspace)
    assert gone not in tree.Tree(replace(workspace, hidden=(gone.__eq__,)))
    project.write(edit)
    assert gone not in tree.Tree(open_workspace(project.root))
