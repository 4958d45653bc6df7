"""Reports the credentials that a change adds, to its files or to its history. No claim quotes a value."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from clawsweep.changes.diff import Diff
from clawsweep.checks.fixtures import is_fixture
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.repo.file_kinds import is_secret_file
from clawsweep.repo.foreign_code import has_generated_header
from clawsweep.repo.notebooks import is_notebook
from clawsweep.repo.policy import Skip, is_test
from clawsweep.repo.snapshots import MAX_WHOLE_BYTES, Revision, Snapshot
from clawsweep.secrets import POSSIBLE, Secret, find_secrets, issued_secrets
from clawsweep.source.index import SourceFile
from clawsweep.state.findings import Evidence
from clawsweep.text import decode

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


class _Found(NamedTuple):
    label: str
    value: str
    line: int
    certain: bool


def new_credentials(diff: Diff) -> Iterator[Claim]:
    """Yield a claim for each credential that the change adds, even if a later commit of it removes it again."""
    old_values = cache(lambda: _values_in(file.old.text for file in diff.files if file.old))
    for file in diff.files:
        if file.new and file.added and not _is_for_tests(file.path):
            added = "\n".join(file.new.raw_lines(line, line) for line in sorted(file.added))
            for found in _in_source(file.new) if any(issued_secrets(added)) else ():
                if found.value not in old_values():
                    yield _claim(found.label, cite(file.new, found.line))
    paths = [*(file.path for file in diff.files), *(account.path for account in diff.skipped)]
    yield from _in_unsent_text([path for path in paths if is_secret_file(path) or is_notebook(path)], diff)
    yield from _in_history(paths, diff)


def _in_unsent_text(paths: list[str], diff: Diff) -> Iterator[Claim]:
    """Yield one claim a file for new credentials in text that no review reads: secret files and notebook outputs."""
    read = {file.path: file.new.text for file in diff.files if file.new}
    old_text = cache(lambda: _texts(diff.before.snapshot, paths))
    for path in filter(diff.after.snapshot.tracks, paths):
        for found in _in_file(path, diff.after.snapshot, diff):
            if found.value not in read.get(path, "") and found.value not in old_text():
                yield _claim(found.label, Evidence(path=path, start_line=found.line, end_line=found.line))
                break


def _in_history(changed: list[str], diff: Diff) -> Iterator[Claim]:
    """Yield one claim a file for the credentials that are in a commit of the change but at neither of its ends."""
    base, after = diff.before.snapshot, diff.after.snapshot
    if not isinstance(base, Revision):
        return
    at_ends = cache(lambda: _texts(base, changed) + _texts(after, changed))
    reported: dict[str, str] = {}  # the value, by path
    for commit, paths in _suspect_commits(base, after.sha if isinstance(after, Revision) else "HEAD"):
        files = Revision(base.git, commit)
        older = _texts(base, paths) + _texts(after, paths)
        for path in paths:
            for found in _in_file(path, files, diff) if path not in reported else ():
                if not (found.value in older or found.value in reported.values() or found.value in at_ends()):
                    reported[path] = found.value
                    yield _history_claim(found, path, commit)
                    break


def _suspect_commits(base: Revision, head: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the commits, oldest first, that may add a credential, each with its paths."""
    flags = ("--no-renames", "--relative", "--no-ext-diff", "--no-textconv", "--format=%x00%H")
    log = base.git.attempt("log", "--reverse", "--no-merges", "-pU0", *flags, f"{base.sha}..{head}", "--").stdout
    pieces = re.split(r"(?m)^\0([0-9a-f]{40,})$", log.decode(errors="replace"))
    for commit, patch in zip(pieces[1::2], pieces[2::2], strict=True):
        headers = re.findall(r'(?m)^\+\+\+ "?([^\t"\n]+)', patch)
        is_unread = any(map(is_secret_file, headers)) or "\nBinary files " in patch  # git calls UTF-16 binary
        if is_unread or any(issued_secrets("\n".join(re.findall(r"(?m)^\+(.*)", patch)))):
            yield commit, base.git.fields("show", *flags, "--format=", "--name-only", "-z", commit, "--")


