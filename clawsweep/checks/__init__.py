"""Checks that need no model. They report only what is certain, and only what the change introduced."""

from clawsweep.changes.diff import Diff
from clawsweep.checks.changed_functions import changed_functions
from clawsweep.checks.conflicts import conflict_markers
from clawsweep.checks.credentials import new_credentials
from clawsweep.checks.syntax import new_syntax_error
from clawsweep.findings.claim import Claim


def run_checks(diff: Diff) -> list[Claim]:
    claims = list(new_credentials(diff))
    parsable = []
    for file in diff.files:
        # Markers explain a syntax error, and either makes the file's symbols unreliable.
        broken = list(conflict_markers(file) or new_syntax_error(file, diff))
        claims += broken
        parsable += [] if broken else [file]
    if functions := changed_functions(diff, parsable):
        from clawsweep.checks.callers import broken_callers  # few changes get this far

        claims += broken_callers(diff, functions)
    return claims
