import os
from typing import Any

import click

from clawsweep.api.worktree import warn_of_unfinished_fix
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.errors import ClawsweepError
from clawsweep.output import escape
from clawsweep.processes import find_program
from clawsweep.providers.catalog import AGENTS
from clawsweep.providers.health import program_version, provider_version, trial_call
from clawsweep.providers.parallel import in_parallel
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.secrets import mask
from clawsweep.state.dismissals import FILE, stored_dismissals
from clawsweep.state.features import Feature, Project
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run
from clawsweep.state.store import Store

_MISSING = "not found"


@click.command("doctor", cls=Command)
@provider_options
def command(provider: ProviderChoice) -> None:
    """Check git, gh, config and state, list the providers, and prove the chosen one with a tiny call."""
    session = Session()
    workspace = session.workspace
    runner = Runner(provider, workspace.config.provider, workspace.store.folder)
    warn_of_unfinished_fix(workspace)
    unreadable = _unreadable_records(workspace.store)
    versions = _provider_versions(runner.name)
    call, error = _try(runner)
    result: dict[str, Any] = {
        "root": str(workspace.root),
        "state": "ok" if workspace.store.folder.is_dir() else "missing",
        "provider": runner.name,
        "model": runner.model and mask(runner.model),
        "reasoningEffort": runner.reasoning_effort,
        "providerVersion": versions[runner.name],
        "secrets": "redacted",
        "call": call,
        "git": program_version(find_program("git")) or _MISSING,
        "repository": workspace.git is not None,
        "gh": program_version(find_program(os.environ.get("CLAWPATCH_GH") or "gh")) or _MISSING,
        "config": str(workspace.config_path or "defaults"),
        "invalidRecords": unreadable,
        "providers": versions,
        "usage": runner.usage.as_json(),
    }
    lists = [f"unreadable: {record['path']}: {record['cause']}" for record in unreadable]
    lists += [f"--provider {name}: {version or _MISSING}" for name, version in versions.items()]
    session.emit(result, "\n".join([scalar_lines(result), *map(escape.line, lists)]))
    if error:
        raise error


def _unreadable_records(store: Store) -> list[dict[str, str]]:
    store.get(Project, "project")
    for kind in (Feature, Finding, PatchAttempt, Run):
        store.all(kind)
    causes = dict(store.invalid)
    try:
        stored_dismissals(store)
    except ClawsweepError as error:
        causes[store.folder / FILE] = error.message
    return [{"path": str(path), "cause": mask(cause)} for path, cause in causes.items()]


def _provider_versions(chosen: str) -> dict[str, str | None]:
    versions: dict[str, str | None] = dict.fromkeys([*AGENTS, "openai", "handoff", chosen])
    for name, version in in_parallel(list(versions), provider_version, len(versions)):
        if isinstance(version, ClawsweepError):
            raise version
        versions[name] = version
    return versions


def _try(runner: Runner) -> tuple[str, ClawsweepError | None]:
    if runner.name in ("handoff", "none"):
        return "not needed", None
    try:
        trial_call(runner)
    except ClawsweepError as error:
        error.hint = error.hint if "doctor" not in error.hint else ""
        return "failed", error
    return "ok", None
