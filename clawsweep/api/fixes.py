"""The calls that fix findings, undo patches, revalidate findings and open pull requests."""

from clawsweep.findings.query import Filters
from clawsweep.fix.batch import BatchEntry, BatchResult, fix_all, select_findings
from clawsweep.fix.pull_request.description import proof_text
from clawsweep.fix.pull_request.opening import PullRequestResult, open_pr
from clawsweep.fix.revalidation import Revalidated, RevalidationResult, revalidate
from clawsweep.fix.service import FixPlan, FixResult, fix, may_close, next_step, plan_fix
from clawsweep.fix.undo import recover, undo, undo_all

__all__ = [
    "BatchEntry",
    "BatchResult",
    "Filters",
    "FixPlan",
    "FixResult",
    "PullRequestResult",
    "Revalidated",
    "RevalidationResult",
    "fix",
    "fix_all",
    "may_close",
    "next_step",
    "open_pr",
    "plan_fix",
    "proof_text",
    "recover",
    "revalidate",
    "select_findings",
    "undo",
    "undo_all",
]
