"""The arms in which a model reviews for itself: with the checkout, or with the diff alone."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bench.quality.arms import Arm, BadAnswer, Reported, Result
from bench.quality.cases import Subject
from bench.quality.checkouts import change_of
from clawsweep.state.enums import Confidence, Severity

M = TypeVar("M", bound=BaseModel)


class _Remark(BaseModel):
    path: str
    line: int | None = None
    title: str
    explanation: str
    severity: Severity
    confidence: Confidence


class _Review(BaseModel):
    findings: list[_Remark]


def read_answer(path: Path, form: type[M]) -> M:
    try:
        return form.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise BadAnswer(f"{path} does not have the form asked for: {error}") from error


def advance(arm: Arm, subject: Subject, folder: Path) -> Result | str:
    """Returns the result, or what the model must do first."""
    answer = folder / "answer.json"
    if answer.is_file():
        return Result(findings=[_reported(remark) for remark in read_answer(answer, _Review).findings])
    if arm.kind == "agent":
        return f"Checkout: {subject.checkout}\nAnswer: {answer}"
    (folder / "change.diff").write_bytes(change_of(subject))
    return f"Read: {folder / 'change.diff'}\nAnswer: {answer}"


def _reported(remark: _Remark) -> Reported:
    return Reported(
        place=f"{remark.path}:{remark.line}" if remark.line else remark.path,
        title=remark.title,
        explanation=remark.explanation,
        rating=f"{remark.severity} severity, {remark.confidence} confidence",
        in_full="low" not in (remark.severity, remark.confidence),
    )
