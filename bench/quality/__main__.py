"""Measures review quality on bugs that really shipped. Run it from the project's root.

    python -m bench.quality --work DIR build CLONE...
    python -m bench.quality --work DIR arm tuning new --kind clawsweep --program clawsweep --flags='--depth deep'
    python -m bench.quality --work DIR arm tuning agent --kind agent
    python -m bench.quality --work DIR judge tuning new agent
    python -m bench.quality --work DIR score tuning new agent

`arm` and `judge` print one TASK.md for each batch. Tell a fresh model to read and do it, and nothing more.
"""

import argparse
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.quality.arms import KINDS, Arm, result_of
from bench.quality.batches import MOST_CASES, Judging, load_batches, write_batches
from bench.quality.cases import PARTS, subjects_of
from bench.quality.checkouts import build
from bench.quality.scoring import mistakes, table
from bench.quality.steps import next_step, progress
from clawsweep.errors import ClawsweepError, Exit


def _build(work: Path, options: argparse.Namespace) -> Iterator[str]:
    """Builds the checkouts from full clones, each named as its repository."""
    work.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(options.cases, work / "cases.json")
    clones = {clone.name.removesuffix(".git"): clone for clone in options.clones}
    for part in PARTS:
        subjects = subjects_of(work, part)
        for subject in subjects:
            if subject.name not in clones:
                raise ClawsweepError(f"no clone of {subject.case.repository} is called {subject.name}", Exit.USAGE)
            build(subject, clones[subject.name])
        yield f"{part}: {len(subjects)} checkouts"


def _arm(work: Path, options: argparse.Namespace) -> Iterator[str]:
    """Writes the batches of one reviewer."""
    program, is_audit = shlex.split(options.program), options.part == "audit"
    if bool(program) != (options.kind in ("clawsweep", "clawpatch")):
        raise ClawsweepError("clawsweep and clawpatch need --program, and the other kinds take none", Exit.USAGE)
    if options.kind != "clawsweep" and is_audit != (options.kind == "clawpatch"):
        raise ClawsweepError(f"the kind {options.kind} does not run on {options.part}", Exit.USAGE)
    if program:
        if not (found := shutil.which(program[0])):
            raise ClawsweepError(f"{program[0]} is not a program", Exit.USAGE)
        program[0] = str(Path(found).absolute())
    arm = Arm(
        name=options.name, part=options.part, kind=options.kind, program=program, flags=shlex.split(options.flags)
    )
    return _tasks(work, arm, options.size)


def _judge(work: Path, options: argparse.Namespace) -> Iterator[str]:
    """Writes the batches that judge the pooled findings of finished arms."""
    for subject in subjects_of(work, options.part):
        for arm in options.arms:
            result_of(subject, options.part, arm)
    return _tasks(work, Judging(part=options.part, arms=options.arms), options.size)


def _tasks(work: Path, job: Arm | Judging, size: int) -> Iterator[str]:
    return (str(batch.folder(work) / "TASK.md") for batch in write_batches(work, job, size))


def _next(work: Path, options: argparse.Namespace) -> Iterator[str]:
    """Takes in a batch's answers and says what to do next. The answering model runs this."""
    yield next_step(work, load_batches(work)[options.batch])


def _status(work: Path, options: argparse.Namespace) -> Iterator[str]:
    """Lists every batch with its progress."""
    for batch in sorted(load_batches(work).values(), key=lambda batch: (batch.job.part, batch.job.name)):
        yield f"{batch.job.part} {batch.job.name} {progress(work, batch)} {batch.folder(work) / 'TASK.md'}"


def _score(work: Path, options: argparse.Namespace) -> Iterator[str]:
    """Prints the table for arms that were judged together, or the mistakes of one of them."""
    judging = Judging(part=options.part, arms=options.arms)
    if options.mistakes is None:
        yield table(work, judging, options.rival, options.baseline)
    elif options.mistakes in judging.arms:
        yield from mistakes(work, judging, options.mistakes)
    else:
        raise ClawsweepError(f"{options.mistakes} is not one of the arms", Exit.USAGE)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="the folder of checkouts, batches and results")
    subparsers, commands = parser.add_subparsers(required=True), {}
    for run in (_build, _arm, _judge, _next, _status, _score):
        name = run.__name__.lstrip("_")
        commands[name] = subparsers.add_parser(name, help=run.__doc__)
        commands[name].set_defaults(run=run)
    commands["build"].add_argument("clones", type=Path, nargs="+")
    commands["build"].add_argument("--cases", type=Path, default=Path(__file__).with_name("cases.json"))
    for name in ("arm", "judge", "score"):
        commands[name].add_argument("part", choices=PARTS)
    for name in ("arm", "judge"):
        sizes = range(1, MOST_CASES + 1)
        commands[name].add_argument("--size", type=int, choices=sizes, default=MOST_CASES, help="cases in a batch")
    for name in ("judge", "score"):
        commands[name].add_argument("arms", nargs="+")
    commands["arm"].add_argument("name")
    commands["arm"].add_argument("--kind", choices=KINDS, required=True)
    commands["arm"].add_argument("--program", default="", help="the command that starts it")
    commands["arm"].add_argument("--flags", default="", help="more flags for its `review`")
    commands["next"].add_argument("batch")
    commands["score"].add_argument("--rival", default="agent", help="the arm that misses are compared with")
    commands["score"].add_argument("--baseline", default="old", help="the arm that bytes are compared with")
    commands["score"].add_argument("--mistakes", metavar="ARM", help="list its misses and its noise instead")
    return parser


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    try:
        for line in options.run(options.work.resolve(), options):
            print(line)
    except ClawsweepError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
