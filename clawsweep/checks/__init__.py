"""The checks that need no model. They report only what is certain, and only what the change introduced."""

from clawsweep.changes.diff import Diff
from clawsweep.checks.callers import broken_callers
from clawsweep.checks.changed_functions import changed_functions
from clawsweep.checks.conflicts import conflict_markers, markers_in_skipped_files
from clawsweep.checks.credentials import new_credentials
from clawsweep.checks.syntax import new_syntax_error
from clawsweep.findings.claim import Claim


def run_checks(diff: Diff) -> list[Claim]:
    """Returns the claims of all built-in checks on a change."""
    claims = [*new_credentials(diff), *markers_in_skipped_files(diff)]
    parsable = []
    for file in diff.files:
        # Markers explain a syntax error, and either makes the file's symbols unreliable.
        broken = list(conflict_markers(file) or new_syntax_error(file, diff))
        claims += broken
        parsable += [] if broken else [file]
    if functions := changed_functions(diff, parsable):
        claims += broken_callers(diff, functions)
    return claims
