"""The list of cases, and the parts of it that are run together."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, TypeAdapter

from clawsweep.text import digest

Part = Literal["tuning", "final", "audit"]
PARTS: tuple[Part, ...] = get_args(Part)


class Case(BaseModel):
    """A commit to review. One without a fix is a commit that no later fix names."""

    repository: str  # owner/name; its clone is a folder called `name`
    commit: str
    half: Literal["tuning", "final"]
    fix: str | None = None
    bug: str | None = None  # model-labelled
    audit: str | None = None  # the faulty file, where its feature is also reviewed just before the fix


@dataclass(frozen=True)
class Subject:
    """What one review looks at: a case's commit, or in the audit the feature that owns its faulty file."""

    case: Case
    audited: str | None
    work: Path

    @property
    def id(self) -> str:
        return digest(self.case.commit, self.audited or "")[:8]

    @property
    def name(self) -> str:
        return self.case.repository.rpartition("/")[2]

    @property
    def checkout(self) -> Path:
        return self.work / "checkouts" / self.id / self.name

    @property
    def fix_patch(self) -> Path:
        return self.work / "fixes" / f"{self.id}.patch"


def load(path: Path) -> list[Case]:
    return TypeAdapter(list[Case]).validate_json(path.read_bytes())


def subjects_of(work: Path, part: Part) -> list[Subject]:
    """Returns one part of the cases that were built in the work folder."""
    cases = load(work / "cases.json")
    if part == "audit":
        return [Subject(case, case.audit, work) for case in cases if case.audit]
    return [Subject(case, None, work) for case in cases if case.half == part]
