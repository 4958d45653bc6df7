"""Checks the model's answer about an item, and writes the record and the close comment from it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import quote

from clawsweep.bot.activity import ItemActivity
from clawsweep.bot.prompts import clip_line, prose
from clawsweep.bot.rules import is_security_report
from clawsweep.bot.sweep.checkout import Checkout
from clawsweep.bot.sweep.policy import close_block, fixing_pull
from clawsweep.bot.sweep.prompt import Citation, SweepAnswer
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.target import Bot
from clawsweep.findings.quotes import find_quote
from clawsweep.output import escape
from clawsweep.secrets import mask
from clawsweep.state.base import now
from clawsweep.text import digest

_PREFIXED = ("candidate", "confidence", "prompt", "validation", "likely_files", "cluster_refs")
_REASONS = {
    "implemented_on_main": "it is already implemented on the main branch",
    "cannot_reproduce": "it does not happen on the current main branch",
    "incoherent": "there is nothing in it to act on",
    "stale_insufficient_info": "it has been quiet for a long time, and holds too little to verify",
}
_LINKED_EVIDENCE = 6
_CLOCK_DRIFT = timedelta(minutes=10)  # between a committer's machine and GitHub
_WITHHELD = "It may concern security, so the review's text is withheld: records may be public."


class CheckedCitation(NamedTuple):
    citation: Citation  # with the true line and the whole commit id
    fault: str | None


def check_citation(checkout: Checkout, cited: Citation) -> CheckedCitation:
    """Check one of the model's citations against the checkout, and correct its line and commit id."""
    sha = cited.sha and checkout.commit_on_main(cited.sha.strip())
    if cited.sha and not sha:
        return CheckedCitation(cited, f"the commit {cited.sha} is not on main")
    if not cited.file:
        return CheckedCitation(cited.model_copy(update={"sha": sha, "line": None, "quote": None}), None)
    file = checkout.index.file(cited.file.removeprefix("./"))
    if file is None:
        return CheckedCitation(cited, f"{cited.file} is not a readable file on main")
    line, quote = cited.line, (cited.quote or "").strip() or None
    if quote:
        if not (span := find_quote(file, quote, line)):
            return CheckedCitation(cited, f"the quote is not in {file.path}")
        line = span[0]
    elif line is not None and not 1 <= line <= len(file.lines):
        return CheckedCitation(cited, f"{file.path} has no line {line}")
    return CheckedCitation(cited.model_copy(update={"sha": sha, "file": file.path, "line": line, "quote": quote}), None)


def proven_fix(checkout: Checkout, answer: SweepAnswer, verified: list[Citation]) -> str | None:
    """Return the fixing commit, if it is on main and changed a file that is quoted with it."""
    sha = checkout.commit_on_main((answer.fixed_sha or "").strip())
    files = {cited.file for cited in verified if cited.file and cited.quote and cited.sha == sha}
    return sha if sha and any(checkout.changed(sha, path) for path in files) else None


def blank_record(activity: ItemActivity, main_sha: str, release: str | None, policy: str) -> ItemRecord:
    """Return a record of the item that says its review failed, for `judged_record` to fill."""
    item = activity.item
    return ItemRecord(
        repository=activity.bot.repo,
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
        item_snapshot_hash=activity.hash,
    )


def failed_record(blank: ItemRecord, cause: str) -> ItemRecord:
    """Return the record of a review that gave no usable answer."""
    record = blank.model_copy(update={"summary": mask(f"The review failed: {cause}")})
    record.body = record_body(record, [], [], None)
    return record


def judged_record(blank: ItemRecord, answer: SweepAnswer, activity: ItemActivity, checkout: Checkout) -> ItemRecord:
    """Return the record of the model's answer. It proposes a close only if every check in code agrees."""
    if answer.security_concern or answer.work.item_category == "security" or is_security_report(activity):
        answer = _without_details(answer)
    checked = [check_citation(checkout, cited) for cited in answer.evidence[:20]]
    answer = SweepAnswer.model_validate(_masked(answer.model_dump()))
    verified = [citation for citation, fault in checked if not fault]
    sha = proven_fix(checkout, answer, verified)
    tags = [tag for tag in (answer.fixed_release, blank.latest_release) if tag]
    work = answer.work.model_dump(by_alias=False)
    opened = datetime.fromisoformat(blank.item_created_at) - _CLOCK_DRIFT
    record = ItemRecord.model_validate(
        blank.model_dump()
        | answer.model_dump(
            by_alias=False,
            include={"summary", "security_concern", "decision", "close_reason", "confidence"},
        )
        | {f"work_{name}" if name in _PREFIXED else name: value for name, value in work.items()}
        | {
            "review_status": "complete",
            "local_checkout_access": "verified",
            "evidence_count": sum(bool(cited.detail.strip() or cited.quote) for cited in verified),
            "evidence_files": sorted({cited.file for cited in verified if cited.file and cited.quote}),
            "duplicate_of": None if answer.duplicate_of == blank.number else answer.duplicate_of,
            "fixed_sha": sha,
            "fixed_after_report": bool(sha and not checkout.had_commit_at(sha, opened)),
            "fixed_release": sha and next((tag for tag in tags if checkout.is_released_in(sha, tag)), None),
            "fixed_pull_request": fixing_pull(activity.bot, sha, blank.number) if sha and activity.pull else None,
        }
    )
    refusal = None
    if record.decision == "close":
        faults = (f"a citation is false: {fault}" for _, fault in checked if fault)
        refusal = next(faults, None) or ((block := close_block(record, activity)) and block.reason)
    if record.decision == "close" and not refusal:
        record.action_taken = "proposed_close"
        record.close_comment = mask(close_comment(activity.bot, record, answer.close_comment, verified))
        record.close_comment_sha256 = digest(record.close_comment)
    else:
        record.decision, record.close_reason = "keep_open", "none"
        # An item that the model thinks done with is not work to hand out.
        record.work_candidate = "none" if refusal else record.work_candidate
    record.body = mask(record_body(record, checked, answer.risks, refusal))
    return record