def _in_file(path: str, files: Snapshot, diff: Diff) -> Iterator[_Found]:
    """Yield the credentials in one version of a file, unless the file is for tests, generated, or skipped by name."""
    reason, text = diff.after.policy.skip_by_name(path), _texts(files, [path])
    if reason is Skip.SECRET and _is_clear_secret_file(path, diff):
        yield from _in_secret_file(path, text)
    elif reason is None and not _is_for_tests(path) and not has_generated_header(text):
        if is_notebook(path):
            yield from _real_secrets(path, text, issued_secrets(text))
        else:
            yield from _in_source(SourceFile(path, text))


def _texts(snapshot: Snapshot, paths: Iterable[str]) -> str:
    """Return the text of the files, joined, with the outputs of notebooks."""
    return "\n".join(
        decode(snapshot.read(path, MAX_WHOLE_BYTES) or b"") if is_notebook(path) else snapshot.text(path) or ""
        for path in paths
    )


def _values_in(texts: Iterable[str]) -> set[str]:
    return {text[secret.start : secret.end] for text in texts for secret in issued_secrets(text)}


def _in_source(file: SourceFile) -> Iterator[_Found]:
    """Yield the credentials of known issuers in a file, except in tests that the file itself holds."""
    for found in _real_secrets(file.path, file.text, issued_secrets(file.text)):
        if not any(symbol.kind == "block" and symbol.name == "tests" for symbol in file.enclosing(found.line)):
            yield found


def _in_secret_file(path: str, text: str) -> Iterator[_Found]:
    """Yield the credentials of a file such as `.env`, where a doubtful value counts because of the file's name."""
    lines = text.split("\n")
    for found in _real_secrets(path, text, (each for each in find_secrets(text) if each.label != POSSIBLE)):
        is_doubtful = len(found.value) < 10 or _MEANT_TO_BE_PUBLIC.search(lines[found.line - 1])
        if found.certain or not is_doubtful:
            yield found


def _real_secrets(path: str, text: str, secrets: Iterable[Secret]) -> Iterator[_Found]:
    """Yield those of the secrets that are no dummies, at most one a line."""
    seen = set()
    is_google_client = "AIza" in text and _GOOGLE_CLIENT.search(f"{path} {text}")
    for secret in islice(secrets, _MOST_SECRETS):
        if is_google_client and text.startswith("AIza", secret.start):
            continue
        line = text.count("\n", 0, secret.start) + 1
        if line not in seen and not _is_dummy(text[secret.start : secret.end]):
            seen.add(line)
            yield _Found(secret.label, text[secret.start : secret.end], line, secret.certain)


def _is_dummy(value: str) -> bool:
    if len(value) > 300:  # a whole key, which can hold any short word by chance
        return "..." in value
    steps = "".join("+" if ord(second) - ord(first) == 1 else " " for first, second in pairwise(value))
    made_of_words = len(re.findall(r"[_-][a-z]{3,}(?=[_-]|$)", value)) >= 3
    return bool(_DUMMY.search(value)) or "+" * 5 in steps or made_of_words or len(set(value)) < 8


def _is_for_tests(path: str) -> bool:
    return is_test(path) or is_fixture(path)


def _is_clear_secret_file(path: str, diff: Diff) -> bool:
    """Return whether the path is that of a secret file which is neither encrypted nor for tests."""
    encrypted = diff.after.policy.marked(path) is Skip.SECRET
    return is_secret_file(path) and not (encrypted or _is_for_tests(path) or path.endswith(".test"))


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


def _history_claim(found: _Found, path: str, commit: str) -> Claim:
    wording = {
        "title": f"A removed credential is still in the branch's history: {found.label}",
        "reasoning": f"Commit {commit[:10]} has it on line {found.line}. It was removed later, "
        "but anyone who can fetch the commits can read it.",
        "recommendation": "Take it out of that commit with a rebase or a squash. If it was ever pushed, revoke it.",
    }
    return _claim(found.label, Evidence(path=path)).model_copy(update=wording)
