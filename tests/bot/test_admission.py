from tests.bot.implementing import AUDIT, BRANCH, GOOD, JOB, PLAN, VETTED
from tests.bot.sweeping import by_number
from tests.support.github import Refusal
from tests.support.scripted import Edit

ROOMY = {f"CLAWSWEEPER_AUTO_IMPLEMENT_MAX_{name}": "99" for name in ("LIVE_WORKERS", "DISPATCH_PER_SWEEP")}
VISION = {"autoImplementationCandidate": "vision_fit", "visionFit": "aligned", "visionFitEvidence": ["Small tools."]}


def vetted(**work):
    return VETTED | {"work": VETTED["work"] | work}


def decisions(result):
    return {audit["number"]: audit["decision"] for audit in result["audits"]}


def test_a_reproduced_bug_becomes_a_pull_request_and_can_be_traced(lane, github):
    lane.sweep()
    assert lane.jobs == []
    assert decisions(lane.admit()) == {1: "queued_for_repair"}
    assert lane.admit()["audits"] == []
    assert lane.fields(JOB)["trigger_source"] == "review_reproducible_bug"
    assert github.writes == []
    assert lane("dispatch")["jobs"] == [1]
    # A strict bug needs its failing test, whatever the plan says.
    lane.codex.always(PLAN | {"changesBehaviour": False}, having="verdict")
    lane.codex.reply(Edit({"calc.py": GOOD["calc.py"]}), having="plan")
    work = lane.home.run("implement", "work", 1)
    assert "it is not proven" in lane.prompts("plan")[1]
    assert "ran-the-models-command" not in work.stderr
    assert lane("publish", 1)["pullRequest"] == 2
    assert github.bodies(1) == []
    audit = lane.fields(AUDIT.format(1))
    assert (audit["route"], audit["job"], audit["branch"], audit["worker_attempt_count"]) == (
        "strict_bug",
        JOB,
        BRANCH,
        1,
    )
    told = lane("explain", 2)
    assert (
        told["answer"][0]
        == "Pull request #2 was opened for #1 because its review was admitted as review_reproducible_bug."
    )
    assert [line.partition(":")[0] for line in told["trace"]] == ["review", "audit", "job", "run"]


def test_each_refusal_is_audited_and_starts_nothing(lane, github):
    answers, reasons = {1: vetted(itemCategory="feature")}, {1: "item_category is feature"}

    def case(reason, answer=VETTED, **issue):
        number = github.add_issue(**issue)
        answers[number], reasons[number] = answer, reason
        return number

    case("reproduction_status is unclear", vetted(reproductionStatus="unclear"))
    case("reproduction_status is source_reproducible", vetted(implementationComplexity="medium"))
    case("reproduction_confidence is low", vetted(reproductionConfidence="low"))
    case("a new feature", vetted(requiresNewFeature=True))
    case("a new config option", vetted(requiresNewConfigOption=True))
    case("work_confidence is medium", vetted(confidence="medium"))
    case(": confidence is medium", VETTED | {"confidence": "medium"})
    case("work_candidate is manual_review", vetted(candidate="manual_review"))
    case("work_prompt is empty", vetted(prompt=" "))
    case("work_validation is empty", vetted(validation=[]))
    case("vision_fit_evidence is empty", vetted(itemCategory="docs", **VISION | {"visionFitEvidence": []}))
    case("product decision", vetted(requiresProductDecision=True))
    case("security concern", VETTED | {"securityConcern": True})
    case("duplicate of 1", VETTED | {"duplicateOf": 1})
    case("review_status is failed", "no JSON")
    case("locked", locked=True)
    for label in ("release-blocker", "clawsweeper:human-review", "clawsweeper:no-new-fix-pr"):
        case(label, labels=[label])
    case("security concern", labels=["area:security"])
    case("security concern", body="This allows path traversal.")
    case("mention security", VETTED | {"summary": "It lets an attacker in."})
    case("call it a duplicate", labels=["possible-duplicate"])
    case("call it a duplicate", body="Duplicate of #1")
    case("cannot be verified", body="See https://github.example/other/private/pull/4")
    case("work cluster cannot be verified", vetted(clusterRefs=[9999]))
    closed, changed, mentioned = case("is closed"), case("changed after the review"), case("mentions the issue")
    github.add_pull(head=BRANCH.replace("-1", f"-{case('uses its branch')}"))
    case("covers its work cluster", vetted(clusterRefs=[mentioned]))
    case("which is open", body=f"Like PR #{github.add_pull(body=f'Part of #{mentioned}')}")
    lane.codex.always(by_number(answers), having="work")
    numbers = ",".join(map(str, answers))
    lane.home.run("sweep", "run", "--target-dir", lane.target.root, "--item-numbers", numbers, status=1)
    github.set_state(closed, "closed")
    github.change(changed, body="Do something else.")
    assert decisions(lane.admit(**ROOMY)) == dict.fromkeys(answers, "not_eligible")
    for number, reason in reasons.items():
        audit = lane.fields(AUDIT.format(number))
        assert reason in " ".join(audit["blockers"])
        assert audit["reason"] == audit["blockers"][0]
    assert lane.jobs == lane("dispatch")["jobs"] == github.writes == []
    assert "- the issue is closed" in lane("explain", closed)["answer"]
    lane.assert_nothing_published()


