"""`clawsweep doctor`."""

from typing import Any

import click

from clawsweep.api.health import Health, doctor
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape
from clawsweep.providers.settings import ProviderChoice

_MISSING = "not found"


@click.command("doctor", cls=Command)
@click.option("--choose", is_flag=True, help="Pick your provider again, or remember the one that --provider names.")
@provider_options
def command(provider: ProviderChoice, choose: bool) -> None:  # `provider_options` acts on `choose`
    """Check git, gh, config and state, list the providers, and prove the chosen one with a tiny call."""
    session = Session()
    workspace = session.workspace
    health = doctor(workspace, provider=provider)
    result: dict[str, Any] = {
        "root": str(workspace.root),
        "state": "ok" if workspace.store.folder.is_dir() else "missing",
        "provider": health.provider,
        "model": health.model,
        "reasoningEffort": health.reasoning_effort,
        "providerVersion": health.provider_versions[health.provider],
        "secrets": "redacted",
        "call": health.call,
        "git": health.git_version or _MISSING,
        "repository": workspace.git is not None,
        "gh": health.gh_version or _MISSING,
        "config": str(workspace.config_path or "defaults"),
        "invalidRecords": [{"path": str(path), "cause": cause} for path, cause in health.unreadable_records.items()],
        "providers": health.provider_versions,
        "abilities": health.abilities,
        "usage": health.usage.as_json(),
    }
    text = _for_terminal(result, health, session.color) if session.on_terminal else _for_pipe(result, health)
    session.emit(result, text)
    if health.error:
        raise health.error


def _for_pipe(result: dict[str, Any], health: Health) -> str:
    lines = [f"unreadable: {path}: {cause}" for path, cause in health.unreadable_records.items()]
    lines += [f"--provider {name}: {version or _MISSING}" for name, version in health.provider_versions.items()]
    lines += [f"{ability}: {value}" for ability, value in health.abilities.items()]
    return "\n".join([scalar_lines(result), *map(escape.line, lines)])


def _for_terminal(result: dict[str, Any], health: Health, color: bool) -> str:
    others = {name: version for name, version in health.provider_versions.items() if name != health.provider}
    verdict = {"ok": "works", "failed": "does not work", "not needed": "needs no check"}[health.call]
    sections = {
        f"The provider {health.provider} {verdict}": {
            "version": result["providerVersion"] or _MISSING,
            "model": health.model or "its default",
            "effort": health.reasoning_effort,
            **health.abilities,
        },
        "This project": {
            "root": result["root"] + ("" if result["repository"] else " (not a git repository)"),
            "config": result["config"],
            "state": "ok" if result["state"] == "ok" else "none yet; the first review makes it",
            "git": result["git"],
            "gh": health.gh_version or f"{_MISSING}; open-pr needs it",
        },
        "Records that cannot be read": {str(path): cause for path, cause in health.unreadable_records.items()},
        "Other providers (--choose switches)": {
            **others,
            _MISSING: ", ".join(name for name, version in others.items() if not version),
        },
    }
    blocks = []
    for title, rows in sections.items():
        if lines := [f"  {escape.line(label):<10}  {escape.line(value)}" for label, value in rows.items() if value]:
            blocks.append("\n".join([click.style(title, bold=True) if color else title, *lines]))
    return "\n\n".join(blocks)
