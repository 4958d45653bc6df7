"""Deals cases into folders, each of which is the whole task of one fresh model."""

import math
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from string import Template

from pydantic import BaseModel

from bench.quality.arms import Arm
from bench.quality.cases import Part, Subject, subjects_of
from bench.quality.checkouts import changed_paths
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.text import digest

MOST_CASES = 8


class Judging(BaseModel):
    """The arms whose findings are pooled and judged together."""

    part: Part
    arms: list[str]

    @property
    def name(self) -> str:
        return "+".join(("judge", *sorted(self.arms)))


class Batch(BaseModel):
    """Kept apart from the batch's folder, whose name and files say nothing of the arm."""

    id: str
    job: Arm | Judging
    subjects: list[str]

    def folder(self, work: Path) -> Path:
        return work / "batches" / self.id

    def cases(self, work: Path) -> dict[Path, Subject]:
        """Returns each case by its folder in the batch."""
        known = {subject.id: subject for subject in subjects_of(work, self.job.part)}
        return {self.folder(work) / f"case-{number}": known[each] for number, each in enumerate(self.subjects, 1)}


def load_batches(work: Path) -> dict[str, Batch]:
    return {path.stem: Batch.model_validate_json(path.read_bytes()) for path in sorted(work.glob("plans/*.json"))}


def write_batches(work: Path, job: Arm | Judging, size: int) -> list[Batch]:
    if any((batch.job.part, batch.job.name) == (job.part, job.name) for batch in load_batches(work).values()):
        raise ClawsweepError(f"{job.name} already has batches for {job.part}", Exit.USAGE, "Choose another name.")
    batches = []
    for number, hand in enumerate(deal(subjects_of(work, job.part), size), 1):
        batch = Batch(id=f"{digest(job.part, job.name)[:6]}-{number}", job=job, subjects=[each.id for each in hand])
        for folder in batch.cases(work):
            folder.mkdir(parents=True)
        _write_task(work, batch)
        (work / "plans").mkdir(exist_ok=True)
        (work / "plans" / f"{batch.id}.json").write_text(batch.model_dump_json())
        batches.append(batch)
    return batches


def deal(subjects: Sequence[Subject], size: int) -> list[list[Subject]]:
    """Spreads each repository's cases out. Two that change one file never meet, as one could show the other's fix."""
    paths = {each.id: {(each.name, path) for path in changed_paths(each)} for each in subjects}
    hands: list[list[Subject]] = [[] for _ in range(math.ceil(len(subjects) / size))]
    # Those with the most relatives go first, while there is still room to keep them apart.
    relatives = {one: sum(bool(mine & other) for other in paths.values()) for one, mine in paths.items()}
    for subject in sorted(subjects, key=lambda each: (-relatives[each.id], each.name, each.id)):
        free = [hand for hand in hands if len(hand) < size and not any(paths[subject.id] & paths[o.id] for o in hand)]
        if free:
            min(free, key=lambda hand: (sum(other.name == subject.name for other in hand), len(hand))).append(subject)
        else:
            hands.append([subject])
    return [sorted(hand, key=lambda each: each.id) for hand in hands]


def _write_task(work: Path, batch: Batch) -> None:
    script = batch.folder(work) / "next"
    command = shlex.join([sys.executable, "-m", "bench.quality", "--work", str(work), "next", batch.id])
    script.write_text(f"#!/bin/sh\ncd {shlex.quote(str(Path(__file__).parents[2]))} && exec {command}\n")
    script.chmod(0o755)
    if isinstance(batch.job, Judging):
        parts = ["judge", "judge-audit" if batch.job.part == "audit" else "judge-change"]
    else:
        parts = ["review", *(["handoff"] if batch.job.program else [batch.job.kind, "findings"])]
    text = "\n".join((Path(__file__).with_name("prompts") / f"{part}.md").read_text() for part in [*parts, "rules"])
    script.with_name("TASK.md").write_text(Template(text).substitute(next=script, count=len(batch.subjects)))
