import json
import re
import time

import pytest

from tests.bot.sweeping import INCOHERENT, by_number, configure
from tests.support.project import Project
from tests.support.scripted import Edit, Fail, Hang

KEY = "ghp_" + "a1B2" * 9


def test_a_proven_fix_is_proposed_and_nothing_is_written(sweep, github, codex):
    sweep.target.git("tag", "v2")
    github.release = "v2"
    github.add_issue("Commas crash", "`parse_price` fails on 1,000")
    assert sweep.run(answer=sweep.implemented(line=40))["proposed"] == 1
    record, text = sweep.record(1), sweep.path(1).read_text()
    assert (record["fixed_sha"], record["fixed_release"], record["main_sha"]) == (sweep.fix, "v2", sweep.unrelated)
    assert (record["action_taken"], record["local_checkout_access"]) == ("proposed_close", "verified")
    assert re.fullmatch("[0-9a-f]{16}", record["review_policy"])
    assert f"/blob/{sweep.unrelated}/shop/prices.py#L2)" in record["close_comment"]
    for line in (
        "# Issue #1",
        "**Outcome:** proposed_close",
        "**Reason:** implemented_on_main",
        record["close_comment"],
    ):
        assert f"\n{line}\n" in text
    call = codex.calls[0]
    assert '2      return int(text.replace(",", ""))' in call.prompt
    assert re.search(rf"{sweep.fix[:12]} \S+ Accept commas in prices \(shop/prices.py 2\)", call.prompt)
    assert "def unrelated" not in call.prompt
    assert (call.option("--model"), call.files) == ("gpt-5.5", [])
    assert {'service_tier="fast"', 'model_reasoning_effort="medium"'} <= set(call.args)
    assert github.token not in json.dumps(call.env)
    assert github.writes == []


def test_a_close_without_proof_is_not_proposed(sweep, github):
    sweep.target.git("checkout", "-q", "-b", "side")
    unmerged = sweep.target.commit({"shop/prices.py": "x = 1\n"})
    sweep.target.git("checkout", "-q", "main")
    cases = [
        ("confidence is medium", INCOHERENT | {"confidence": "medium"}),
        ("no summary or no evidence", INCOHERENT | {"evidence": []}),
        ("no summary or no evidence", INCOHERENT | {"summary": " "}),
        ("concern security", INCOHERENT | {"securityConcern": True}),
        ("none is not allowed", INCOHERENT | {"closeReason": "none"}),
        ("clawhub is not allowed", INCOHERENT | {"closeReason": "clawhub"}),
        ("info is not allowed", INCOHERENT | {"closeReason": "stale_insufficient_info"}),
        ("no code on main is quoted", INCOHERENT | {"closeReason": "cannot_reproduce"}),
        ("not a readable file", sweep.implemented(file="shop/missing.py")),
        ("not a readable file", sweep.implemented(file="../target/shop/prices.py")),
        ("the quote is not in", sweep.implemented(quote="float(text)")),
        ("has no line 99", sweep.implemented(quote=None, line=99)),
        ("is not on main", sweep.implemented(unmerged)),
        ("is not on main", sweep.implemented("HEAD")),
        ("no commit on main is shown", sweep.implemented(sweep.unrelated)),
    ]
    sweep.run(
        "--item-numbers",
        ",".join(str(github.add_issue()) for _ in cases),
        answer=by_number({number: answer for number, (_, answer) in enumerate(cases, 1)}),
    )
    for number, (cause, _) in enumerate(cases, 1):
        assert (sweep.record(number)["action_taken"], sweep.record(number)["decision"]) == ("kept_open", "keep_open")
        assert cause in sweep.path(number).read_text()


def test_a_shallow_clones_only_commit_proves_no_fix(sweep, github, tmp_path):
    github.add_issue()
    sweep.target.git("clone", "-q", "--depth", 1, sweep.target.root.as_uri(), tmp_path / "shallow")
    sweep.target = Project(tmp_path / "shallow")
    assert sweep.run(answer=sweep.implemented(sweep.unrelated))["proposed"] == 0


