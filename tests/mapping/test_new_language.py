import re
import sys
from pathlib import Path

from tests.mapping.support import Map
from tests.support import project as support
from tests.support import warm

PAGE = Path(__file__).parents[2] / "docs" / "mappers.md"


def test_the_steps_in_the_docs_add_lua(project, tmp_path, monkeypatch):
    blocks = re.findall(r"^`mappers/(lua/[\w.]+)`[^\n]*\n\n```\w+\n(.*?)```", PAGE.read_text("utf-8"), re.M | re.S)
    assert len(blocks) == 4
    assert sum(text.count("\n") for _, text in blocks) <= 100
    (tmp_path / "lua").mkdir()
    for name, text in blocks:
        (tmp_path / name).write_text(text)
    start = f"import clawsweep.mappers as m; m.__path__.append({str(tmp_path)!r}); import clawsweep.__main__"
    monkeypatch.setattr(support, "CLAWSWEEP", [sys.executable, "-c", start])
    monkeypatch.setattr(warm, "can_run", lambda env: False)  # the warm process knows no Lua
    project.branch(
        {
            "moon-1.0-1.rockspec": 'package = "moon"\nbuild = { install = { bin = { moon = "bin/moon.lua" } } }\n',
            "bin/moon.lua": 'local orbit = require("moon.orbit")\nprint(orbit.period(1))\n',
            "moon/orbit.lua": "local M = {}\nfunction M.period(radius)\n  return radius\nend\nreturn M\n",
            "migrations/first.lua": "return {}\n",
            "spec/orbit_spec.lua": "assert(true)\n",
        },
        {"moon/orbit.lua": "local M = {}\nfunction M.period(radius)\n  return 0 -- TODO_BUG\nend\nreturn M\n"},
    )

    found = Map(project)

    assert found.titles == {"Lua command moon", "Lua project moon", "Lua source moon", "Lua tests spec", "Migrations"}
    assert found["Lua source moon"]["tests"] == [
        {"path": "spec/orbit_spec.lua", "command": "busted spec/orbit_spec.lua"}
    ]
    assert "print(orbit.period(1))" in project.run("review", "--show-prompts").stdout
    assert project.json("review", "--provider", "mock")["items"][0]["evidence"][0]["symbol"] == "period"
