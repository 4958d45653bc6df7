"""The backlog in figures, for the README."""

import heapq
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from clawsweep.bot.items import Item, days_since
from clawsweep.bot.sweep.cadence import NEW_ISSUE_DAYS, Priority, is_due, may_be_active, priority_of
from clawsweep.bot.sweep.plan import is_swept
from clawsweep.bot.sweep.readme import replace_part
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.sweep.store import Shelf
from clawsweep.bot.target import Bot
from clawsweep.output import escape

_FRESH_DAYS = 7
_LATEST = 20
_CADENCES = {
    Priority.ACTIVE: "Daily: updated since review",
    Priority.PULL_REQUEST: "Daily: pull requests",
    Priority.NEW_ISSUE: f"Daily: issues under {NEW_ISSUE_DAYS} days old",
    Priority.QUIET_ISSUE: "Weekly: older issues",
}


def draw_dashboard(bot: Bot, shelf: Shelf, items: Sequence[Item], path: Path) -> None:
    latest = heapq.nlargest(_LATEST, (shelf.closed | shelf.items).values(), key=lambda record: record.reviewed_at)
    policy = latest[0].review_policy if latest else ""
    swept = [(item, shelf.items.get(item.number)) for item in items if is_swept(bot, item)]
    due: dict[Priority, list[bool]] = {priority: [] for priority in Priority}
    for item, record in swept:
        priority = priority_of(item, may_be_active(item, record))
        due[priority].append(is_due(record, priority, policy))
    totals = [
        ("Unreviewed", sum(record is None for _, record in swept)),
        ("Left to maintainers", len(items) - len(swept)),
        ("Archived", len(shelf.closed)),
        ("Closed by the sweep", sum(record.action_taken == "closed" for record in shelf.closed.values())),
        ("Failed or stale", sum(record.review_status != "complete" for record in shelf.items.values())),
        ("Due now", sum(map(sum, due.values()))),
    ]
    coverage = [(_CADENCES[key], f"{len(flags) - sum(flags)}/{len(flags)}", sum(flags)) for key, flags in due.items()]
    parts = [
        f"## Backlog of [{escape.markdown(bot.repo)}]({bot.site})",
        _table(["Kind", "Open", f"Reviewed in {_FRESH_DAYS} days", "Proposed closes"], _by_kind(shelf, items)),
        _table(["Items", "Count"], totals),
        _table(["Cadence", "Up to date", "Due"], coverage),
        "### Latest reviews",
        _table(
            ["Item", "Title", "Outcome", "Status", "Reviewed"], [_row(bot, shelf, record, path) for record in latest]
        ),
    ]
    replace_part(path, "dashboard", "\n\n".join(parts))


def _by_kind(shelf: Shelf, items: Sequence[Item]) -> Iterable[Sequence[object]]:
    for kind, name in (("issue", "Issues"), ("pull_request", "Pull requests")):
        numbers = [item.number for item in items if item.kind == kind]
        records = [shelf.items[number] for number in numbers if number in shelf.items]
        fresh = sum(each.review_status == "complete" and days_since(each.reviewed_at) < _FRESH_DAYS for each in records)
        yield name, len(numbers), fresh, sum(record.is_proposal for record in records)


def _row(bot: Bot, shelf: Shelf, record: Record, readme: Path) -> Sequence[object]:
    folder = shelf.items_dir if record.number in shelf.items else shelf.closed_dir
    link = quote(Path(os.path.relpath(folder / f"{record.number}.md", readme.parent)).as_posix())
    return (
        f"[#{record.number}]({bot.site}/issues/{record.number})",
        escape.markdown_line(record.title[:100]),
        f"[{escape.markdown_line(record.action_taken)}]({link})",
        record.review_status,
        record.reviewed_at[:16].replace("T", " "),
    )


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [head, ["---"] * len(head), *rows])