def test_the_reasons_with_conditions(sweep, github):
    configure(sweep.home, sweep={"hub": {"name": "The Hub", "url": "https://hub.example"}})
    stale, talked_of, pull, plugin = (
        github.add_issue(days=70),
        github.add_issue(days=70),
        github.add_pull(days=70),
        github.add_issue(),
    )
    github.add_comment(stale, "Any news?", author="stale[bot]")
    github.add_comment(talked_of, "Me too", days=50)
    answers = dict.fromkeys([stale, talked_of, pull], INCOHERENT | {"closeReason": "stale_insufficient_info"})
    sweep.run(answer=by_number(answers | {plugin: INCOHERENT | {"closeReason": "clawhub"}}))
    assert [number for number in github.issues if sweep.record(number)["decision"] == "close"] == [stale, plugin]
    assert "[The Hub](https://hub.example)" in sweep.record(plugin)["close_comment"]


def test_a_maintainers_item_may_be_reviewed_but_is_never_proposed(sweep, github):
    github.add_issue(association="MEMBER")
    result = sweep.run("--item-number", 1, answer=INCOHERENT)
    assert (result["reviewed"], result["proposed"]) == (1, 0)


@pytest.mark.parametrize(
    "text",
    [
        'Traceback:\n  File "/srv/venv/site-packages/shop/tax.py", line 206, in run',
        "    at run (C:\\app\\shop\\tax.py:206:9)",
        "See https://github.example/acme/widgets/blob/main/shop/tax.py#L206",
        "The sum is off with --tax-rate",
        "Since 2.0 round_tax gives the wrong sum",
        "ValueError: the rate is out of range: 7",
    ],
)
def test_the_code_that_an_item_names_is_shown(sweep, github, codex, text):
    source = (
        "# filler\n" * 200
        + "\n\ndef round_tax(rate):\n    if rate < 1:  # --tax-rate\n        return rate\n"
        + '    raise ValueError(f"the rate is out of range: {rate}")\n'
    )
    sweep.target.commit({"shop/tax.py": source, "other/tax.py": "wrong = 1\n" * 300})
    github.add_issue(body=text)
    sweep.run()
    assert "203  def round_tax(rate):" in codex.prompts[0]
    assert "wrong = 1" not in codex.prompts[0]


def test_an_item_that_names_no_code_gets_the_file_most_like_its_title(sweep, github, codex):
    sweep.target.commit({"shop/cart.py": "items = []\n"})
    github.add_issue("The shop shows a wrong price")
    sweep.run()
    assert "def parse_price" in codex.prompts[0]
    assert "title\nshop/prices.py\nshop/cart.py" in codex.prompts[0]


def test_the_model_may_ask_for_code_once(sweep, github, codex):
    github.add_issue("`parse_price` is wrong")
    sweep.run(answer={"needs": ["unrelated"]})
    assert ["def unrelated" in prompt for prompt in codex.prompts] == [False, True]


def test_long_lists_lose_their_middle_and_no_secret_is_shown_or_kept(sweep, github, codex):
    sweep.target.commit({"prod.env": "PASSWORD=swordfish\n"})
    pull = github.add_pull(
        f"Key {KEY}",
        "See prod.env " + "x " * 5980 + KEY,
        files={".env": "+PW=hunter", "shop/prices.py": "@@ -1,2 +1,2 @@\n+new"},
    )
    for count in range(30):
        github.add_comment(pull, f"remark {count}.")
    github.add_review_comment(pull, "On this line")
    sweep.run(answer={"summary": f"It has {KEY}"})
    prompt = codex.prompts[0]
    assert [count for count in range(30) if f"remark {count}." not in prompt] == [12, 13, 14, 15, 16, 17]
    assert all(part in prompt for part in ("On this line", "> +new", "def parse_price"))
    assert not re.search("ghp_|hunter|swordfish", prompt + sweep.path(1).read_text() + sweep.home.read("README.md"))


def test_failures_are_recorded_and_the_shard_goes_on(sweep, github):
    answers = {github.add_issue(): answer for answer in ("prose", Fail(), Hang(), INCOHERENT)}
    result = sweep.run("--codex-timeout-ms", 3000, answer=by_number(answers), status=1)
    assert (result["failed"], result["proposed"]) == (3, 1)
    assert [sweep.record(number)["review_status"] for number in answers] == ["failed"] * 3 + ["complete"]
    assert sweep.planned() == [1, 2, 3]
    assert github.writes == []  # no notice of a started or failed review


