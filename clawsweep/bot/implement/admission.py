"""Decides which of the sweep's reviews become jobs without a maintainer's command."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from clawsweep.bot.config import Route
from clawsweep.bot.implement.dispatch import live_jobs
from clawsweep.bot.implement.issue import Issue, fetch_issue, pull_name
from clawsweep.bot.implement.job import (
    AdmissionDecision,
    Audit,
    Job,
    JobState,
    Trigger,
    branch_of,
    queue_job,
    read_job,
    revision_of,
)
from clawsweep.bot.implement.settings import is_owner_allowed, most_admissions, most_live_workers, switched_off
from clawsweep.bot.rules import is_security_report, mentions_security, true_reasons
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.sweep.store import RecordStore
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.github.client import GitHubError, Json, Unavailable

# These follow from variables, which may change while the review stays.
_ASKED_AGAIN = ("disabled", "owner_policy_blocked")
_MOST_REFERENCES = 20
_DUPLICATE = re.compile(r"\b(?:duplicate|dupe?) of:? +(?:[\w./-]*#\d|https?://)", re.IGNORECASE)
_PULL = re.compile(
    r"(?:https?://[^\s/]+/([A-Za-z0-9][\w-]{0,99}/\.?[\w-][\w.-]{0,99})/pull/|\b(?:PR|pull request) #)(\d{1,9})\b",
    re.IGNORECASE | re.ASCII,
)
MASTER_SWITCH = "CLAWSWEEPER_AUTO_IMPLEMENT_ISSUES"


@dataclass
class Admission:
    """Makes jobs of the sweep's records while there is room, and writes an audit of each decision."""

    bot: Bot
    store: RecordStore
    audits: list[Audit] = field(default_factory=list)
    waiting: list[int] = field(default_factory=list)  # for room; they get no audit, so the next run asks again

    def __post_init__(self) -> None:
        self._room = min(most_admissions(), most_live_workers() - live_jobs(self.bot))

    def admit_all(self) -> None:
        is_off = switched_off(MASTER_SWITCH)
        for number, record in sorted(self.store.items.items()):
            if record.type == "issue" and not (is_off and not fitting_routes(self.bot, record)):
                old = Audit.read(self.bot, number)
                if not old or old.report_revision_sha256 != revision_of(record) or old.decision in _ASKED_AGAIN:
                    self._consider(record)

    def admit_one(self, number: int) -> None:
        if (record := self.store.items.get(number)) is None or record.type != "issue":
            hint = f"Review it with `clawsweep sweep run --item-number {number}`."
            raise ClawsweepError(f"#{number} has no record as an open issue", Exit.USAGE, hint)
        self._consider(record)

    def _consider(self, record: ItemRecord) -> None:
        route, decision, blockers = decide_on_record(self.bot, record)
        if route is None or blockers:
            self._note(record, route, decision, blockers)
        elif self._room <= 0:
            self.waiting.append(record.number)
        elif not (issue := fetch_issue(self.bot, record.number)):
            self._note(record, route, "not_eligible", ["the issue was deleted or transferred"])
        elif blockers := live_blockers(issue, record):
            self._note(record, route, "not_eligible", blockers)
        else:
            work = record.model_dump(include={"work_prompt", "work_validation", "work_likely_files"})
            origin = {"trigger_source": RULES[route].trigger, "report_revision_sha256": revision_of(record)}
            queue_job(self.bot, record.number, **issue.request_fields(None), **origin, **work)
            self._room -= 1
            self._note(record, route, decision, [])

    def _note(self, record: ItemRecord, route: Route | None, decision: AdmissionDecision, blockers: list[str]) -> None:
        bot, number = self.bot, record.number
        report = self.store.items_dir / f"{number}.md"
        audit = Audit(
            repo=bot.repo,
            number=number,
            report_path=bot.workspace.relative(report) or str(report),
            report_revision_sha256=revision_of(record),
            decision=decision,
            route=route,
            reason=blockers[0] if blockers else f"the review meets the route {route}",
            blockers=tuple(blockers),
            branch=branch_of(bot, number),
            job=Job.shown_path(bot, number) if Job.path(bot, number).exists() else None,
        )
        if (old := Audit.read(bot, number)) and old.report_revision_sha256 == audit.report_revision_sha256:
            audit.worker_attempt_count = old.worker_attempt_count
        if not old or old.model_dump(exclude={"prepared_at"}) != audit.model_dump(exclude={"prepared_at"}):
            audit.write(bot, number)
        self.audits.append(audit)


def decide_on_record(bot: Bot, record: ItemRecord) -> tuple[Route | None, AdmissionDecision, list[str]]:
    """Return the record's route, the decision on it and its blockers, without asking GitHub."""
    fitting = fitting_routes(bot, record)
    route = min(fitting, key=lambda name: len(switches_off(name)), default=None)
    verdicts: dict[AdmissionDecision, list[str]] = {
        "disabled": switches_off(route) if route else switched_off(MASTER_SWITCH),
        "owner_policy_blocked": [] if is_owner_allowed(bot.repo) else ["CLAWSWEEPER_ALLOWED_OWNER lacks the owner"],
        "already_queued": ["the issue has a job"] if _has_standing_job(bot, record) else [],
        "not_eligible": [*record_blockers(record), *([] if route else missing_evidence(bot, record))],
    }
    blockers = [reason for reasons in verdicts.values() for reason in reasons]
    return route, next((name for name in verdicts if verdicts[name]), "queued_for_repair"), blockers


def _has_standing_job(bot: Bot, record: ItemRecord) -> bool:
    """Return whether the issue has a job that this review cannot renew.

    Only a later review renews a job, and only one that has stopped.
    """
    if not (job := read_job(bot, record.number)):
        return False
    is_later = job.report_revision_sha256 != revision_of(record) and record.reviewed_at > job.requested_at
    return not (is_later and JobState.of(bot, job).has_stopped)


