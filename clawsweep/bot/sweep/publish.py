"""What follows a change of records: reconciling them and redrawing the dashboard, from one scan."""

from collections import Counter
from pathlib import Path

from clawsweep.bot.items import open_items
from clawsweep.bot.sweep.dashboard import draw_dashboard
from clawsweep.bot.sweep.reconcile import reconcile
from clawsweep.bot.sweep.store import Shelf
from clawsweep.bot.target import Bot


def readme_of(bot: Bot, named: Path | None) -> Path:
    return (named or bot.root / "README.md").absolute()


def publish(bot: Bot, shelf: Shelf, max_pages: int, readme: Path, *, reconciling: bool = True) -> Counter[str]:
    items = list(open_items(bot.github, max_pages))
    counts = reconcile(bot, shelf, {item.number for item in items}) if reconciling else Counter(open=len(items))
    draw_dashboard(bot, shelf, items, readme)
    return counts
