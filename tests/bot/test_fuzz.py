"""Our own parsers, on text that is put together from their own syntax."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from clawsweep.bot import front_matter
from clawsweep.bot.activity import visible
from clawsweep.bot.commands import intent_of, is_bare_command
from clawsweep.bot.config import BotConfig, load_config
from clawsweep.bot.items import numbers_closed_by, parse_item
from clawsweep.bot.sweep.dashboard import replace_part
from clawsweep.bot.sweep.record import ItemRecord, read_record
from clawsweep.context.text_references import named_code, related_paths
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import GitHub, GitHubError
from clawsweep.forge.markers import marker, marker_name, marker_time
from clawsweep.source.index import Index
from clawsweep.workspace import open_workspace
from tests.support.github import FakeGitHub, ago

many = settings(max_examples=200)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=6) | st.sampled_from(["no", "a\n---\nb: 1", "!", "["]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
RECORD = ItemRecord(
    **dict.fromkeys(["title", "url", "author", "main_sha", "review_policy", "item_snapshot_hash"], "text"),
    **dict.fromkeys(["item_created_at", "item_updated_at", "reviewed_at"], ago()),
    repository="acme/widgets",
    number=1,
    type="issue",
)


def soup(*pieces, most=12):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=most).map("".join)


COMMENTS = soup(
    *("@clawsweeper ", "fix", "review", ":", "\n", "\r\n", " ", "```", "~~~", "`", "<!--", "-->", "<pre>", "> "),
    *("fixes ", "#", "9" * 12, "7", "https://a/acme/widgets/issues/", "shop/", "a.py", ":2", "total(", "--a-b", '"'),
)


@given(st.dictionaries(st.sampled_from(["a", "b_c"]), st.none() | st.text() | st.lists(st.text()), min_size=1))
def test_front_matter_is_read_as_it_was_written(fields):
    assert front_matter.parse(front_matter.render(fields, "---\nBody")) == (fields, "\n---\nBody\n")


def test_front_matter_names_the_field_that_it_cannot_read():
    assert front_matter.parse("---\nlabels : []\n---\n")[0] == yaml.safe_load("labels : []")
    for value in ("[fix, merge]", "[" * 100_000):
        with pytest.raises(ValueError, match="blocked_actions is not one line of JSON"):
            front_matter.parse(f"---\nblocked_actions: {value}\n---\n")


def test_a_damaged_record_is_skipped_or_can_be_written_again(tmp_path):
    damage = soup("[", "]", '"', "{", "\n", "---", ": ", "null", "\\ud800", "9" * 5000, "2020-01-01", most=4)

    @many
    @given(st.sampled_from([*ItemRecord.model_fields, "other"]), VALUES.map(json.dumps) | damage)
    @example("other", "[" * 400 + "]" * 400)
    @example("title", '"\\ud800"')
    def check(key, value):
        text = front_matter.render(RECORD.model_dump() | {key: "damage"}, "").replace("damage", value)
        (path := tmp_path / "1.md").write_bytes(text.encode())
        if record := read_record(path, "acme/widgets"):
            record.write_into(tmp_path)
            assert read_record(path, "acme/widgets").model_dump() == record.model_dump()

    check()


def test_any_config_is_loaded_or_refused_by_name(tmp_path):
    whole = BotConfig().as_json()
    places = [(key,) for key in whole] + [
        (key, inner) for key in whole if type(whole[key]) is dict for inner in whole[key]
    ]

    @many
    @given(st.sampled_from(places), VALUES)
    @example(("description",), "x" * 1_000_000)
    def check(place, value):
        for key in reversed(place):
            value = {key: value}
        (path := tmp_path / "config.json").write_text(json.dumps(value))
        try:
            load_config(Path(), path)
        except ClawsweepError as error:
            assert place[0] in error.message or "over the limit" in error.message
        else:
            assert path.stat().st_size <= 1_000_000

    check()


def test_names_in_the_config_count_as_people_type_them(tmp_path):
    typed = {"maintainers": [" @keeper "], "labels": {"protected": ["security "], "areaPrefix": "area: "}}
    (path := tmp_path / "config.json").write_text(json.dumps(typed), "utf-16")
    config = load_config(Path(), path)
    assert (config.maintainers, config.labels.protected) == (("keeper",), ("security",))
    assert config.labels.area_prefix == "area: "


@many
@given(COMMENTS)
def test_a_command_counts_only_where_it_is_given(text):
    if is_bare_command(text, "clawsweeper"):
        assert intent_of(text.strip(), "clawsweeper")
    assert intent_of(f"@clawsweeper fix\n{text}", "clawsweeper") == "implement"
    assert intent_of("\n".join(f"> {line}" for line in text.split("\n")), "clawsweeper") is None
    assert intent_of(f"<!-- {text.replace('>', '')} -->", "clawsweeper") is None
    assert visible(f"<!-- {text.replace('>', '')} -->") == ""


@given(COMMENTS)
def test_only_the_opening_marker_counts(text):
    comment = {"body": f"{marker('a:b.c', '2020')}{text}{marker('other')}"}
    assert (marker_name(comment), marker_time(comment)) == ("a:b.c", "2020")
    assert marker_name({"body": f" {text}{marker('other')}"}) is None


def test_any_text_names_only_lines_that_exist(project):
    files = {f"shop/{number}/a.py": "def total():\n    return 1\n" for number in range(5)}
    project.commit(files | {"shop/a.py": "def total():\n    return 2\n", "empty/a.py": ""})
    workspace, github = open_workspace(project.root), FakeGitHub()
    index, raw = Index(workspace, workspace.files()), github.issues[github.add_pull()]

    @given(COMMENTS)
    @example("--a-" + "b" * 200_000)
    @example(" ".join(f"{number}/a.py:{number}" for number in range(5000)))
    def check(text):
        for file, spans in named_code(index, text, 5000, text[:100]).items():
            assert all(1 <= start <= end <= len(file.lines) for start, end in spans)
        assert set(related_paths(index, text, 3)) <= set(index.snapshot.paths)
        assert all(number < 10**9 for number in numbers_closed_by(github.repo, parse_item(raw | {"body": text})))

    check()


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1251", "shift_jis"])
def test_the_owners_part_of_a_readme_keeps_its_bytes(tmp_path, codec):
    (path := tmp_path / "README.md").write_bytes(own := "# Жизнь\r\nOne\nTwo".encode(codec))
    for content in ("First", "中 second"):
        replace_part(path, "status", content)
    assert path.read_bytes().startswith(own)
    assert path.read_bytes().decode(codec).count(" second\r\n<!-- clawsweeper-status:end -->") == 1


def test_any_link_header_ends_on_the_same_host(github):
    client, links = GitHub(github.repo, github.token), []
    github._page = lambda _, entries: (entries, {"Link": links[-1]})
    parts = ["<", ">", ";", ",", '"', "=", "rel=next", "?page=2", "#", ":", "%", "[", "//", "http://", github.url + "/"]

    @given(st.lists(st.sampled_from(parts), max_size=4).map("".join))
    @example("http://[")
    @example("http://127.0.0.1:port")
    @example("?page=2")
    def check(link):
        links.append(f'<{link}>; rel="next"')
        github.requests.clear()
        with suppress(GitHubError):
            list(client.pages("issues", max_pages=20))
        assert len(github.requests) <= 3

    check()
    github.violations.clear()  # some links lead to no route


@pytest.mark.parametrize("address", ["http://127.0.0.1:port", "http://[::1", "http://a..b", "127.0.0.1"])
def test_a_mistyped_api_address_is_refused_before_any_request(monkeypatch, address):
    monkeypatch.setenv("GITHUB_API_URL", address)
    with pytest.raises(ClawsweepError, match="GITHUB_API_URL"):
        GitHub("acme/widgets", "token")
