"""What each look-up returns, and what none may."""

import re

import pytest

from clawsweep import api

TOKEN = "Zq81hsKw02mXp7Rb4Tn6Vc"
STORES = """\
class Cache:
    def save(self):
        return "cached"


class Store:
    def save(self):
        return "stored"


class Archive(Store):
    pass
"""
APP = "from stores import Store\n\n\ndef main():\n    return Store().save()\n"


@pytest.fixture
def ask(project):
    config = {"clawpatch.config.json": '{"exclude": ["private/**"]}'}
    moved = "".join(f"step_{number} = {number}\n" for number in range(20))
    project.commit(config | {"private/plan.py": f"acme = 1\n{moved}", "keys.py": f'api_token = "{TOKEN}"\n'}, "Begin")
    project.commit({"private/plan.py": None, "plan.py": f"other = 1\n{moved}", "private/b.py": "acme = 2\n"}, "Publish")
    project.commit({"stores.py": STORES.replace("stored", "kept"), "keys.py": "api_token = None\n"}, "Add stores")
    long = "".join(f"line_{number} = '{'x' * 50}'\n" for number in range(400)) + f"wide = '{'ab ' * 5000}end'\n"
    before = {"app.py": APP, "long.py": long, ".env": "acme=1\n", "now.py": f'api_token = "{TOKEN}"\n'}
    project.branch(before, {"stores.py": STORES})
    (project.root / "link.py").symlink_to(project.root / ".env")
    workspace = api.open_workspace(project.root)
    return lambda request: api.look_up(workspace, [request], change=api.ChangeChoice(include_dirty=True))[0]


def test_each_kind_of_request(ask):
    assert ask("read stores.py:7-8").endswith('## stores.py\n7      def save(self):\n8          return "stored"')
    for request in ("read Store.save", "Store.save", "read stores.py:Store.save"):
        assert '"stored"' in ask(request) and '"cached"' not in ask(request)
    assert '"kept"' in ask("old Store.save")
    assert "## app.py\n5  return Store().save()" in ask("find Store.save")
    assert ask("search CACHED|archive(").endswith('## stores.py\n3  return "cached"\n11  class Archive(Store):')
    assert "stores.py" not in ask("search Store in app*").partition("\n")[2]
    assert "> stores.py" in ask("read ./")
    assert '-         return "kept"' in ask("diff stores.py")
    assert re.search(r'Add stores\n8 +return "kept"', ask("history stores.py:8"))


def test_a_long_answer_says_how_to_get_the_rest_and_its_pages_hold_everything(ask):
    pages = [ask("read long.py")]
    while more := re.search(r"For the rest ask `(.*)`", pages[-1]):
        pages.append(ask(more[1]))
    assert len(pages) > 3
    assert all(f"line_{number} " in "".join(pages) for number in range(400))
    assert pages[-1].endswith("end'")
    assert "no such page" in ask("read long.py page 99")


def test_nothing_private_is_returned_or_confirmed_now_or_from_the_past(ask):
    paths = (".env", "private/b.py", "private/../.env", "../project/.env", "/etc/passwd", "link.py", ".git/config")
    requests = [f"{verb} {path}" for verb in ("read", "old", "history", "diff") for path in paths]
    requests += ["search acme", "find acme", "read private/", "history plan.py:1-5", "history keys.py:1", "read now.py"]
    for request in requests:
        assert not re.search(rf"acme|{TOKEN}|root:|\[core\]|b\.py", ask(request).partition("\n")[2]), request
    assert ask(f"search {TOKEN[:9]}").endswith("Nothing matches.")
    assert "may not be shown" in ask("history plan.py:1-5")


def test_no_request_raises(ask):
    for request in (
        "",
        "read",
        "search",
        "search (",
        "search a in [",
        "history",
        "read app.py:0-0",
        "read app.py:9-1",
        "history app.py:999",
        "find ::",
        "read \0",
        "old -x",
        "history --output=x",
        "search a\0b",
        "x" * 9999,
    ):
        assert ask(request).startswith("# Look-up: ")
