"""Secrets stay out of sight, and code does not."""

import json

import pytest

from clawsweep.secrets import MASK, mask
from tests.review.helpers import CALC, MARKED, accounts, mock_review, places, prompt, sections
from tests.support.project import Project

GATE = ("--fail-on", "high")
BODY = "MIIEow9hidden" * 5


@pytest.mark.parametrize(
    "line",
    [
        '"Default": "Server=db;User Id=sa;Password=@@;Encrypt=true"',
        '"DefaultEndpointsProtocol=https;AccountKey=@@;EndpointSuffix=core"',
        'get("https://example.invalid/v1?api_key=@@&page=2")',
        "<password>@@</password>",
        '{"Authorization": "Basic @@"}',
        "define('DB_PASSWORD', '@@');",
        'os.getenv("API_KEY", "@@")',
        "secret_key_base: @@",
        'ENCRYPTION_KEY = "@@"',
        'passphrase: "@@"',
    ],
)
def test_credentials_are_masked_as_people_write_them(line):
    assert mask(line.replace("@@", "q7Zr2mW9xT4bN8vK")) == line.replace("@@", MASK)


@pytest.mark.parametrize(
    "line",
    [
        "const TOKEN_STRINGS = '[A-Za-z0-9._~+/-]+=*'",
        'url = f"{base}?token={token}&page=2"',
        "<password>${env.PASSWORD_2}</password>",
        'first_of("GH_TOKEN", "GITHUB_TOKEN_V2")',
        'fields("password", "password2_confirmation")',
    ],
)
def test_code_about_credentials_is_not_masked(line):
    assert mask(line) == line


@pytest.mark.parametrize("between", ["\n", "\\n", '\\n" +\n    "'])
def test_all_of_a_private_key_is_masked(between):
    lines = ["-----BEGIN PRIVATE KEY-----", BODY, BODY, "hidden9==", "-----END PRIVATE KEY-----"]
    assert "hidden" not in mask(between.join(lines))


def test_the_first_line_of_a_private_key_hides_no_code(project):
    project.branch({"calc.py": CALC}, {"calc.py": f"# -----BEGIN PRIVATE KEY-----\n# {BODY}\n{MARKED}"})
    assert ("calc.py", 8) in places(mock_review(project))


def test_a_git_setting_in_the_environment_is_no_secret(project):
    project.write({"a.sh": "git config --add safe.directory /src\n"})
    setting = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "/src"}
    assert "safe.directory" in project.run("review", "--show-prompts", env=setting).stdout


@pytest.mark.parametrize("later", ["*.py -linguist-generated", "*.py linguist-vendored=false"])
def test_another_attribute_does_not_lift_encryption(project, later):
    project.branch({".gitattributes": f"keys/** filter=git-crypt\n{later}\n"}, {"keys/live.py": CALC, "a.py": CALC})
    assert accounts(mock_review(project)) == {"keys/live.py": "secret", "a.py": "reviewed"}


def test_attributes_are_read_as_git_reads_them(project):
    attributes = {".gitattributes": "keys/** filter=git-crypt\nkeys/open.py !filter\n"}
    project.branch(attributes | {"Web.gitattributes": "* linguist-generated\n"}, {"keys/open.py": CALC})
    assert accounts(mock_review(project)) == {"keys/open.py": "reviewed"}


def test_a_renamed_encrypted_file_is_not_sent(project):
    notes = "the word is hidden\n"
    project.branch({".gitattributes": "keys/** filter=git-crypt\n", "keys/a.txt": notes}, {})
    project.git("mv", "keys/a.txt", "a.txt")
    assert accounts(mock_review(project)) == {"a.txt": "secret"}


def test_a_change_that_marks_its_own_file_as_encrypted_passes_no_gate(project):
    project.branch({"a.py": CALC}, {".gitattributes": "Dockerfile filter=crypt\n", "Dockerfile": "RUN TODO_BUG\n"})
    assert places(mock_review(project, "--since", "main", *GATE, status=9)) == [("Dockerfile", 1)]
    on_disk = mock_review(project, *GATE, status=1)  # where an encrypted file is in clear
    assert accounts(on_disk)["Dockerfile"] == "secret"