def live_blockers(issue: Issue, record: ItemRecord) -> list[str]:
    """Return the reasons, in the issue as it is now, why it cannot be admitted without a person."""
    bot, item, labels = issue.bot, issue.item, issue.bot.config.labels
    text = issue.text
    pausing = item.label_among([*labels.protected, labels.pause])
    reasons = {
        "the issue is locked": item.locked,
        f"the issue has the label {pausing}": pausing,
        "its labels, text or review mention security": is_security_report(issue)
        or mentions_security(record.summary, record.work_prompt),
        "its labels or text call it a duplicate": item.label_among(["duplicate", labels.duplicate])
        or _DUPLICATE.search(text),
        "an open pull request uses its branch": issue.own_pull and issue.own_pull["state"] == "open",
        "the issue changed after the review": issue.hash != record.item_snapshot_hash,
    }
    return [*issue.stops(), *true_reasons(reasons), *issue.rivals(), *_cluster(bot, record), *_referenced(bot, text)]


def _cluster(bot: Bot, record: ItemRecord) -> Iterator[str]:
    for number in sorted(set(record.work_cluster_refs) - {record.number})[:_MOST_REFERENCES]:
        if not (other := fetch_issue(bot, number)):
            yield f"item {number} of its work cluster cannot be verified"
            continue
        is_open_pull = other.item.kind == "pull_request" and other.item.is_open
        for pull in [other.item] if is_open_pull else other.open_pulls()[:1]:
            yield f"{pull_name(bot, pull)} is open and covers its work cluster"


def _referenced(bot: Bot, text: str) -> Iterator[str]:
    references = list(dict.fromkeys(((repo or bot.repo).lower(), number) for repo, number in _PULL.findall(text)))
    for place, (repo, number) in enumerate(references[: _MOST_REFERENCES + 1]):
        pull = _find_pull(bot, repo, number) if place < _MOST_REFERENCES else None
        if pull is None or pull["state"] == "open":
            state = "is open" if pull else "cannot be verified"
            yield f"the issue refers to pull request {repo}#{number}, which {state}"


def _find_pull(bot: Bot, repo: str, number: str) -> Json | None:
    try:
        pull: Json | None = bot.github.find(f"/repos/{repo}/pulls/{number}")
    except Unavailable:
        raise
    except GitHubError:
        return None
    return pull


class RouteRule(NamedTuple):
    trigger: Trigger
    variables: tuple[str, ...]
    lacks: Callable[[ItemRecord], list[str]]


def record_blockers(record: ItemRecord) -> list[str]:
    """Return the reasons in the record that rule out every automatic route."""
    found = _unlike(record, review_status=["complete"], decision=["keep_open"], close_reason=["none"])
    return found + true_reasons(
        {
            "it needs a product decision": record.requires_product_decision,
            "it raises a security concern": record.security_concern or record.item_category == "security",
            f"the review takes it for a duplicate of {record.duplicate_of}": record.duplicate_of,
        }
    )


def fitting_routes(bot: Bot, record: ItemRecord) -> list[Route]:
    return [name for name, rule in RULES.items() if name in bot.config.implement.routes and not rule.lacks(record)]


def missing_evidence(bot: Bot, record: ItemRecord) -> list[str]:
    """Return what a record that fits no route lacks for each."""
    lacking = [f"{name}: {each}" for name in bot.config.implement.routes for each in RULES[name].lacks(record)]
    return lacking or ["implement.routes lists no route"]


def switches_off(route: Route) -> list[str]:
    return switched_off(MASTER_SWITCH, *RULES[route].variables)


def _strict_bug(record: ItemRecord) -> list[str]:
    is_small = record.implementation_complexity == "small"
    lacking = _unlike(
        record,
        item_category=["bug"],
        reproduction_status=["reproduced", *["source_reproducible"] * is_small],
        reproduction_confidence=["high"],
    )
    wider = {
        "it needs a new feature": record.requires_new_feature,
        "it needs a new config option": record.requires_new_config_option,
    }
    return [*lacking, *true_reasons(wider), *_fix_plan(record)]


def _vision_fit(record: ItemRecord) -> list[str]:
    lacking = _unlike(
        record,
        auto_implementation_candidate=["vision_fit"],
        vision_fit=["aligned"],
        implementation_complexity=["small"],
        item_category=["bug", "regression", "feature", "skill", "docs", "cleanup"],
    )
    return [*lacking, *_empty(record, "vision_fit_evidence"), *_fix_plan(record)]


def _fix_plan(record: ItemRecord) -> list[str]:
    lacking = _unlike(record, confidence=["high"], work_confidence=["high"], work_candidate=["queue_fix_pr"])
    return [*lacking, *_empty(record, "work_prompt", "work_validation")]


def _unlike(record: ItemRecord, **wanted: list[str]) -> list[str]:
    found = {field: getattr(record, field) for field in wanted}
    return [
        f"{key} is {value}, not {' or '.join(wanted[key])}" for key, value in found.items() if value not in wanted[key]
    ]


def _empty(record: ItemRecord, *fields: str) -> list[str]:
    return [f"{field} is empty" for field in fields if not "".join(getattr(record, field)).strip()]


RULES: dict[Route, RouteRule] = {
    "strict_bug": RouteRule("review_reproducible_bug", ("CLAWSWEEPER_AUTO_IMPLEMENT_REPRO_BUGS",), _strict_bug),
    "vision_fit": RouteRule("review_vision_fit", ("CLAWSWEEPER_AUTO_IMPLEMENT_VISION_FIT",), _vision_fit),
    "viable": RouteRule("review_viable_issue", (), lambda _: []),
}
