"""Checking the set-up, and choosing a provider."""

import os
from dataclasses import dataclass
from pathlib import Path

from clawsweep.errors import ClawsweepError
from clawsweep.processes import find_program
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.providers import catalog
from clawsweep.providers.agents import program_version
from clawsweep.providers.base import Answer, Tool
from clawsweep.providers.catalog import installed_providers
from clawsweep.providers.choosing import chosen_name, remember
from clawsweep.providers.parallel import in_parallel
from clawsweep.providers.prompts import prompt_text
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.secrets import mask
from clawsweep.state.dismissals import FILE, stored_dismissals
from clawsweep.state.enums import Severity
from clawsweep.state.features import Feature, Project
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run, Usage
from clawsweep.state.store import Store
from clawsweep.workspace import Workspace

__all__ = ["Health", "chosen_name", "doctor", "installed_providers", "remember"]


@dataclass(frozen=True)
class Health:
    """What `doctor` found. A version is None where the program is missing."""

    provider: str
    model: str | None
    reasoning_effort: str | None
    call: str  # "ok", "failed" or "not needed"
    error: ClawsweepError | None  # why the call failed
    abilities: dict[str, str]  # what the call showed that the provider can do
    usage: Usage
    git_version: str | None
    gh_version: str | None
    provider_versions: dict[str, str | None]
    unreadable_records: dict[Path, str]  # with the cause of each


class Remark(Answer):
    severity: Severity
    line: int | None


class Ready(Answer):
    """The trial call's answer. `remarks` has the shapes of a review's schema, which some servers refuse."""

    ready: bool
    remarks: tuple[Remark, ...] = ()


class Ping(Answer):
    word: str


def doctor(workspace: Workspace, *, provider: ProviderChoice | None = None, progress: Listener = ignore) -> Health:
    """Checks the programs and the stored records, and proves the provider with one small call.

    A version proves no login, so the call is real. Like a review's, it carries a schema and offers a tool.
    """
    runner = Runner(provider or ProviderChoice(), workspace.config.provider, workspace.store.folder)
    versions = _provider_versions(runner.name)
    call, error, abilities = "not needed", None, {}
    if runner.name not in ("handoff", "none"):
        progress(Progress("calling", {"provider": runner.name}))
        try:
            call, abilities = "ok", _trial_call(runner)
        except ClawsweepError as failed:
            failed.hint = failed.hint if "doctor" not in failed.hint else ""
            call, error = "failed", failed
    return Health(
        provider=runner.name,
        model=runner.model and mask(runner.model),
        reasoning_effort=runner.reasoning_effort,
        call=call,
        error=error,
        abilities=abilities,
        usage=runner.usage,
        git_version=program_version(find_program("git")),
        gh_version=program_version(find_program(os.environ.get("CLAWPATCH_GH") or "gh")),
        provider_versions=versions,
        unreadable_records=_unreadable_records(workspace.store),
    )


def _trial_call(runner: Runner) -> dict[str, str]:
    pings: list[Ping] = []

    def ping(given: Ping) -> str:
        pings.append(given)
        return "The tool works."

    runner.ask("doctor", prompt_text("doctor"), Ready, tools=[Tool("ping", "Checks that tools work.", Ping, ping)])
    if pings:
        lookups = "as tools"
    elif runner.takes_tools and runner.abilities.get("tools") != "refused":
        lookups = "as further rounds, or as tools, which the model did not try"
    else:
        lookups = "as further rounds"
    return {**runner.abilities, "lookups": lookups}


def _provider_versions(chosen: str) -> dict[str, str | None]:
    versions: dict[str, str | None] = dict.fromkeys([*catalog.AGENTS, "openai", "handoff", chosen])
    for name, version in in_parallel(list(versions), _provider_version, len(versions)):
        if isinstance(version, ClawsweepError):
            raise version
        versions[name] = version
    return versions


def _provider_version(name: str) -> str | None:
    if name not in catalog.NAMES or not catalog.is_present(name):
        return None
    if find := catalog.load(name).program:
        return program_version(find())
    if name == "openai":
        import openai

        return f"SDK {openai.__version__}"
    return "built in"


def _unreadable_records(store: Store) -> dict[Path, str]:
    store.get(Project, "project")
    for kind in (Feature, Finding, PatchAttempt, Run):
        store.all(kind)
    causes = dict(store.invalid)
    try:
        stored_dismissals(store)
    except ClawsweepError as error:
        causes[store.folder / FILE] = error.message
    return {path: mask(cause) for path, cause in causes.items()}