def _without_details(answer: SweepAnswer) -> SweepAnswer:
    """Return the answer without the text that could explain a vulnerability or point to its code."""
    work = answer.work.model_copy(
        update={"prompt": "", "validation": [], "likely_files": [], "vision_fit_evidence": []}
    )
    return answer.model_copy(
        update={"security_concern": True, "summary": _WITHHELD, "evidence": [], "risks": [], "work": work}
    )


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_masked, value))
    return mask(value) if isinstance(value, str) else value


def close_comment(bot: Bot, record: ItemRecord, advice: str, evidence: Sequence[Citation]) -> str:
    """Return the comment that is posted when the item is closed."""
    hub = bot.config.sweep.hub
    reason = _REASONS.get(record.close_reason) or (hub and f"it belongs in [{prose(hub.name)}]({hub.url})")
    fix = record.fixed_sha and f"Fixed by {_commit_link(bot, record.fixed_sha)}"
    if fix:
        fix += f" in #{record.fixed_pull_request}" if record.fixed_pull_request else ""
        fix += f", which release {escape.code_span(record.fixed_release)} has." if record.fixed_release else "."
    parts = [
        f"Closing this because {reason}.",
        prose(record.summary),
        prose(advice),
        "\n".join(f"- {_comment_evidence(bot, record, cited)}" for cited in evidence[:_LINKED_EVIDENCE]),
        fix,
        f"_Automated review of {_commit_link(bot, record.main_sha)}. If it is wrong, please say so here._",
    ]
    return "\n\n".join(filter(None, parts))


def record_body(
    record: ItemRecord, evidence: Sequence[CheckedCitation], risks: Sequence[str], refusal: str | None
) -> str:
    """Return the part of the record that is for people and for grep."""
    comment = f"\n\n{record.close_comment}" if record.close_comment else " N/A"
    parts = [
        f"# Issue #{record.number}",
        f"**Title:** {prose(record.title)}",
        f"**Outcome:** {'proposed_close' if record.is_proposal else 'keep_open'}",
        f"**Reason:** {record.close_reason if record.is_proposal else _reason_to_keep(record, refusal)}",
        f"**Snapshot hash:** {record.item_snapshot_hash}",
        f"**Reviewed:** {record.reviewed_at}",
        f"**Proposed close comment:**{comment}",
        f"**May duplicate:** #{record.duplicate_of}" if record.duplicate_of else "",
        _section("Summary", [prose(record.summary, 4000)], ""),
        _section("Evidence", list(map(_record_evidence, evidence))),
        _section("Risks", list(map(prose, risks))),
        _section("Repair Work Prompt", [prose(record.work_prompt, 8000)], ""),
    ]
    return "\n\n".join(filter(None, parts))


def _reason_to_keep(record: ItemRecord, refusal: str | None) -> str:
    if refusal:
        return f"The model would close it, but {prose(refusal)}."
    opening = "The review found no reason to close it. " * (record.review_status == "complete")
    return opening + prose(record.summary, 200)


def _section(title: str, lines: Sequence[str], bullet: str = "- ") -> str:
    return "\n".join([f"## {title}", "", *(bullet + line for line in lines)]) if any(lines) else ""


def _citation_text(cited: Citation) -> str:
    return f"{prose(cited.label, 100)}: {prose(cited.detail, 500)}"


def _place(cited: Citation) -> str:
    return escape.code_span(f"{cited.file}:{cited.line}" if cited.line else cited.file or "")


def _record_evidence(checked: CheckedCitation) -> str:
    cited = checked.citation
    literals = [escape.code_span(clip_line(text)) for text in (cited.quote, cited.sha, cited.command) if text]
    fault = checked.fault and f"**False:** {prose(checked.fault)}"
    return " ".join(filter(None, [_citation_text(cited), cited.file and _place(cited), *literals, fault]))


def _comment_evidence(bot: Bot, record: ItemRecord, cited: Citation) -> str:
    anchor = f"#L{cited.line}" if cited.line else ""
    file = cited.file and f"[{_place(cited)}]({bot.site}/blob/{record.main_sha}/{quote(cited.file)}{anchor})"
    links = ", ".join(filter(None, [file, cited.sha and _commit_link(bot, cited.sha)]))
    return f"{_citation_text(cited)} ({links})" if links else _citation_text(cited)


def _commit_link(bot: Bot, sha: str) -> str:
    return f"[{sha[:12]}]({bot.site}/commit/{sha})"
