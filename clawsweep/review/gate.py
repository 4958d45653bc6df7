"""Whether a review passes `--fail-on`."""

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.review.request import ReviewRequest, ReviewResult
from clawsweep.text import plural


def gate(result: ReviewResult, request: ReviewRequest) -> ClawsweepError | None:
    """The error with which `--fail-on` stops this review: an open finding, or else code that nobody reviewed."""
    if request.fail_on is None:
        return None
    if blocking := [each for each in result.open_findings if each.reaches(request.fail_on) and not each.preexisting]:
        hint = "Fix them, or dismiss them with `clawsweep triage`."
        if result.new_dismissals and not request.accept_new_dismissals:
            hint = "Dismissals that the change itself adds count only with --accept-new-dismissals."
        return ClawsweepError(f"{plural(len(blocking), 'open finding')} at or above {request.fail_on}", Exit.GATE, hint)
    if gaps := result.run.gaps:
        message = (
            f"the review is incomplete: {gaps[0].path} ({gaps[0].reason}), {plural(len(gaps), 'such file')} in all"
        )
        return ClawsweepError(
            message, hint="To pass without them, exclude them in the base branch's config.", code="incomplete"
        )
    return None
