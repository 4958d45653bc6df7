import json
import re

import pytest

from tests.review.test_terminal import on_terminal

CONFIG = ".clawpatch/config.json"


def manifest(**scripts):
    content = {"name": "shop", "scripts": scripts, "dependencies": {"hono": "4"}}
    return {"package.json": json.dumps(content), "pnpm-lock.yaml": "", "src/a.ts": "export {}\n"}


def test_init_detects_the_project_and_writes_its_commands(project):
    project.git("remote", "add", "origin", "https://user:secret@example.invalid/acme/shop.git")
    head = project.commit(manifest(test="vitest", lint="eslint .", format="prettier --write ."))

    result = project.json("init")

    assert list(result) == ["created", "project", "paths", "next"]
    record, commands = result["project"], {"typecheck": None, "lint": "pnpm run lint", "format": None}
    assert (result["created"], record["name"], record["git"]["headSha"]) == (True, "shop", head)
    assert record["git"]["remoteUrl"] == "https://example.invalid/acme/shop.git"
    assert record["detected"] == {
        "languages": ["typescript"],
        "frameworks": ["hono"],
        "packageManagers": ["pnpm"],
        "commands": commands | {"test": "pnpm run test"},
    }
    assert json.loads(project.read(CONFIG))["commands"] == record["detected"]["commands"]


def test_only_a_project_record_with_a_config_counts_as_initialised(project):
    project.commit(manifest())
    project.run("map")
    assert "created: true" in project.run("init").stdout
    assert "already initialised" in project.run("init", status=2).stderr


def test_a_checked_in_config_is_left_alone(project):
    config = '{"commands": {"test": "make check"}}'
    project.commit(manifest(test="vitest") | {"clawpatch.config.json": config})
    project.run("init")
    assert project.read("clawpatch.config.json") == config
    assert not (project.root / CONFIG).exists()


def test_force_detects_again_and_keeps_values_set_by_hand(project):
    project.commit(manifest(test="vitest", lint="eslint .", format="prettier --check ."))
    project.run("init")
    config = json.loads(project.read(CONFIG))
    config["commands"] |= {"test": "make check", "format": None}
    config |= {"provider": {"name": "claude"}, "$comment": "ours"}
    project.write({CONFIG: "\ufeff" + json.dumps(config)})
    project.commit(manifest(test="vitest", typecheck="tsc", format="prettier --check ."))

    assert project.json("init", "--force")["created"] is False

    commands = {"typecheck": "pnpm run typecheck", "lint": None, "format": None, "test": "make check"}
    assert json.loads(project.read(CONFIG)) == config | {"commands": commands}


@pytest.mark.parametrize(
    ("imports", "command"),
    [
        ("import unittest\nimport pytest\n", "pytest"),
        ("from unittest import TestCase\n", "python -m unittest discover -s tests"),
        ("from unittest import mock\n", None),
    ],
)
def test_an_undeclared_python_test_runner_is_told_by_the_imports(project, imports, command):
    project.commit({"pyproject.toml": "", "tests/test_a.py": imports})
    assert project.json("init")["project"]["detected"]["commands"]["test"] == command


@pytest.mark.parametrize(
    ("script", "is_check"),
    [("oxfmt", False), ("dprint fmt", False), ("npm run lint:fix", False), ("oxfmt --check", True)],
)
def test_a_formatter_that_writes_unless_told_otherwise_is_no_check(project, script, is_check):
    project.commit({"package.json": json.dumps({"scripts": {"format": script}}), "a.js": "let a\n"})
    assert bool(project.json("init")["project"]["detected"]["commands"]["format"]) == is_check


def test_init_names_only_a_provider_that_the_user_chose_and_no_other_command_writes_a_config(project):
    project.commit(manifest())
    for command in ("map", "ci --provider mock --all"):
        project.run(*command.split())
    assert not (project.root / CONFIG).exists()
    project.run("init")
    assert "name" not in json.loads(project.read(CONFIG))["provider"]
    project.write({CONFIG: None})
    project.run("doctor", "--choose", "--provider", "mock")
    project.run("init")
    assert json.loads(project.read(CONFIG))["provider"]["name"] == "mock"


def test_init_and_map_speak_in_sentences_that_fit_a_terminal(project):
    folder = "a_folder_with_a_name_that_is_much_too_long_for_one_line_of_a_terminal"
    project.commit({**manifest(), f"{folder}/a.js": "let a\n"})
    env = {"COLUMNS": "80", "NO_COLOR": "1", "CLAWPATCH_PROVIDER": "mock"}
    screen = on_terminal(project, "init", env=env) + on_terminal(project, "map", env=env)
    assert f"The settings are in {CONFIG}." in screen
    assert not re.search(r"(?m)^[a-z]\w+: ", screen)
    assert max(map(len, screen.splitlines())) <= 80
    short_id = re.findall(r"… .* (\w{10})\s", screen)[0]
    assert folder in project.json("review", "--feature", short_id, "--provider", "mock")["subject"]
