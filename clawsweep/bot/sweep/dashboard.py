"""Draws the dashboard and the status block in a README. The rest of that file is left as it is."""

import heapq
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from clawsweep.bot.items import Item, days_since
from clawsweep.bot.sweep.plan import NEW_ISSUE_DAYS, Priority, is_due, is_swept, may_be_active, priority_of
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.sweep.store import RecordStore
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.contents import encoded_like
from clawsweep.fix.worktree import content_of
from clawsweep.output import escape
from clawsweep.secrets import mask
from clawsweep.state.base import now
from clawsweep.state.files import write_atomically
from clawsweep.text import decode_exactly

_FRESH_DAYS = 7
_LATEST = 20
_CADENCES = {
    Priority.ACTIVE: "Daily: updated since review",
    Priority.PULL_REQUEST: "Daily: pull requests",
    Priority.NEW_ISSUE: f"Daily: issues under {NEW_ISSUE_DAYS} days old",
    Priority.QUIET_ISSUE: "Weekly: older issues",
}


def draw_dashboard(bot: Bot, store: RecordStore, items: Sequence[Item], path: Path) -> None:
    latest = heapq.nlargest(_LATEST, (store.closed | store.items).values(), key=lambda record: record.reviewed_at)
    policy = latest[0].review_policy if latest else ""
    swept = [(item, store.items.get(item.number)) for item in items if is_swept(bot, item)]
    due: dict[Priority, list[bool]] = {priority: [] for priority in Priority}
    for item, record in swept:
        priority = priority_of(item, may_be_active(item, record))
        due[priority].append(is_due(record, priority, policy))
    totals = [
        ("Unreviewed", sum(record is None for _, record in swept)),
        ("Left to maintainers", len(items) - len(swept)),
        ("Archived", len(store.closed)),
        ("Closed by the sweep", sum(record.action_taken == "closed" for record in store.closed.values())),
        ("Failed or stale", sum(record.review_status != "complete" for record in store.items.values())),
        ("Due now", sum(map(sum, due.values()))),
    ]
    coverage = [(_CADENCES[key], f"{len(flags) - sum(flags)}/{len(flags)}", sum(flags)) for key, flags in due.items()]
    parts = [
        f"## Backlog of [{escape.markdown(bot.repo)}]({bot.site})",
        _table(["Kind", "Open", f"Reviewed in {_FRESH_DAYS} days", "Proposed closes"], _by_kind(store, items)),
        _table(["Items", "Count"], totals),
        _table(["Cadence", "Up to date", "Due"], coverage),
        "### Latest reviews",
        _table(
            ["Item", "Title", "Outcome", "Status", "Reviewed"], [_row(bot, store, record, path) for record in latest]
        ),
    ]
    replace_part(path, "dashboard", "\n\n".join(parts))


def _by_kind(store: RecordStore, items: Sequence[Item]) -> Iterable[Sequence[object]]:
    for kind, name in (("issue", "Issues"), ("pull_request", "Pull requests")):
        numbers = [item.number for item in items if item.kind == kind]
        records = [store.items[number] for number in numbers if number in store.items]
        fresh = sum(each.review_status == "complete" and days_since(each.reviewed_at) < _FRESH_DAYS for each in records)
        yield name, len(numbers), fresh, sum(record.is_proposal for record in records)


def _row(bot: Bot, store: RecordStore, record: ItemRecord, readme: Path) -> Sequence[object]:
    folder = store.items_dir if record.number in store.items else store.closed_dir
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


def replace_part(path: Path, name: str, content: str) -> None:
    start, end = (f"<!-- clawsweeper-{name}:{edge} -->" for edge in ("start", "end"))
    text = decode_exactly(saved := content_of(path) or b"").text
    ending = "\r\n" if "\r\n" in text else "\n"
    if start not in text and end not in text:
        text = f"{text.rstrip()}{ending * 2 if text.strip() else ''}{start}{end}{ending}"
    before, _, rest = text.partition(start)
    if end not in rest or start in rest:
        raise ClawsweepError(f"{path} must hold {start} once, and then {end}", Exit.USAGE, "Repair or remove both.")
    part = f"{start}\n{content.strip()}\n{end}".replace("\n", ending)
    write_atomically(path.resolve(), encoded_like(saved, before + part + rest.partition(end)[2], "xmlcharrefreplace"))


def write_status(path: Path, state: str, details: Sequence[str] = (), run_url: str | None = None) -> None:
    run_url = run_url or _workflow_run()
    lines = [f"Updated: {now()}", f"State: {escape.markdown_line(state)}", *map(escape.markdown_line, details)]
    lines += [f"Run: <{run_url}>"] if run_url else []
    replace_part(path, "status", mask("\n\n".join(lines)))


def _workflow_run() -> str | None:
    site, repo, run = (os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    return f"{site}/{repo}/actions/runs/{run}" if site and repo and run else None
