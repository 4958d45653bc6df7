"""Credentials that the change adds. No claim quotes a value."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice, pairwise

from clawsweep.changes.diff import Diff, FileDiff
from clawsweep.checks.fixtures import is_fixture
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.repo.policy import Skip, is_secret_file, is_test
from clawsweep.repo.snapshots import WorkTree
from clawsweep.secrets import POSSIBLE, Secret, find_secrets
from clawsweep.state.findings import Evidence

_MOST_SECRETS = 200  # looked at in one file
_DUMMY = re.compile(
    r"example|sample|dummy|fake|placeholder|redacted|change.?(me|this)|your[_-]|[_-]here$|not.?(a.)?real|\btest|_test"
    r"|x{5}|0{8}|\.\.\.|localhost"
    r"|16C7e42F292c6912E7710c838347Ae178B4a",  # the token in GitHub's own documentation
    re.IGNORECASE,
)
_MEANT_TO_BE_PUBLIC = re.compile(r"PUBLIC_|PUBLISHABLE|VITE_|REACT_APP_|localhost|127\.0\.0\.1|ENC\[|encrypted:")
# Google's keys for browsers and apps name a project, and ship inside it.
_GOOGLE_CLIENT = re.compile(r"firebase|google-?services?|maps\.google|mobilesdk_app_id|authDomain|geo\.API_KEY", re.I)


def new_credentials(diff: Diff) -> Iterator[Claim]:
    known = cache(lambda: _values_before(diff))
    for file in diff.files:
        if file.new and file.added and not _is_for_tests(file.path):
            yield from _in_changed_lines(file, known)
    paths = [account.path for account in diff.skipped if account.reason == Skip.SECRET]
    old = cache(lambda: "\n".join(diff.before.snapshot.text(path) or "" for path in paths))
    for path in paths:
        if _is_committed_in_clear(path, diff):
            yield from _in_secret_file(path, diff.after.snapshot.text(path) or "", old())


def _values_before(diff: Diff) -> set[str]:
    texts = (file.old.text for file in diff.files if file.old)
    return {text[secret.start : secret.end] for text in texts for secret in find_secrets(text)}


def _in_changed_lines(file: FileDiff, known: Callable[[], set[str]]) -> Iterator[Claim]:
    assert file.new
    text = file.new.text
    lines = text.split("\n")
    if not any(secret.certain for secret in find_secrets("\n".join(lines[at - 1] for at in sorted(file.added)))):
        return
    for line, secret in _real_secrets(file.path, text):
        moved = text[secret.start : secret.end] in known()
        in_tests = any(symbol.kind == "block" and symbol.name == "tests" for symbol in file.new.enclosing(line))
        if secret.certain and not moved and not in_tests:
            yield _claim(secret.label, cite(file.new, line))


def _in_secret_file(path: str, text: str, old: str) -> Iterator[Claim]:
    """Here the name of the file vouches for what would elsewhere be a guess."""
    lines = text.split("\n")
    for line, secret in _real_secrets(path, text):
        is_weak = secret.label == POSSIBLE or secret.end - secret.start < 10
        guess = not secret.certain and (is_weak or _MEANT_TO_BE_PUBLIC.search(lines[line - 1]))
        if not guess and text[secret.start : secret.end] not in old:
            yield _claim(secret.label, Evidence(path=path, start_line=line, end_line=line))
            return


def _real_secrets(path: str, text: str) -> Iterator[tuple[int, Secret]]:
    """With their line numbers, one a line."""
    seen = set()
    is_google_client = "AIza" in text and _GOOGLE_CLIENT.search(f"{path} {text}")
    for secret in islice(find_secrets(text), _MOST_SECRETS):
        if is_google_client and text.startswith("AIza", secret.start):
            continue
        line = text.count("\n", 0, secret.start) + 1
        if line not in seen and not _is_dummy(text[secret.start : secret.end]):
            seen.add(line)
            yield line, secret


def _is_dummy(value: str) -> bool:
    if len(value) > 300:  # a whole key, which can hold any short word by chance
        return "..." in value
    steps = "".join("+" if ord(second) - ord(first) == 1 else " " for first, second in pairwise(value))
    made_of_words = len(re.findall(r"[_-][a-z]{3,}(?=[_-]|$)", value)) >= 3
    return bool(_DUMMY.search(value)) or "+" * 5 in steps or made_of_words or len(set(value)) < 8


def _is_for_tests(path: str) -> bool:
    return is_test(path) or is_fixture(path)


def _is_committed_in_clear(path: str, diff: Diff) -> bool:
    snapshot = diff.after.snapshot
    untracked = isinstance(snapshot, WorkTree) and path in snapshot.untracked
    encrypted = diff.after.policy.marked(path) is Skip.SECRET
    return is_secret_file(path) and not (untracked or encrypted or _is_for_tests(path) or path.endswith(".test"))


def _claim(label: str, evidence: Evidence) -> Claim:
    return Claim(
        title=f"A credential is added to the repository: {label}",
        category="security",
        severity="high",
        evidence=[evidence],
        reasoning="Anyone who can read the repository or its history can use it.",
        recommendation="Revoke it, read its replacement from the environment or a secret store, "
        "and take it out of the commits before you push them.",
        check="credential",
    )