def test_a_checkout_that_is_dirty_before_or_after_fails_the_review(sweep, github, codex):
    github.add_issue(), github.add_issue()
    sweep.run("--jobs", 1, answer=lambda _: sweep.target.write({"new.txt": "x"}) or INCOHERENT, status=1)
    assert len(codex.calls) == 1
    for number in (1, 2):
        assert "dirty: new.txt" in sweep.record(number)["summary"]
        assert (sweep.record(number)["decision"], sweep.record(number)["local_checkout_access"]) == (
            "keep_open",
            "unverified",
        )


def test_tools_get_a_copy_and_never_the_checkout(sweep, github, codex):
    github.add_issue()
    assert sweep.run("--tools", answer=Edit({"scratch.txt": "x"}))["reviewed"] == 1
    assert "shop/prices.py" in codex.calls[0].files
    assert sweep.target.git("status", "--porcelain") == ""


def test_the_wrong_checkout_is_refused(sweep, github, codex):
    def error(*args):
        return sweep.home.run("sweep", "review", "--openclaw-dir", sweep.target.root, *args, status=2).stderr

    github.add_issue()
    assert "would make the checkout dirty" in error("--artifact-dir", sweep.target.root / "out")
    sweep.target.git("checkout", "-q", "HEAD~")
    assert "not at the tip of main" in error()
    sweep.target.git("remote", "add", "origin", "git@github.example:acme/gadgets.git")
    assert "not of acme/widgets" in error()
    assert codex.calls == []


def test_throttling_keeps_what_is_done_and_fails_no_item(sweep, github):
    for _ in range(3):
        github.add_issue()
    github.throttle("/issues/2", times=99)
    result = sweep.run("--jobs", 1, status=7)
    assert (result["reviewed"], result["failed"], result["deferred"]) == (1, 0, 2)
    assert sweep.planned() == [2, 3]
    assert not sweep.path(2).exists()


def test_a_missing_login_fails_no_item(sweep, github):
    github.add_issue()
    assert sweep.run(answer=Fail("unexpected status 401"), status=4)["deferred"] == 1
    assert not sweep.path(1).exists()


def test_the_record_carries_the_work_fields(sweep, github):
    sweep.target.commit({"shop/cart.py": "def cart_total():\n    return 0  # TODO_BUG\n"})
    github.add_issue("cart_total is always 0")
    sweep.run("--provider", "mock")
    expected = {
        "item_category": "bug",
        "reproduction_status": "source_reproducible",
        "requires_new_feature": False,
        "work_candidate": "queue_fix_pr",
        "work_confidence": "high",
        "work_validation": ["No TODO_BUG marker is left."],
    }
    assert expected.items() <= sweep.record(1).items()
    assert "\n## Repair Work Prompt\n" in sweep.path(1).read_text()


def test_without_a_checkout_the_latest_main_is_fetched(sweep, github, codex):
    github.add_issue(body="`parse_price` fails")
    codex.always(sweep.implemented() | {"fixedRelease": "v1"})
    sweep.target.git("tag", "v1")
    sweep.target.write({"unsaved.txt": "Only commits are fetched."})
    for _ in range(2):
        assert sweep.command("run", "--item-number", 1, "--remote", sweep.target.root)["proposed"] == 1
        assert sweep.record(1)["main_sha"] == sweep.target.git("rev-parse", "HEAD")
        sweep.target.commit()
    assert sweep.record(1)["fixed_release"] == "v1"
    sweep.target.commit({".clawpatch/config.json": '{"exclude": ["shop/**"]}'})
    assert sweep.command("run", "--item-number", 1, "--remote", sweep.target.root)["proposed"] == 0


def test_an_items_two_calls_share_its_time(sweep, github, codex):
    github.add_issue()
    codex.always(lambda _: time.sleep(1.1) or {"needs": ["parse_price"]})
    assert sweep.run("--codex-timeout-ms", 2000, status=1)["failed"] == 1


def test_an_unlinked_duplicate_is_shown(sweep, github, codex):
    github.add_issue("Exporting invoices crashes with umlauts")
    for count in range(120):
        github.add_issue(f"Button {count} has the wrong colour")
    sweep.run("--item-number", new := github.add_issue("Crash on invoice export"), answer={"duplicateOf": 1})
    assert "# Similar open issues\n#1 Exporting invoices" in codex.prompts[0]
    assert "**May duplicate:** #1" in sweep.path(new).read_text()
