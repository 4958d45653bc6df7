"""What `fix` prints: steps and sentences on a terminal, and `key: value` lines or JSON elsewhere."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from clawsweep.api import fixes
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.cli.steps import Steps, marked, paint, wrapped
from clawsweep.errors import ClawsweepError
from clawsweep.output import escape
from clawsweep.progress import Listener, Progress
from clawsweep.providers.failures import Waiting
from clawsweep.state.patches import PatchAttempt
from clawsweep.text import plural

_AFTER_ANSWERING = "the same command, once each prompt is answered"
_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}
_VERDICTS = {"fixed": "The model agrees that it is fixed", "open": "The model still sees the defect"}


@contextmanager
def listing_prompts(session: Session) -> Iterator[None]:
    """Under --json, print the prompts that `handoff` has left if the command stops to wait for their answers."""
    try:
        yield
    except Waiting as waiting:
        if session.json:
            session.emit({"waiting": waiting.prompts, "next": _AFTER_ANSWERING})
        raise


def _prompts(error: ClawsweepError | None) -> list[dict[str, str | None]]:
    return error.prompts if isinstance(error, Waiting) else []


@contextmanager
def steps(session: Session) -> Iterator[Listener]:
    """Yield the listener that shows a fix's progress."""
    with listing_prompts(session), Steps(session) as view:
        yield (lambda event: _show(view, event)) if session.on_terminal else session.listen


def _show(view: Steps, event: Progress) -> None:
    facts: Mapping[str, Any] = event.details
    match event.stage:
        case "finding":
            view.say(f"[{facts['done'] + 1}/{facts['total']}]", gap=facts["done"] > 0)
        case "start":
            view.say(f"Fixing {facts['finding']}: {facts['title']}", bold=True)
            view.say(f"Checks: {facts['validation']}", dim=True)
        case "attempt":
            again = f" (attempt {facts['number']} of {facts['of']})" * (facts["number"] > 1)
            view.begin(f"Asking for a patch{again}")
        case "patch":
            view.end(True, f"Patch for {facts['files']}")
        case "rejected":
            view.end(False, f"Patch refused: {facts['reason']}")
        case "run":
            view.begin(facts["command"])
        case "ran":
            view.end(*_command_step(facts["stage"], facts["command"], facts["result"]))
        case "revalidate":
            view.begin("Asking whether it is fixed")
        case "revalidated":
            view.end(
                facts["outcome"] == "fixed", _VERDICTS.get(facts["outcome"], "The model cannot tell if it is fixed")
            )
        case "commit":
            view.begin("Committing")
        case "committed":
            view.end(True, f"Committed as {facts['commit'][:10]}")


def _command_step(stage: str, command: str, result: str) -> tuple[bool | None, str]:
    """Return whether a command did what it should (None where it only informs), and the words for that."""
    passed = result == "0"
    verb = "Passes" if passed else "Times out" if result == "timeout" else "Fails"
    if stage == "after":
        return passed, f"{verb} with the patch: {command}"
    if stage == "tests-only":
        return not passed, f"{verb} with the new test alone: {command}"
    return None, f"{verb} without the patch: {command}"


def print_fix(session: Session, result: fixes.FixResult) -> None:
    finding, patch = result.finding, result.patch
    summary = {
        "finding": finding.id,
        "dryRun": False,
        **_files(patch),
        "commands": len(patch.test_results),
        "validation": "; ".join(f"{each.command} => {each.outcome}" for each in patch.test_results) or "none",
        "proof": patch.proof,
        "proofNote": patch.proof_note,
        "findingStatus": finding.status,
        **({"commit": patch.git.local_commit} if patch.git.local_commit else {}),
        "next": _AFTER_ANSWERING if result.waiting else fixes.next_step(session.workspace, result),
    }
    diff = escape.block(patch.diff or "")
    if session.on_terminal:
        lines = [line for line in diff.split("\n") if not line.startswith(("diff --git ", "new file mode "))]
        shown = "\n".join(paint(session, line, fg=_DIFF_COLORS.get(line[:1])) for line in lines)
        proof = (
            f"{(patch.proof or '').capitalize()}: {patch.proof_note}" if patch.proof_note else fixes.proof_text(patch)
        )
        state = [] if finding.status == "fixed" else [wrapped(_why_not_fixed(result))]
        commands = [f"Undo: clawsweep fix --undo {patch.id}", f"Next: {summary['next']}"]
        text = "\n".join(["", shown, paint(session, wrapped(proof), bold=True), *state, *commands])
    else:
        text = ("" if session.plain else f"{diff}\n") + scalar_lines(summary | {"proof": fixes.proof_text(patch)})
    session.emit(summary | {"attempts": result.attempts, "diff": patch.diff, "waiting": _prompts(result.waiting)}, text)


