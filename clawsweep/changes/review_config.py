"""Chooses the config that applies to the review of a change, which may itself edit the config."""

from clawsweep.repo.change import Change
from clawsweep.repo.snapshots import Revision
from clawsweep.state.config import Config, parse_config
from clawsweep.workspace import REPOSITORY_CONFIGS, Workspace


def config_for(change: Change, workspace: Workspace, gated: bool) -> Config:
    """Where the commits under review, or under a gate any part of the change, touch the config, the base's applies."""
    in_use = workspace.relative(workspace.config_path) if workspace.config_path else None
    candidates = (
        [in_use]
        if workspace.config_trusted
        else [*([in_use] if in_use not in REPOSITORY_CONFIGS else []), *REPOSITORY_CONFIGS]
    )
    paths = [path for path in candidates if path]
    touched = [path for path in paths if any(path in (entry.path, entry.old_path) for entry in change.entries)]
    if touched and not gated:
        head = Revision(change.git, change.head or change.before.sha)
        touched = [path for path in touched if head.blobs.get(path) != change.before.blobs.get(path)]
    if not touched:
        return workspace.config
    for path in paths:
        if (data := change.before.read(path)) is not None:
            return parse_config(data, f"{path} in the base revision", trusted=workspace.config_trusted)
    if gated:
        return Config()
    # Nobody chose the default provider, so code must not go to it.
    return Config(provider=workspace.config.provider.model_copy(update={"codex_config": {}}))
