"""The calls that fix findings, undo patches, revalidate findings and open pull requests."""

from clawsweep.findings.query import Filters
from clawsweep.fix.pull_request.description import proof_text
from clawsweep.fix.pull_request.opening import PullRequestResult, open_pr
from clawsweep.fix.revalidation import Revalidated, RevalidationResult, revalidate
from clawsweep.fix.service import FixPlan, FixResult, fix, plan_fix
from clawsweep.fix.undo import recover, undo

__all__ = [
    "Filters",
    "FixPlan",
    "FixResult",
    "PullRequestResult",
    "Revalidated",
    "RevalidationResult",
    "fix",
    "open_pr",
    "plan_fix",
    "proof_text",
    "recover",
    "revalidate",
    "undo",
]
