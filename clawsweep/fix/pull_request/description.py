"""Writing the body of a patch's pull request: the defect, the evidence and the proof."""

from collections.abc import Iterator, Sequence

from clawsweep.output import escape
from clawsweep.secrets import mask
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt, Proof

MEANINGS: dict[Proof | None, str] = {
    "proven": "a test fails without the fix and passes with it, and every check passes",
    "validated": "every check passes, but no test was seen to fail because of the defect",
    "unvalidated": "there was no check to run, or one fails both with and without the patch",
    None: "it did not pass validation",
}
_STAGES = {"before": "Without the patch", "tests-only": "With its tests only", "after": "With the patch"}
_MOST_CHARACTERS = 3_000


def proof_text(patch: PatchAttempt) -> str:
    return f"{patch.proof or 'failed'}: {MEANINGS[patch.proof]}"


def commit_title(findings: Sequence[Finding], patch: PatchAttempt, chosen: str | None = None) -> str:
    return escape.line(mask(chosen or f"fix: {findings[0].title if findings else patch.id}"))[:120]


def pull_request_body(patch: PatchAttempt, findings: Sequence[Finding]) -> str:
    blocks = [block for finding in findings for block in _defect(finding)]
    blocks += ["## Fix", _prose(patch.plan)] if patch.plan else []
    blocks += proof_blocks(patch, "the author's working tree, which may differ from this branch")
    return mask("\n\n".join([*blocks, f"Made by clawsweep, patch {escape.code_span(patch.id)}."])) + "\n"


def proof_blocks(patch: PatchAttempt, place: str) -> Iterator[str]:
    yield from ("## Proof", f"{proof_text(patch).capitalize()}.")
    if patch.failure:
        yield _prose(patch.failure)
    if patch.commands_run:
        yield "\n".join(
            f"- {_STAGES[result.stage]}, {escape.code_span(result.command[:300])} "
            + ("passed" if result.passed else "timed out" if result.timed_out else f"failed ({result.exit_code})")
            for result in patch.commands_run
        )
        yield f"These ran in {place}."


def _defect(finding: Finding) -> Iterator[str]:
    yield "## Defect"
    yield f"**{escape.markdown_line(finding.title[:300])}** ({finding.severity}, {finding.category})"
    yield from map(_prose, filter(None, [finding.reasoning, finding.reproduction]))
    yield "## Evidence"
    for evidence in finding.evidence[:5]:
        yield escape.code_span(evidence.location)
        if evidence.quote:
            yield escape.code_block(evidence.quote[:_MOST_CHARACTERS])


def _prose(text: str) -> str:
    return escape.markdown(text[:_MOST_CHARACTERS])
