"""Opens the project that a command works on: its root, git repository, config and state folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.git import Git, top_level
from clawsweep.repo.patterns import Matcher
from clawsweep.repo.policy import Policy
from clawsweep.repo.snapshots import Folder, Snapshot, WorkTree
from clawsweep.state.config import DEFAULT_STATE_DIR, MAX_CONFIG_BYTES, Config, parse_config
from clawsweep.state.store import Store

REPOSITORY_CONFIGS = ("clawpatch.config.json", f"{DEFAULT_STATE_DIR}/config.json")


@dataclass(frozen=True)
class Workspace:
    """One project, as every call of the API takes it."""

    root: Path
    git: Git | None
    config: Config
    config_path: Path | None
    config_trusted: bool  # the user named the file, so a change under review has no say in it
    store: Store
    hidden: tuple[Matcher, ...] = ()  # paths that the change under review makes private, in any revision

    def policy(self, snapshot: Snapshot, is_source: Callable[[str, bytes], bool]) -> Policy:
        """Return the rules for which files of a snapshot may be shown to a model."""
        return Policy(snapshot, is_source, self.config.include, self.config.exclude, self.state_folder, self.hidden)

    def require_git(self, purpose: str) -> Git:
        if self.git is None:
            raise ClawsweepError(f"{purpose} needs a git repository, and {self.root} is in none", Exit.USAGE)
        return self.git

    def files(self) -> Folder:
        """Return a fresh view of the files on disk."""
        return WorkTree(self.git) if self.git else Folder(self.root)

    def relative(self, path: Path) -> str | None:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else None

    def path_from_root(self, path: Path) -> str:
        """Returns an absolute path made relative to the root, with "" for the root. One outside it is refused."""
        # A file is not resolved: it may be a link, which a change can have edited.
        inside = self.relative(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)
        if inside is None:
            raise ClawsweepError(f"{path} is outside {self.root}", Exit.USAGE, "Name paths in the repository.")
        return "" if inside == "." else inside

    @property
    def state_folder(self) -> str:
        return self.relative(self.store.folder) or DEFAULT_STATE_DIR


def open_workspace(root: Path | None = None, state_dir: str | None = None, config: Path | None = None) -> Workspace:
    """Returns the project at `root`, or else the repository of the current folder, with its config as it is now."""
    if root and not root.is_dir():
        raise ClawsweepError(f"--root {root} is not a folder", Exit.USAGE)
    top = top_level(root or Path.cwd())
    root = (root or top or Path.cwd()).resolve()
    if config and not config.is_file():
        raise ClawsweepError(f"config file not found: {config}", hint="Check --config and CLAWPATCH_CONFIG.")
    candidates = [config, state_dir and root / state_dir / "config.json", *(root / name for name in REPOSITORY_CONFIGS)]
    path = next((path.absolute() for path in candidates if path and path.is_file()), None)
    settings = Config()
    if path:
        with path.open("rb") as file:
            settings = parse_config(file.read(MAX_CONFIG_BYTES + 1), str(path), trusted=bool(config))
    folder = (root / (state_dir or settings.state_dir)).resolve()
    chosen_by_user = state_dir or (config and "state_dir" in settings.model_fields_set)
    if not chosen_by_user and (root not in folder.parents or ".git" in folder.relative_to(root).parts):
        hint = "Use a folder inside the repository, or pass --state-dir."
        raise ClawsweepError(f"stateDir {settings.state_dir} leads outside the repository's files", Exit.USAGE, hint)
    if folder == root or folder in root.parents:
        raise ClawsweepError(f"the state folder {folder} would hold the project itself", Exit.USAGE)
    return Workspace(root, Git(root) if top else None, settings, path, bool(config), Store(folder))
