"""From the model's answer to a record. The model advises; the checks here decide what is proposed."""

from typing import Any

from clawsweep.bot.sweep import wording
from clawsweep.bot.sweep.activity import Snapshot
from clawsweep.bot.sweep.answer import SweepAnswer
from clawsweep.bot.sweep.checkout import Checkout
from clawsweep.bot.sweep.evidence import check_citation, proven_fix
from clawsweep.bot.sweep.plan import is_swept
from clawsweep.bot.sweep.policy import fixing_pull, objection
from clawsweep.bot.sweep.record import Record
from clawsweep.secrets import mask
from clawsweep.state.base import now
from clawsweep.text import digest

_PREFIXED = ("candidate", "confidence", "prompt", "validation", "likely_files", "cluster_refs")


def blank_record(snapshot: Snapshot, main_sha: str, release: str | None, policy: str) -> Record:
    """It says that the review failed, until `judged` fills it."""
    item = snapshot.item
    return Record(
        repository=snapshot.bot.repo,
        number=item.number,
        type=item.kind,
        title=mask(item.title),
        url=item.url,
        item_created_at=item.created_at,
        item_updated_at=item.updated_at,
        author=item.author,
        author_association=item.association,
        labels=item.labels,
        reviewed_at=now(),
        main_sha=main_sha,
        latest_release=release,
        review_policy=policy,
        item_snapshot_hash=snapshot.hash,
    )


def failed(blank: Record, cause: str) -> Record:
    record = blank.model_copy(update={"summary": mask(f"The review failed: {cause}")})
    record.body = wording.record_body(record, [], [], None)
    return record


def judged(blank: Record, answer: SweepAnswer, snapshot: Snapshot, checkout: Checkout) -> Record:
    checked = [check_citation(checkout, cited) for cited in answer.evidence[:20]]
    answer = SweepAnswer.model_validate(_masked(answer.model_dump()))
    sound = [citation for citation, fault in checked if not fault]
    sha = proven_fix(checkout, answer, sound)
    tags = [tag for tag in (answer.fixed_release, blank.latest_release) if tag]
    work = answer.work.model_dump(by_alias=False)
    record = Record.model_validate(
        blank.model_dump()
        | answer.model_dump(
            by_alias=False,
            include={"summary", "security_concern", "duplicate_of", "decision", "close_reason", "confidence"},
        )
        | {f"work_{name}" if name in _PREFIXED else name: value for name, value in work.items()}
        | {
            "review_status": "complete",
            "local_checkout_access": "verified",
            "evidence_count": sum(bool(cited.detail.strip() or cited.quote) for cited in sound),
            "evidence_files": sorted({cited.file for cited in sound if cited.file and cited.quote}),
            "fixed_sha": sha,
            "fixed_release": sha and next((tag for tag in tags if checkout.is_released_in(sha, tag)), None),
            "fixed_pull_request": fixing_pull(snapshot.bot, sha, blank.number) if sha and snapshot.pull else None,
        }
    )
    refusal = None
    if record.decision == "close":
        faults = (f"a citation is false: {fault}" for _, fault in checked if fault)
        outsider = None if is_swept(snapshot.bot, snapshot.item) else "it is, or may be, a maintainer's item"
        refusal = outsider or next(faults, None) or objection(record, snapshot)
    if record.decision == "close" and not refusal:
        record.action_taken = "proposed_close"
        record.close_comment = mask(wording.close_comment(snapshot.bot, record, answer.close_comment, sound))
        record.close_comment_sha256 = digest(record.close_comment)
    else:
        record.decision, record.close_reason = "keep_open", "none"
        # An item that the model thinks done with is not work to hand out.
        record.work_candidate = "none" if refusal else record.work_candidate
    record.body = mask(wording.record_body(record, checked, answer.risks, refusal))
    return record


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_masked, value))
    return mask(value) if isinstance(value, str) else value
