"""The steps of a sweep, one function for each subcommand of `clawsweep sweep`."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from clawsweep.bot.items import Item, oldest_open_items, open_items
from clawsweep.bot.models import require_ready
from clawsweep.bot.remote import remote_of
from clawsweep.bot.sweep.apply import Applier, ApplyOptions
from clawsweep.bot.sweep.checkout import Checkout, own_clone
from clawsweep.bot.sweep.dashboard import draw_dashboard, write_status
from clawsweep.bot.sweep.plan import deal, describe_plan, due_numbers
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.sweep.review import Batch, Reviewer, SweepModel, sweep_model
from clawsweep.bot.sweep.store import RecordStore, reconcile
from clawsweep.bot.target import Bot
from clawsweep.state.files import write_atomically
from clawsweep.text import json_text

__all__ = [
    "ApplyOptions",
    "RecordStore",
    "ReviewOptions",
    "Sweep",
    "SweepModel",
    "SweepResult",
    "set_status",
    "sweep_model",
]
_PAGES_FOR_DUPLICATES = 25  # where nothing is planned; all shards share one token's requests


@dataclass(frozen=True)
class ReviewOptions:
    """The flags of `sweep run` and `sweep review`."""

    target_dir: Path | None
    remote: str | None
    batch_size: int
    timeout_ms: int
    tools: bool
    apply_closures: bool
    applying: ApplyOptions


class SweepResult(NamedTuple):
    batch: Batch
    closed: int


@dataclass
class Sweep:
    """The sweep of one repository. Where a step takes `numbers`, None means the items that are due."""

    bot: Bot
    store: RecordStore
    max_pages: int
    dashboard_file: Path | None = None
    _scanned: list[Item] | None = None

    @property
    def readme(self) -> Path:
        return _readme(self.bot, self.dashboard_file)

    def plan(self, model: SweepModel, numbers: list[int] | None, batch_size: int, shard_count: int) -> dict[str, Any]:
        """Return the items to review, dealt to shards."""
        due = numbers or self._due(model, batch_size * shard_count)
        shards = deal(due, len(numbers) if numbers else batch_size, shard_count)
        return describe_plan(self.bot, model.policy, len(due), shards)

    def review(
        self,
        model: SweepModel,
        numbers: list[int] | None,
        options: ReviewOptions,
        artifact_dir: Path,
        shard_index: int,
        shard_count: int,
        only_due: bool,
    ) -> SweepResult:
        """Review one shard, and write its records into `artifact_dir`."""

        keep, size = partial(ItemRecord.write_into, folder=artifact_dir), options.batch_size
        with self._reviewer(model, options, artifact_dir, keep, only_due or not numbers) as reviewer:
            numbers = numbers or deal(self._due(model, size * shard_count), size, shard_count)[shard_index]
            shard = {"shard": shard_index, "shard_count": shard_count, "item_numbers": numbers}
            write_atomically(artifact_dir / "selection.json", json_text({"repository": self.bot.repo, **shard}))
            batch = reviewer.review(numbers)
        applier = Applier(self.bot, options.applying, keep, _show_nothing, artifact_dir / "apply-report.json")
        if options.apply_closures and not batch.github_failed:
            applier.apply(batch.reviewed)
        return SweepResult(batch, applier.closes)

    def run(self, model: SweepModel, numbers: list[int] | None, options: ReviewOptions) -> SweepResult:
        """Review a batch, save its records, close the proposals if asked, and redraw the dashboard."""
        store, applier = self.store, self._applier(options.applying)
        with self.bot.lock("sweep"):
            with self._reviewer(model, options, store.items_dir, store.save, not numbers) as reviewer:
                batch = reviewer.review(numbers or self._due(model, options.batch_size)[: options.batch_size])
            state = "Review waits for answers" if batch.waiting else "Review finished"
            write_status(self.readme, "Review stopped" if batch.stopped_by else state)
            if not batch.github_failed:
                if options.apply_closures:
                    applier.apply(batch.reviewed)
                self.redraw(reconciling=True)
        return SweepResult(batch, applier.closes)

    def apply_artifacts(self, folder: Path, *, reconciling: bool) -> dict[str, int]:
        """Save the records that shards left in `folder`, redraw the dashboard, and return the counts."""
        with self.bot.lock("sweep"):
            filed = self.store.merge_artifacts(folder)
            write_status(self.readme, "Review finished", [f"Records filed: {filed['filed']}"])
            return {**filed, **self.redraw(reconciling=reconciling)}

    def apply_decisions(self, options: ApplyOptions, *, dry_run: bool, dashboard: bool) -> Applier:
        """Close the stored proposals that pass every guard. The result holds what was done with each."""
        applier = self._applier(options, dry_run=dry_run, dashboard=dashboard)
        with self.bot.lock("sweep"):
            applier.apply(self.store.items.values())
            if dashboard and not dry_run:
                self.redraw(reconciling=False)
        return applier

    def reconcile(self, *, dry_run: bool) -> Counter[str]:
        """Move the records to match what is open on GitHub, and return the counts."""
        with self.bot.lock("sweep"):
            numbers = {item.number for item in open_items(self.bot.github, self.max_pages)}
            return reconcile(self.bot, self.store, numbers, dry_run=dry_run)

    def redraw(self, *, reconciling: bool) -> Counter[str]:
        """Redraw the dashboard, after moving records to match the same scan of GitHub if `reconciling`."""
        items = list(open_items(self.bot.github, self.max_pages))
        numbers = {item.number for item in items}
        counts = reconcile(self.bot, self.store, numbers) if reconciling else Counter(open=len(items))
        draw_dashboard(self.bot, self.store, items, self.readme)
        return counts

    def _due(self, model: SweepModel, room: int) -> list[int]:
        return due_numbers(self.bot, self.store, self._open_items(self.max_pages), model.policy, room)

    def _open_items(self, max_pages: int = _PAGES_FOR_DUPLICATES) -> list[Item]:
        """Return the open items of this run's first scan."""
        if self._scanned is None:
            self._scanned = oldest_open_items(self.bot.github, min(max_pages, self.max_pages))
        return self._scanned

    def _applier(self, options: ApplyOptions, *, dry_run: bool = False, dashboard: bool = True) -> Applier:
        show = partial(write_status, self.readme) if dashboard else _show_nothing
        return Applier(self.bot, options, self.store.save, show, self.bot.root / "apply-report.json", dry_run)

    @contextmanager
    def _reviewer(
        self,
        model: SweepModel,
        options: ReviewOptions,
        output: Path,
        keep: Callable[[ItemRecord], object],
        only_due: bool,
    ) -> Iterator[Reviewer]:
        bot, given = self.bot, options.target_dir
        require_ready(model.runner)
        if options.apply_closures:
            bot.allow_writes()
        with nullcontext(given) if given else own_clone(bot, remote_of(bot, options.remote)) as folder:
            checkout = Checkout(bot, folder)
            checkout.refuse_output_into(output)
            earlier = dict(self.store.items) if only_due else {}
            yield Reviewer(
                bot, checkout, model, earlier, keep, self._open_items, options.timeout_ms / 1000, options.tools
            )


def set_status(
    bot: Bot, dashboard_file: Path | None, state: str, details: tuple[str, ...], run_url: str | None
) -> Path:
    """Rewrite the dashboard's status block, and return the file's path."""
    write_status(readme := _readme(bot, dashboard_file), state, details, run_url)
    return readme


def _readme(bot: Bot, named: Path | None) -> Path:
    return (named or bot.root / "README.md").absolute()


def _show_nothing(state: str, details: list[str]) -> None:
    """Stand in for `write_status` where there is no dashboard."""
