"""The reviewers that are compared, and what each leaves behind for a case."""

from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel

from bench.quality.cases import Part, Subject
from clawsweep.errors import ClawsweepError, Exit

Kind = Literal["clawsweep", "clawpatch", "agent", "diff"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Arm(BaseModel):
    """One reviewer on one part of the cases. Each name has answers, state and a cache of its own."""

    name: str
    part: Part
    kind: Kind
    program: list[str] = []
    flags: list[str] = []


class Reported(BaseModel):
    """A finding of any arm."""

    place: str
    title: str
    explanation: str
    rating: str
    in_full: bool


class Cost(BaseModel):
    rounds: int = 0
    calls: int = 0
    all_bytes: int = 0
    new_bytes: int = 0  # beyond the longest prefix shared with a prompt of an earlier round


class Result(BaseModel):
    findings: list[Reported]
    cost: Cost | None = None  # unknown for a model that reads for itself


class BadAnswer(Exception):
    """Tells the answering model what to mend."""


def arm_folder(work: Path, part: Part, name: str) -> Path:
    return work / "runs" / part / name


def run_folder(subject: Subject, part: Part, name: str) -> Path:
    return arm_folder(subject.work, part, name) / subject.id


def result_path(subject: Subject, part: Part, name: str) -> Path:
    return run_folder(subject, part, name) / "result.json"


def result_of(subject: Subject, part: Part, name: str) -> Result:
    path = result_path(subject, part, name)
    if not path.is_file():
        raise ClawsweepError(f"{name} has not finished case {subject.id} of {part}", Exit.USAGE)
    return Result.model_validate_json(path.read_bytes())
