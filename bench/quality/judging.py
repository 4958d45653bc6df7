"""Has the pooled findings of a case grouped and labelled blind, and only then matched with the later fix."""

import random
import re
import shutil
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from bench.quality.answering import read_answer
from bench.quality.arms import BadAnswer, Reported, result_of, run_folder
from bench.quality.batches import Judging
from bench.quality.cases import Subject
from clawsweep.text import squeeze

Label = Literal["serious", "minor", "useful", "trivial", "wrong"]
_TELLTALES = re.compile(r"`|\*\*(?=\w)|(?<=[\w:.])\*\*|^\W*(?:critical|high|medium|low|minor|nit|P\d)\s*[]:)]", re.I)


class Group(BaseModel):
    findings: list[int]  # numbers in the pool, from 1
    cause: str
    reason: str
    label: Label


class Labels(BaseModel):
    groups: list[Group]


class Match(BaseModel):
    group: int | None  # its number, from 1
    reason: str


def pool(judging: Judging, subject: Subject) -> list[tuple[str, Reported]]:
    """Returns every arm's findings with the arm's name, in a random order that is the same each time."""
    found = [(arm, each) for arm in sorted(judging.arms) for each in result_of(subject, judging.part, arm).findings]
    random.Random(subject.id).shuffle(found)
    return found


def labels_path(judging: Judging, subject: Subject) -> Path:
    return run_folder(subject, judging.part, judging.name) / "labels.json"


def match_path(judging: Judging, subject: Subject) -> Path:
    return labels_path(judging, subject).with_name("match.json")


def label(judging: Judging, subject: Subject, folder: Path) -> Labels | str:
    """Returns the labels, or what the judge must do first."""
    findings, answer = pool(judging, subject), folder / "labels.json"
    if not findings:
        return Labels(groups=[])
    if not answer.is_file():
        entries = (_uniform(number, finding) for number, (_, finding) in enumerate(findings, 1))
        (folder / "findings.txt").write_text("\n".join(entries))
        return f"Checkout: {subject.checkout}\nRead: {folder / 'findings.txt'}\nAnswer: {answer}"
    labels = read_answer(answer, Labels)
    if sorted(number for group in labels.groups for number in group.findings) != list(range(1, len(findings) + 1)):
        raise BadAnswer(f"In {answer}, each finding from 1 to {len(findings)} must be in exactly one group.")
    return labels


def match(judging: Judging, subject: Subject, folder: Path) -> Match | str:
    """Returns the group that is the shipped bug, or what the judge must do first."""
    groups, answer = read_answer(labels_path(judging, subject), Labels).groups, folder / "match.json"
    if not (subject.case.fix and groups):
        return Match(group=None, reason="There is nothing to match.")
    if not answer.is_file():
        shutil.copyfile(subject.fix_patch, folder / "fix.patch")
        listed = "".join(f"Group {n} (findings {g.findings}): {g.cause}\n" for n, g in enumerate(groups, 1))
        return (
            f"Your labels are final. A later commit fixed this bug: {subject.case.bug}\nRead: {folder / 'fix.patch'}\n"
            f"{listed}Which group, if any, reports that bug? It must name the same fault, not just the same lines.\n"
            f'Write {{"reason": "one sentence", "group": its number or null}}.\nAnswer: {answer}'
        )
    found = read_answer(answer, Match)
    if found.group is not None and not 1 <= found.group <= len(groups):
        raise BadAnswer(f"In {answer}, group must be null or from 1 to {len(groups)}.")
    return found


def _uniform(number: int, finding: Reported) -> str:
    title, explanation = (squeeze(_TELLTALES.sub("", text)) for text in (finding.title, finding.explanation))
    return f"{number}. {finding.place}\n{title.rstrip('.')}. {explanation}\n"