def _why_not_fixed(result: fixes.FixResult) -> str:
    if result.waiting:
        return "The patch is in your files, and waits for the verdict on it."
    why = "" if fixes.may_close(result.patch) else ", since no test command passes"
    return f"The patch is in your files, but the finding is {result.finding.status}{why}."


def print_batch(session: Session, batch: fixes.BatchResult) -> None:
    rows = [_row(entry) for entry in batch.entries]
    fixed = sum(entry.finding.status == "fixed" for entry in batch.entries)
    totals = {
        "findings": len(rows),
        "fixed": fixed,
        "failed": sum(bool(entry.problem) for entry in batch.entries),
        "remaining": sum(not entry.tried for entry in batch.entries),
    }
    prompts = _prompts(batch.error)
    after = _AFTER_ANSWERING if prompts else "clawsweep list" if fixed < len(rows) else "clawsweep status"
    totals_and_next = totals | {"next": after}
    if not session.on_terminal:
        lines = [*map(_tab_separated, rows), scalar_lines(totals_and_next)]
    elif rows:
        lines = ["", *(line for entry in batch.entries for line in _table_lines(session, entry)), ""]
        how = " To see a diff and its proof: clawsweep show ID" * any(entry.tried for entry in batch.entries)
        lines.append(f"Fixed {fixed} of {plural(len(rows), 'finding')}.{how}")
    else:
        lines = ["No open finding fits, so there is nothing to fix."]
    session.emit(totals_and_next | {"results": rows, "waiting": prompts}, "\n".join(lines))


def _row(entry: fixes.BatchEntry) -> dict[str, Any]:
    finding, patch = entry.finding, entry.patch
    return {
        "finding": finding.id,
        "title": finding.title,
        "findingStatus": finding.status,
        "patchAttempt": patch and patch.id,
        "proof": patch and patch.proof,
        "commit": patch and patch.git.local_commit,
        "problem": entry.problem,
    }


def _tab_separated(row: dict[str, Any]) -> str:
    cells = (row["finding"], row["findingStatus"], row["proof"], row["patchAttempt"], row["problem"] or row["title"])
    return "\t".join(escape.line(cell or "-") for cell in cells)


def _table_lines(session: Session, entry: fixes.BatchEntry) -> Iterator[str]:
    finding, patch = entry.finding, entry.patch
    proof = (patch and patch.proof) or ("no patch" if entry.tried else "not tried")
    good = finding.status == "fixed" and not entry.problem if entry.tried else None
    yield marked(session, good, f"{finding.id}  {finding.status:<9}  {proof:<11}  {finding.title}")
    if entry.problem:
        yield paint(session, wrapped(entry.problem, "    ", most_lines=3), dim=True)


def print_plans(session: Session, plans: Sequence[fixes.FixPlan], single: bool) -> None:
    results = [
        {
            "finding": plan.finding.id,
            "dryRun": True,
            "patchAttempt": plan.patch_id,
            "plan": f"{plan.finding.title}: {plan.finding.recommendation}",
            "scope": ", ".join(plan.scope),
            "validation": "; ".join(plan.commands) or "none",
        }
        for plan in plans
    ]
    blocks = [_plan_text(session, plan) for plan in plans] if session.on_terminal else list(map(scalar_lines, results))
    text = "\n\n".join(blocks) or "No open finding fits, so there is nothing to fix."
    session.emit(results[0] if single else {"dryRun": True, "results": results}, text)


def _plan_text(session: Session, plan: fixes.FixPlan) -> str:
    facts = [
        f"Plan: {plan.finding.recommendation}",
        f"May change: {', '.join(plan.scope)}, and tests",
        *(f"Would run: {command}" for command in plan.commands or ["nothing, since no check was found"]),
    ]
    heading = paint(session, wrapped(f"Would fix {plan.finding.id}: {plan.finding.title}"), bold=True)
    return "\n".join([heading, *(wrapped(fact, "  ") for fact in facts)])


def print_undone(session: Session, patches: Sequence[PatchAttempt], dry_run: bool) -> None:
    results = [{"dryRun": dry_run, **_files(patch), "next": "clawsweep next"} for patch in patches]
    verb = "Would take back" if dry_run else "Took back"
    sentences = (wrapped(f"{verb} {each['patchAttempt']} from {each['changedFiles']}.") for each in results)
    text = "\n".join(sentences) if session.on_terminal else "\n\n".join(map(scalar_lines, results))
    session.emit(results[0] if len(results) == 1 else {"dryRun": dry_run, "results": results}, text)


def print_recovery(session: Session, patch_id: str | None) -> None:
    sentence = f"Cleaned up after {patch_id}." if patch_id else "No fix was left unfinished."
    session.emit({"recovered": patch_id}, sentence if session.on_terminal else None)


def _files(patch: PatchAttempt) -> dict[str, Any]:
    return {
        "patchAttempt": patch.id,
        "status": patch.status,
        "filesChanged": len(patch.files_changed),
        "changedFiles": ", ".join(patch.files_changed) or "none",
    }
