"""Chooses the config that applies to the review of a change, which may itself edit the config."""

import logging
from dataclasses import replace
from itertools import chain

from clawsweep.repo.change import Change
from clawsweep.repo.policy import ConfiguredPaths, nothing_included
from clawsweep.repo.snapshots import Revision, Snapshot, read_plain_file
from clawsweep.state.config import Config, parse_config
from clawsweep.workspace import REPOSITORY_CONFIGS, Workspace

log = logging.getLogger(__name__)


def workspace_for(change: Change, workspace: Workspace, *, gated: bool) -> Workspace:
    """Return the workspace with the config for this review. It hides every file that either side excludes.

    The base's config applies if the commits under review, or under a gate any part of the change, edit the config.
    """
    files = _config_files(workspace)
    edited = [path for path in files if any(path in (entry.path, entry.old_path) for entry in change.entries)]
    if not edited:
        return workspace
    base = _read_config(change.before, files, workspace, "the base revision")
    base = base and _correctable(base, change.before, workspace)
    head = Revision(change.git, change.head or change.before.sha)
    config = workspace.config
    if gated:
        config = base or Config()
    elif any(head.blobs.get(path) != change.before.blobs.get(path) for path in edited):
        # Nobody chose the default provider, so code must not go to it.
        config = base or Config(provider=config.provider.model_copy(update={"codex_config": {}}))
    if config.provider != workspace.config.provider:
        log.warning("this change edits provider in the config; for its own review the base's applies")
    changed = _read_config(change.after, files, workspace, "the change")
    paths = chain(change.before.paths, change.after.paths)
    if changed and not gated and _paths_of(changed, workspace).includes_none_of(paths):
        raise nothing_included()
    # The checkout may be neither side, as when a commit or the index is reviewed.
    on_disk = _correctable(workspace.config, change.after, workspace) if workspace.config_path else None
    sides = [_paths_of(each, workspace).excludes for each in (base, changed, on_disk) if each]
    return replace(workspace, config=config, hidden=(*workspace.hidden, *sides))


def _config_files(workspace: Workspace) -> list[str]:
    """Return the paths at which a revision may hold the config, in the order in which they are tried."""
    in_use = workspace.relative(workspace.config_path) if workspace.config_path else None
    own = [in_use] if in_use and (workspace.config_trusted or in_use not in REPOSITORY_CONFIGS) else []
    return own if workspace.config_trusted else [*own, *REPOSITORY_CONFIGS]


def _read_config(snapshot: Snapshot, files: list[str], workspace: Workspace, where: str) -> Config | None:
    for path in files:
        if (data := snapshot.read(path)) is not None:
            if workspace.root / path == workspace.config_path and data == read_plain_file(workspace.root, path):
                return workspace.config  # parsing it again would repeat its warnings
            return parse_config(data, f"{path} in {where}", trusted=workspace.config_trusted)
    return None


def _correctable(config: Config, snapshot: Snapshot, workspace: Workspace) -> Config:
    """Return the config without an `include` that matches no file, so that its correction can be reviewed."""
    is_mistyped = _paths_of(config, workspace).includes_none_of(snapshot.paths)
    return config.model_copy(update={"include": Config().include}) if is_mistyped else config


def _paths_of(config: Config, workspace: Workspace) -> ConfiguredPaths:
    return ConfiguredPaths(config.include, config.exclude, workspace.state_folder)
