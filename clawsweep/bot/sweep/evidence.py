"""Checking the model's citations against the checkout."""

from typing import NamedTuple

from clawsweep.bot.sweep.answer import Citation, SweepAnswer
from clawsweep.bot.sweep.checkout import Checkout
from clawsweep.findings.quotes import find_quote


class Checked(NamedTuple):
    citation: Citation  # with the true line and the whole commit id
    fault: str | None


def check_citation(checkout: Checkout, cited: Citation) -> Checked:
    sha = cited.sha and checkout.commit_on_main(cited.sha.strip())
    if cited.sha and not sha:
        return Checked(cited, f"the commit {cited.sha} is not on main")
    if not cited.file:
        return Checked(cited.model_copy(update={"sha": sha, "line": None, "quote": None}), None)
    file = checkout.index.file(cited.file.removeprefix("./"))
    if file is None:
        return Checked(cited, f"{cited.file} is not a readable file on main")
    line, quote = cited.line, (cited.quote or "").strip() or None
    if quote:
        if not (span := find_quote(file, quote, line)):
            return Checked(cited, f"the quote is not in {file.path}")
        line = span[0]
    elif line is not None and not 1 <= line <= len(file.lines):
        return Checked(cited, f"{file.path} has no line {line}")
    return Checked(cited.model_copy(update={"sha": sha, "file": file.path, "line": line, "quote": quote}), None)


def proven_fix(checkout: Checkout, answer: SweepAnswer, sound: list[Citation]) -> str | None:
    """The fixing commit, if it is on main and changed a file that is quoted with it. Any other is unrelated."""
    sha = checkout.commit_on_main((answer.fixed_sha or "").strip())
    files = {cited.file for cited in sound if cited.file and cited.quote and cited.sha == sha}
    return sha if sha and any(checkout.changed(sha, path) for path in files) else None