def test_a_file_moved_out_of_sight_is_reviewed_as_deleted(project):
    user = "from calc import mean\n\nprint(mean([1]))\n"
    project.branch({"calc.py": CALC, "app.py": user}, {"calc.py": None, "node_modules/calc.py": CALC})
    code, context = sections(prompt(project))
    assert "## calc.py (deleted)" in code
    assert "print(mean([1]))" in context
    assert accounts(mock_review(project)) == {"calc.py": "reviewed", "node_modules/calc.py": "excluded"}


@pytest.mark.parametrize("flags", [(), ("--since", "main"), ("--staged", "--since", "main")])
def test_attributes_above_the_root_apply(project, flags):
    attributes = {".gitattributes": "apps/web/keys/** filter=git-crypt\n", "apps/web/a.py": "\n"}
    attributes["apps/.gitattributes"] = "web/made.py linguist-generated\n"
    project.branch(attributes, {f"apps/web/{name}": CALC for name in ("keys/live.py", "made.py", "a.py")})
    result = mock_review(project, "--root", "apps/web", *flags, *GATE)
    assert accounts(result) == {"keys/live.py": "secret", "made.py": "generated", "a.py": "reviewed"}


def test_a_file_taken_out_of_git_and_ignored_is_not_sent(project):
    project.branch({"local_settings.py": "WORD = 'hidden'\n", "old.py": CALC}, {"old.py": None})
    project.git("rm", "-q", "--cached", "local_settings.py")
    project.commit({".gitignore": "local_settings.py\n"})
    assert "hidden" not in prompt(project)
    expected = {".gitignore": "reviewed", "local_settings.py": "deleted and now ignored", "old.py": "reviewed"}
    assert accounts(mock_review(project)) == expected


def test_a_long_line_hides_no_more_than_itself(project):
    project.branch({"a.py": CALC}, {"deploy.yml": f"# {'word ' * 20_000}\nrun: TODO_BUG\n"})
    result = mock_review(project, *GATE, status=9)
    assert places(result) == [("deploy.yml", 2)]
    assert [file["status"] for file in result["files"]] == ["skipped"]


@pytest.mark.parametrize("line", ["\0", "word " * 20_000], ids=["binary", "long"])
def test_an_unreviewed_script_without_an_ending_passes_no_gate(project, line):
    project.branch({"a.py": CALC}, {"deploy": f"#!/bin/sh\n{line}\n"})
    assert mock_review(project, *GATE, status=1)["complete"] is False


def test_only_a_package_managers_file_is_a_lock_file(project):
    locks = ("pnpm-lock.yaml", "package-lock.json", "packages.lock.json", ".terraform.lock.hcl", "bun.lockb")
    project.branch({"a.py": CALC}, dict.fromkeys([*locks, "redis-lock.yaml"], "{}\n"))
    assert accounts(mock_review(project)) == dict.fromkeys(locks, "lock file") | {"redis-lock.yaml": "reviewed"}


def test_calling_source_binary_hides_no_caller(project):
    user = "from calc import first\n\nprint(first([1]))\n"
    project.branch({"calc.py": CALC, "app.py": user}, {"calc.py": "x = 1\n", ".gitattributes": "*.py binary\n"})
    assert places(project.json("review", "--provider", "none", *GATE, status=9)) == [("app.py", 1)]


@pytest.mark.parametrize("selection", [[], ["--limit", "1"]])
def test_running_a_gate_on_features_again_does_not_lift_it(project, selection):
    project.commit({"calc.py": MARKED})
    first, second = (mock_review(project, *GATE, *selection, status=9) for _ in range(2))
    assert (places(second), second["reviewed"]) == (places(first), 0)


@pytest.mark.parametrize("include", ["*.{py,js}", "./src/**", "{lib,src}/caf\u00e9.py", "src/cafe\u0301.py"])
def test_patterns_work_as_people_type_them(project, include):
    config = {"include": [include], "exclude": [include.replace("*.", "other.")] * ("*." in include)}
    files = {"clawpatch.config.json": json.dumps(config), "other.js": "TODO_BUG\n", "src/caf\u00e9.py": MARKED}
    project.commit(files)
    assert places(mock_review(project, "--all")) == [("src/caf\u00e9.py", 6)]


