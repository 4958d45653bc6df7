from clawsweep.forge.markers import marker
from tests.bot.sweeping import configure
from tests.support.github import ago


def test_items_are_dealt_by_priority_and_maintainers_are_left_out(sweep, github):
    configure(sweep.home, maintainers=["Hidden"])
    old, new, pull = github.add_issue(days=90), github.add_issue(days=2), github.add_pull()
    for association in ("OWNER", "MEMBER", "COLLABORATOR"):
        github.add_issue(association=association)
    github.add_issue(author="hidden")
    del github.issues[github.add_issue()]["author_association"]
    plan = sweep.command("plan", "--shard-count", 2)
    assert plan["matrix"] == [{"shard": 0, "item_numbers": f"{pull},{old}"}, {"shard": 1, "item_numbers": f"{new}"}]
    assert sweep.planned("--item-number", 4) == [4]
    assert github.writes == []
    assert not (sweep.home.root / "records").exists()


def test_a_plan_reads_one_page_for_each_hundred_items(sweep, github):
    for _ in range(350):
        github.add_issue()
    plan = sweep.command("plan")
    assert (plan["due"], len(plan["shards"]), plan["shards"][1]["item_numbers"]) == (350, 40, [2, 42, 82, 122, 162])
    assert len(github.requests) == 4
    assert sweep.command("plan", "--max-pages", 2)["due"] == 200


def test_cadence(sweep, github, codex):
    quiet, new, pull, active = (
        github.add_issue(days=90),
        github.add_issue(days=5),
        github.add_pull(),
        github.add_issue(days=90),
    )
    assert sweep.run()["reviewed"] == 4
    github.add_comment(active, "Still broken")
    assert sweep.run()["reviewed"] == 0
    assert len(codex.calls) == 4
    sweep.age(2, quiet, new, pull, active)
    assert sweep.planned() == [active, pull, new]
    sweep.age(8, quiet)
    assert sweep.planned() == [active, pull, new, quiet]


def test_another_model_makes_everything_due(sweep, github):
    github.add_issue()
    sweep.run()
    assert sweep.planned() == []
    assert sweep.planned("--codex-model", "other") == sweep.planned("--codex-service-tier", "default") == [1]


def test_the_bots_own_writes_are_no_activity(sweep, github, codex):
    numbers = [github.add_issue(days=90) for _ in range(10)]
    sweep.run()
    sweep.age(2, *numbers)
    for number in numbers:
        github.add_comment(number, f"{marker('intake')}\nHello", author=github.login)
        github.add_labels(number, "claude-triaged", "bug", "stale", "clawsweeper:note", author=github.login)
    github.requests.clear()
    assert sweep.planned() == [9, 10]  # past its few spare requests, a plan leaves the question to the review
    assert len(github.requests) == 9
    assert sweep.review("--item-numbers", "9,10", "--only-due")["skipped"] == 2
    sweep.command("apply-artifacts")
    assert sweep.planned() == []
    assert len(codex.calls) == 10


def test_a_persons_copy_of_our_marker_and_a_protected_label_are_activity(sweep, github):
    forged, labelled = github.add_issue(days=90), github.add_issue(days=90)
    sweep.run()
    sweep.age(2, forged, labelled)
    github.add_comment(forged, f"{marker('intake')}\nHello")
    github.add_labels(labelled, "clawsweeper:Human-Review")
    assert sweep.planned() == [forged, labelled]


def test_records_saved_by_an_editor_are_read_and_broken_ones_are_named(sweep, github):
    for _ in range(3):
        github.add_issue("Café")
    sweep.run()
    sweep.path(1).write_bytes(sweep.path(1).read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    sweep.edit(2, reviewed_at=ago()[:10])
    sweep.edit(3, repository="acme/other")
    done = sweep.home.run("sweep", "plan")
    assert '"due": 2' in done.stdout
    assert "2.md: reviewed_at" in done.stderr
    assert "it is about acme/other#3" in done.stderr


def test_what_is_missing_is_named(sweep):
    def error(*args, **env):
        return sweep.home.run("sweep", "plan", *args, env=env, status=2).stderr

    assert "GITHUB_TOKEN is not set" in error(GITHUB_TOKEN="", GH_TOKEN="a-personal-token")
    assert "--target-repo" in error(CLAWSWEEPER_REPO="")
    assert "--item-numbers takes numbers" in error("--item-numbers", "1,x")
    configure(sweep.home, labels={"protectd": []})
    assert "Did you mean labels.protected?" in error()


def test_old_issues_come_due_when_the_daily_work_fills_every_batch(sweep, github):
    old = [github.add_issue(days=days) for days in (300, 200, 100)]
    pulls = [github.add_pull() for _ in range(10)]
    sweep.run("--item-number", old[0])
    sweep.age(8, old[0])
    plan = sweep.command("plan", "--shard-count", 1, "--batch-size", 8)
    assert plan["shards"][0]["item_numbers"] == [*pulls[:6], *old[1:]]
