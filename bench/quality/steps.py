"""Moves a batch on by one step, for the model that works through it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from bench.quality import answering, judging, relay
from bench.quality.arms import BadAnswer, result_path
from bench.quality.batches import Batch, Judging
from bench.quality.programs import Program

# A case's folder, the file that keeps the outcome, and a call that returns the outcome or what must be done first.
Step = tuple[Path, Path, Callable[[], BaseModel | str]]


def next_step(work: Path, batch: Batch) -> str:
    """Takes in the answers that are there, and returns what to do next. An outcome that is kept never changes."""
    for folder, kept, advance in _steps(work, batch):
        if kept.is_file():
            continue
        try:
            outcome = advance()
        except BadAnswer as error:
            outcome = str(error)
        if isinstance(outcome, str):
            return f"{folder.name} of {len(batch.subjects)}\n{outcome}"
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(outcome.model_dump_json())
    return "All done."


def progress(work: Path, batch: Batch) -> str:
    finished = [kept.is_file() for _, kept, _ in _steps(work, batch)]
    return "done" if all(finished) else f"{sum(finished)}/{len(finished)}"


def _steps(work: Path, batch: Batch) -> Iterator[Step]:
    job, cases = batch.job, batch.cases(work).items()
    if isinstance(job, Judging):
        # No fix is shown until every case of the batch is labelled.
        for path, step in ((judging.labels_path, judging.label), (judging.match_path, judging.match)):
            yield from ((folder, path(job, subject), partial(step, job, subject, folder)) for folder, subject in cases)
        return
    for folder, subject in cases:
        kept = result_path(subject, job.part, job.name)
        if job.program:
            yield folder, kept, partial(relay.advance, Program(job, subject), folder)
        else:
            yield folder, kept, partial(answering.advance, job, subject, folder)