@pytest.mark.parametrize("selection", [[], ["--all"]])
def test_an_include_that_matches_nothing_is_refused(project, selection):
    project.branch({"clawpatch.config.json": '{"include": ["source/**"]}'}, {"src/calc.py": MARKED})
    assert "matches no file" in project.run("ci", "--provider", "mock", *GATE, *selection, status=2).stderr


@pytest.mark.parametrize("how", [[], ["--since", "main"], ["--staged", "--since", "main"]])
@pytest.mark.parametrize(
    ("target", "status"), [("data.lock", 1), ("../../outside.py", 1), ("dir/../real.py", 1), ("../src/real.py", 0)]
)
def test_a_link_named_like_source_passes_a_gate_only_if_it_leads_to_source(project, how, target, status):
    project.branch({"src/calc.py": CALC, "src/real.py": CALC}, {"src/calc.py": None, "src/data.lock": MARKED})
    (project.root / "src/calc.py").symlink_to(target)
    project.commit()
    assert accounts(mock_review(project, *GATE, *how, status=status))["src/calc.py"] == "link or submodule"


def test_source_with_a_secret_name_passes_a_gate_once_the_base_excludes_it(project):
    project.branch({"clawpatch.config.json": '{"exclude": [".env.ts"]}'}, {".env.ts": "export const PORT = 1\n"})
    assert mock_review(project, *GATE)["complete"]


def test_untracked_links_and_repositories_are_accounted_for(project):
    project.commit({"calc.py": CALC})
    Project.create(project.root / "nested").commit({"inner.py": MARKED})
    (project.root / "alias.py").symlink_to("calc.py")
    assert accounts(mock_review(project)) == {"calc.py": "reviewed"}  # alone they are no change
    project.write({"calc.py": MARKED})
    others = dict.fromkeys(["alias.py", "nested"], "link or submodule")
    assert accounts(mock_review(project)) == {"calc.py": "reviewed"} | others


def test_a_first_config_chooses_the_provider_of_its_own_branch_and_what_it_excludes(project):
    config = '{"provider": {"name": "mock"}, "exclude": ["calc.py"]}'
    project.branch({"calc.py": CALC}, {"calc.py": MARKED, "app.py": MARKED, "clawpatch.config.json": config})
    assert places(project.json("review")) == [("app.py", 6)]


def test_running_an_incomplete_gate_again_does_not_lift_it(project):
    project.commit({"big.py": "x = 1\n" * 400_000})
    assert not any(mock_review(project, *GATE, "--limit", "9", status=1)["complete"] for _ in range(2))
    assert mock_review(project, "--limit", "9")["files"] == []


def test_a_rename_closes_no_finding_and_lifts_no_gate(project):
    project.commit({"lib/calc.py": MARKED, "cli.py": "x = 1\n"})
    mock_review(project, "--all")
    project.commit({"lib/calc.py": None, "lib/maths.py": MARKED})
    project.branch({}, {"cli.py": "x = 2\n"})
    assert mock_review(project)["findings"] == 0
    assert project.json("next")["finding"]["evidence"][0]["path"] == "lib/maths.py"
    assert places(mock_review(project, *GATE, "--limit", "1", status=9)) == [("lib/maths.py", 6)]


def test_source_added_to_the_state_folder_is_mapped(project):
    project.commit({"calc.py": CALC})
    mock_review(project, "--all")
    project.write({".clawpatch/hook.py": MARKED})
    project.git("add", "-f", ".clawpatch/hook.py")
    assert places(mock_review(project, "--all")) == [(".clawpatch/hook.py", 6)]


def test_the_change_that_corrects_an_include_is_reviewed(project):
    config = '{"include": ["%s/**"]}'
    after = {"clawpatch.config.json": config % "src", "src/other.py": MARKED}
    project.branch({"clawpatch.config.json": config % "scr", "src/calc.py": CALC}, after)
    assert places(mock_review(project, *GATE, status=9)) == [("src/other.py", 6)]
