"""The flags that `review` and `ci` share."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import IO, Any, NamedTuple, get_args

import click

from clawsweep.api.reviews import (
    MAX_REPORT_BYTES,
    ChangeChoice,
    Depth,
    FeatureChoice,
    LintReport,
    ReviewRequest,
    read_sarif,
)
from clawsweep.cli.change_options import change_options
from clawsweep.cli.provider_options import provider_options
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.enums import SEVERITIES, Mode, Severity
from clawsweep.state.runs import Shard
from clawsweep.text import decode

MAX_GUIDANCE_BYTES = 50_000
MAX_LIST_BYTES = 5_000_000


class ReviewFlags(NamedTuple):
    change: ChangeChoice | None
    everything: bool
    limit: int | None
    feature: tuple[str, ...]
    feature_list: str | None
    project: str | None
    shard: Shard | None
    depth: Depth
    intent: str | None
    lint_report: tuple[LintReport, ...]
    mode: Mode
    prompt_file: str | None
    no_verify: bool
    tools: bool
    fail_on: Severity | None
    accept_new_dismissals: bool
    provider: ProviderChoice

    @property
    def features(self) -> FeatureChoice | None:
        """The features that the flags name, if any."""
        ids = self.feature
        if self.feature_list is not None:
            if ids or self.project or self.change:
                raise click.UsageError("--feature-list excludes --feature, --project and the flags that name a change.")
            if not (ids := tuple(self.feature_list.split())):
                raise click.UsageError("--feature-list holds no feature id.")
        if self.change and (self.everything or self.shard):
            raise click.UsageError("--all and --shard review the whole repository, not a change.")
        choice = FeatureChoice(ids, self.project, self.limit, self.everything, self.shard)
        return None if choice == FeatureChoice() else choice

    def request(self, command: str, default: ChangeChoice, *, or_next_feature: bool = False) -> ReviewRequest:
        """The request that the flags make. `default` is the change to review when the flags select nothing."""
        change, features = self.change, self.features
        unselected = not (change or features)
        return ReviewRequest(
            change=default if unselected else change,
            features=features,
            provider=self.provider,
            depth=self.depth,
            intent=self.intent or "",
            lint_reports=self.lint_report,
            mode=self.mode,
            guidance=self.prompt_file or "",
            verify=not self.no_verify,
            tools=self.tools,
            fail_on=self.fail_on,
            accept_new_dismissals=self.accept_new_dismissals,
            command=command,
            args=tuple(sys.argv[1:]),
            or_next_feature=unselected and or_next_feature,
        )


def _text_up_to(most: int) -> Callable[[click.Context, click.Parameter, IO[bytes] | None], str | None]:
    def read(_context: click.Context, _parameter: click.Parameter, file: IO[bytes] | None) -> str | None:
        if file is None:
            return None
        if len(data := file.read(most + 1)) > most:
            raise click.BadParameter(f"it is over the limit of {most:,} bytes.")
        return decode(data)

    return read


def _intent(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is None or not value.startswith("@"):
        return value
    return _text_up_to(MAX_GUIDANCE_BYTES)(context, parameter, _FILE.convert(value[1:], parameter, context))


def _lint_reports(
    _context: click.Context, _parameter: click.Parameter, files: tuple[IO[bytes], ...]
) -> tuple[LintReport, ...]:
    return tuple(report for file in files for report in read_sarif(file.read(MAX_REPORT_BYTES + 1), file.name))


def _shard(_context: click.Context, _parameter: click.Parameter, value: str | None) -> Shard | None:
    if value is None:
        return None
    index, _, count = value.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count) <= 1000):
        raise click.BadParameter("write it as I/N, such as 2/4, with I from 1 to N and N up to 1000.")
    return Shard(index=int(index), count=int(count))


_FILE = click.File("rb")
_OPTIONS = (
    click.option("--all", "everything", is_flag=True, help="Review every feature, riskiest first."),
    click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Review the next N features that are due."),
    click.option("--feature", metavar="ID", multiple=True, help="Review this feature. May be repeated."),
    click.option("--feature-list", type=_FILE, callback=_text_up_to(MAX_LIST_BYTES), help="Feature ids, one a line."),
    click.option("--project", metavar="NAME_OR_ROOT", help="Only features of this package."),
    click.option("--shard", metavar="I/N", callback=_shard, help="Review the I-th of N even parts of the repository."),
    click.option(
        "--depth",
        type=click.Choice(get_args(Depth)),
        default="normal",
        help="quick looks nothing up; deep adds a second reviewer.",
    ),
    click.option("--intent", metavar="TEXT|@FILE", callback=_intent, help="What the change is meant to do."),
    click.option(
        "--lint-report",
        type=_FILE,
        multiple=True,
        callback=_lint_reports,
        help="A linter's SARIF; - is stdin. May be repeated.",
    ),
    click.option("--mode", type=click.Choice(get_args(Mode)), default="default", help="deslopify looks for cleanup."),
    click.option("--prompt-file", type=_FILE, callback=_text_up_to(MAX_GUIDANCE_BYTES), help="Guidance; - is stdin."),
    click.option("--no-verify", is_flag=True, help="Let a doubtful finding fail the gate with no second look."),
    click.option("--tools", is_flag=True, help="Let an agent read a private copy of the repository."),
    click.option("--fail-on", type=click.Choice(SEVERITIES), help="Exit 9 for an open finding at or above this."),
    click.option("--accept-new-dismissals", is_flag=True, help="Let dismissals that the change adds lift the gate."),
    click.option("--no-registry-verify", is_flag=True, hidden=True, expose_value=False),
)


def review_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, and passes them on as one argument, `flags: ReviewFlags`."""

    @wraps(command)
    def gather(**values: Any) -> Any:
        return command(flags=ReviewFlags(**{name: values.pop(name) for name in ReviewFlags._fields}), **values)

    decorated = change_options(provider_options(gather))
    for option in reversed(_OPTIONS):
        option(decorated)
    return decorated
