"""The flags that the subcommands of `clawsweep sweep` share."""

import re
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from clawsweep.bot.items import MAX_PAGES
from clawsweep.bot.sweep.run import ApplyOptions, RecordStore, ReviewOptions, Sweep, sweep_model
from clawsweep.bot.target import Bot
from clawsweep.cli.bot_options import (
    COUNT,
    PATH,
    Callback,
    option,
    remote_option,
    store_options,
    with_options,
)
from clawsweep.cli.provider_options import provider_options

_AMOUNT = click.IntRange(min=0)
_DAYS = click.FloatRange(min=0)
batch_size = option("--batch-size", type=COUNT, default=5, help="Items for each shard.")
dashboard_file = option("--dashboard-file", type=PATH, help="The file with the dashboard.  [default: README.md]")


def sweep_options(command: Callback) -> Callback:
    """Add `store_options` and `--max-pages`, and pass on `sweep: Sweep` in place of the bot and its store."""

    @wraps(command)
    def gather(bot: Bot, store: RecordStore, max_pages: int, dashboard_file: Path | None = None, **values: Any) -> Any:
        return command(sweep=Sweep(bot, store, max_pages, dashboard_file), **values)

    pages = option("--max-pages", type=COUNT, default=MAX_PAGES, help="Pages of 100 open items to read at most.")
    return store_options(with_options(gather, pages))


def model_options(command: Callback) -> Callback:
    """Add the flags for the model and the items, and pass on `model: SweepModel` and the named `numbers`."""

    @wraps(command)
    def gather(**values: Any) -> Any:
        flags = map(values.pop, ("provider", "codex_model", "codex_reasoning_effort", "codex_service_tier"))
        model = sweep_model(values["sweep"].bot, *flags)
        return command(model=model, numbers=_numbers(values.pop("item_number"), values.pop("item_numbers")), **values)

    with_options(
        gather,
        option("--item-number", type=COUNT, help="This item, whether or not it is due."),
        option("--item-numbers", metavar="N,N", help="These items, whether or not they are due."),
        option("--codex-model", metavar="NAME", help="Codex's model.  [default: gpt-5.5]"),
        option("--codex-reasoning-effort", type=click.Choice(["low", "medium", "high"]), help="[default: medium]"),
        option("--codex-service-tier", type=click.Choice(["default", "fast"]), default="fast"),
    )
    return provider_options(gather)


def apply_options(command: Callback) -> Callback:
    """Add the flags for closing, and pass on `applying: ApplyOptions`."""

    kinds = click.Choice(["issue", "pr", "pull_request", "all"])
    return with_options(
        _gathering(command, "applying", ApplyOptions),
        option("--limit", type=_AMOUNT, default=20, help="New closes at most."),
        option("--apply-kind", type=kinds, default="issue", help="What may be closed."),
        option("--apply-min-age-days", type=_DAYS, default=0, help="The least age of a proposal."),
        option("--min-age-days", type=_DAYS, default=0, help="The least age of an item."),
        option("--close-delay-ms", type=_AMOUNT, default=5000, help="The pause after a close."),
        option("--processed-limit", type=COUNT, help="Proposals to check.  [default: twice --limit, at least 50]"),
        option("--checkpoint-size", type=COUNT, default=20, help="Proposals between reports of progress."),
    )


def review_options(command: Callback) -> Callback:
    """Add the flags for reviewing, and pass on `options: ReviewOptions`."""
    checkout = ("--target-dir", "--openclaw-dir", "target_dir")
    gather = with_options(
        _gathering(command, "options", ReviewOptions),
        option(*checkout, type=PATH, envvar="CLAWSWEEPER_TARGET_DIR", help="A clean clone.  [default: fetch one]"),
        remote_option,
        batch_size,
        option("--codex-timeout-ms", "--timeout-ms", "timeout_ms", type=COUNT, default=600_000, help="For each item."),
        option("--tools", is_flag=True, help="Let an agent read a private copy of the whole checkout."),
        option(
            "--apply-closures", is_flag=True, envvar="CLAWSWEEPER_APPLY_CLOSURES", help="Close what passes every guard."
        ),
    )
    return apply_options(gather)


def _gathering(command: Callback, name: str, kind: type[ApplyOptions | ReviewOptions]) -> Callback:
    @wraps(command)
    def gather(**values: Any) -> Any:
        gathered = kind(**{field.name: values.pop(field.name) for field in fields(kind)})
        return command(**{name: gathered}, **values)

    return gather


def _numbers(one: int | None, several: str | None) -> list[int] | None:
    if several is None:
        return [one] if one else None
    words = several.replace(",", " ").split()
    if not words or not all(re.fullmatch(r"#?[1-9][0-9]{0,8}", word) for word in words):
        raise click.UsageError("--item-numbers takes numbers with commas between them, such as 12,40.")
    return list(dict.fromkeys([*([one] if one else []), *(int(word.lstrip("#")) for word in words)]))
