"""Whether the patch that was made for a finding is in the code."""

import re

from clawsweep.repo.policy import is_test
from clawsweep.source.index import Index
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.store import Store
from clawsweep.text import compact

_HUNK = re.compile(r"^@@ .*\n((?:[-+ \\].*\n?)*)", re.MULTILINE)


def patch_is_present(finding: Finding, store: Store, index: Index) -> bool | None:
    """Returns True if the finding's last patch is in these files, and False if a part of it was taken back.

    Returns None where there is no such patch, or its lines have been edited since.
    """
    patches = (store.get(PatchAttempt, name) for name in reversed(finding.linked_patch_attempt_ids))
    if not (patch := next((each for each in patches if each and each.is_applied), None)):
        return None
    paths = [path for path in patch.files_changed if not is_test(path)] or patch.files_changed
    code = "\n".join(compact("".join(file.lines)) for path in paths if (file := index.file(path)))
    sides = [(_side(hunk, "-"), _side(hunk, "+")) for hunk in _HUNK.findall(patch.diff or "")]
    # One side of a hunk may hold the other, so each side is looked for outside the longer one.
    if any(old and old != new and old in (code.replace(new, "\n") if old in new else code) for old, new in sides):
        return False
    return True if any(new and new in code for _, new in sides) else None


def _side(hunk: str, sign: str) -> str:
    return compact("".join(line[1:] for line in hunk.split("\n") if line[:1] in (" ", sign)))
