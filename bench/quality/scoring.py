"""Counts what each arm found, and lists what one arm got wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.quality.answering import read_answer
from bench.quality.arms import Reported, result_of
from bench.quality.batches import Judging
from bench.quality.cases import Subject, subjects_of
from bench.quality.judging import Group, Labels, Match, labels_path, match_path, pool
from clawsweep.errors import ClawsweepError, Exit

_DEFECTS = ("serious", "minor")
_NOISE = ("trivial", "wrong")


@dataclass(frozen=True)
class _Cause:
    """A judged group, with its findings by arm."""

    subject: Subject
    group: Group
    shipped: bool
    findings: list[tuple[str, Reported]]

    def of(self, arm: str) -> list[Reported]:
        return [finding for name, finding in self.findings if name == arm]


def table(work: Path, judging: Judging, rival: str, baseline: str) -> str:
    """Returns a Markdown table. Misses are compared with those of `rival`, and bytes with those of `baseline`."""
    subjects, causes = subjects_of(work, judging.part), list(_causes(work, judging))
    counts = {arm: _count(causes, arm) + _cost(subjects, judging, arm) for arm in judging.arms}
    bugs = sum(subject.case.fix is not None for subject in subjects)
    nothing: Counter[str] = Counter()
    columns = [
        _column(count, bugs, counts.get(rival, nothing), counts.get(baseline, nothing)) for count in counts.values()
    ]
    rows = [
        ["", *counts],
        ["---"] * (len(counts) + 1),
        *([row, *(each[row] for each in columns)] for row in columns[0]),
    ]
    heading = f"{judging.part}: {len(subjects)} cases. Misses are against {rival}, bytes against {baseline}.\n\n"
    return heading + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def mistakes(work: Path, judging: Judging, arm: str) -> Iterator[str]:
    """Yields the defects that the arm missed or did not show in full, and its wrong or trivial findings."""
    causes = list(_causes(work, judging))
    for subject in subjects_of(work, judging.part):
        yield f"\n## {subject.id} {subject.checkout}"
        own = [cause for cause in causes if cause.subject == subject]
        if subject.case.bug and not any(cause.shipped and cause.of(arm) for cause in own):
            yield f"- MISSED the shipped bug: {subject.case.bug}"
        for cause in own:
            group, mine = cause.group, cause.of(arm)
            if group.label in _DEFECTS and not mine:
                finders, example = ", ".join(sorted({name for name, _ in cause.findings})), cause.findings[0][1]
                yield f"- MISSED {group.label}, found by {finders}, at {example.place}: {group.cause} {group.reason}"
            elif group.label == "serious" and not any(finding.in_full for finding in mine):
                yield f"- UNDERRATED ({mine[0].rating}) at {mine[0].place}: {group.cause}"
            elif group.label in _NOISE:
                for each in mine:
                    yield f"- {group.label.upper()} ({each.rating}) at {each.place}: {each.title}. {group.reason}"


def _causes(work: Path, judging: Judging) -> Iterator[_Cause]:
    for subject in subjects_of(work, judging.part):
        if not match_path(judging, subject).is_file():
            raise ClawsweepError(f"case {subject.id} is not judged yet for {', '.join(judging.arms)}", Exit.USAGE)
        findings, shipped = pool(judging, subject), read_answer(match_path(judging, subject), Match).group
        for number, group in enumerate(read_answer(labels_path(judging, subject), Labels).groups, 1):
            yield _Cause(subject, group, number == shipped, [findings[each - 1] for each in group.findings])


def _count(causes: Sequence[_Cause], arm: str) -> Counter[str]:
    count: Counter[str] = Counter()
    for cause in causes:
        label, mine = cause.group.label, cause.of(arm)
        in_full = sum(finding.in_full for finding in mine)
        for kind in (label, *["defect"] * (label in _DEFECTS), *["shipped"] * cause.shipped):
            count.update({kind: 1, f"{kind} found": int(bool(mine)), f"{kind} in full": int(bool(in_full))})
        count.update({"findings": len(mine), f"{label} findings": len(mine), "full": in_full, f"{label} full": in_full})
        count["full without a fix"] += 0 if cause.subject.case.fix else in_full
    return count


def _cost(subjects: Sequence[Subject], judging: Judging, arm: str) -> Counter[str]:
    costs = (result_of(subject, judging.part, arm).cost for subject in subjects)
    return sum((Counter(cost.model_dump()) for cost in costs if cost), Counter())


def _column(count: Counter[str], bugs: int, rival: Counter[str], baseline: Counter[str]) -> dict[str, str]:
    missed, rival_missed = (each["defect"] - each["defect found"] for each in (count, rival))
    costs = {
        "Input bytes beyond the previous round's prefix": f"{count['new_bytes']:,}",
        "The same, against the baseline": _ratio(count["new_bytes"], baseline["new_bytes"]),
        "All input bytes": f"{count['all_bytes']:,}",
        "Rounds; calls": f"{count['rounds']}; {count['calls']}",
    }
    return {
        "Pooled defects found": _share(count["defect found"], count["defect"]),
        "Pooled defects missed": str(missed),
        "The same, as a share of the rival's misses": _ratio(missed, rival_missed),
        "Shipped bugs caught": _share(count["shipped found"], bugs),
        "Shipped bugs shown in full": _share(count["shipped in full"], bugs),
        "Serious defects found": _share(count["serious found"], count["serious"]),
        "Serious defects shown in full": _share(count["serious in full"], count["serious"]),
        "Among findings shown in full: trivial or wrong": _share(
            count["trivial full"] + count["wrong full"], count["full"]
        ),
        "Among findings shown in full: wrong": _share(count["wrong full"], count["full"]),
        "Findings shown in full on commits that no fix names": str(count["full without a fix"]),
        "All findings": str(count["findings"]),
        "Of those: useful; trivial; wrong": "; ".join(str(count[f"{each} findings"]) for each in ("useful", *_NOISE)),
    } | (costs if count["calls"] else dict.fromkeys(costs, "-"))


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.1%})" if whole else "")


def _ratio(mine: int, theirs: int) -> str:
    return f"{mine / theirs:.2f}" if theirs else "-"