def test_each_route_needs_its_switches(lane, github):
    answers = {1: VETTED, github.add_issue(): vetted(itemCategory="docs", **VISION), github.add_issue(): {}}
    lane.sweep(by_number(answers), *answers)
    assert "- CLAWSWEEPER_AUTO_IMPLEMENT_ISSUES is not 1" in lane("explain", 1)["answer"]
    assert decisions(lane.admit(CLAWSWEEPER_AUTO_IMPLEMENT_ISSUES="true")) == {1: "disabled", 2: "disabled"}
    off = lane.admit(CLAWSWEEPER_AUTO_IMPLEMENT_REPRO_BUGS="")
    assert decisions(off) == {1: "disabled", 2: "disabled", 3: "not_eligible"}
    assert decisions(lane.admit(CLAWSWEEPER_ALLOWED_OWNER="other"))[1] == "owner_policy_blocked"
    assert lane.jobs == []
    on = lane.admit(CLAWSWEEPER_ALLOWED_OWNER="other, ACME", CLAWSWEEPER_AUTO_IMPLEMENT_VISION_FIT="1", **ROOMY)
    assert [audit["route"] for audit in on["audits"] if audit["job"]] == ["strict_bug", "vision_fit"]
    lane.configure(routes=["viable"])
    assert lane.admit("--item-number", 3, **ROOMY)["audits"][0]["route"] == "viable"
    assert decisions(lane.admit("--item-number", 1)) == {1: "already_queued"}
    assert len(lane.jobs) == 3


def test_capacity_holds_issues_back_without_an_audit(lane, github):
    lane.sweep(VETTED, 1, github.add_issue(), github.add_issue())
    assert [lane.admit()["waiting"] for _ in range(3)] == [[2, 3], [3], [3]]
    assert not (lane.home.root / AUDIT.format(3)).exists()
    one = {"CLAWSWEEPER_AUTO_IMPLEMENT_MAX_LIVE_WORKERS": "1"}
    assert [lane("dispatch", env=one)["jobs"] for _ in range(2)] == [[1], []]
    assert lane("dispatch")["jobs"] == [2]


def test_a_review_has_three_attempts_and_a_new_one_reopens_the_question(lane):
    lane.sweep()
    lane.admit()
    for _ in range(3):
        assert lane("dispatch")["jobs"] == [1]
        assert lane("publish", 1)["reason"] == "the worker ended without a result"
    assert lane("dispatch")["jobs"] == lane.admit()["audits"] == []
    assert lane.fields(AUDIT.format(1))["worker_attempt_count"] == 3
    assert "its 3 attempts" in lane.fails("work", 1, status=2)
    lane.sweep()
    assert decisions(lane.admit()) == {1: "queued_for_repair"}
    assert (lane("dispatch")["jobs"], len(lane.jobs)) == ([1], 1)


def test_throttling_is_no_refusal(lane, github):
    def refuse(_):
        raise Refusal(429, "Slow down", {"Retry-After": "0"})

    lane.sweep()
    github.on("/timeline", refuse, times=12)
    lane.fails(
        "admit", status=7, env={"CLAWSWEEPER_AUTO_IMPLEMENT_ISSUES": "1", "CLAWSWEEPER_AUTO_IMPLEMENT_REPRO_BUGS": "1"}
    )
    assert decisions(lane.admit()) == {1: "queued_for_repair"}
