"""The checkout of the target's default branch. It is read through git's objects and never written."""

import re
from functools import cached_property
from pathlib import Path

from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.snapshots import Revision
from clawsweep.source.index import Index
from clawsweep.workspace import open_workspace


class Checkout:
    def __init__(self, bot: Bot, folder: Path) -> None:
        if not folder.is_dir():
            raise ClawsweepError(f"--target-dir {folder} is not a folder", Exit.USAGE, f"Clone {bot.site} there.")
        workspace = open_workspace(folder)
        self.git = workspace.require_git("--target-dir")
        if self.git.prefix:
            raise ClawsweepError(f"--target-dir {folder} is not the top of a checkout", Exit.USAGE)
        self.sha = self._tip_of(bot.default_branch, self._remote_of(bot.repo))
        self.index = Index(workspace, Revision(self.git, self.sha))

    def refuse_output_into(self, folder: Path) -> None:
        folder = folder.resolve()
        if folder.is_relative_to(self.git.root) and not self.git.optional("check-ignore", str(folder / "1.md")):
            hint = "Run the sweep from another folder."
            raise ClawsweepError(f"results in {folder} would make the checkout dirty", Exit.USAGE, hint)

    def require_clean(self) -> None:
        if changed := self.git.dirty_paths():
            raise ClawsweepError(f"the checkout is dirty: {', '.join(changed[:5])}", Exit.DIRTY)
        if self.git.commit("HEAD") != self.sha:
            raise ClawsweepError("the checkout is dirty: it moved to another commit", Exit.DIRTY)

    def commit_on_main(self, sha: str) -> str | None:
        """The whole id. A name such as `HEAD` is not accepted."""
        full = self.git.commit(sha) if re.fullmatch(r"[0-9a-fA-F]{7,64}", sha) else None
        return full if full and self.git.is_ancestor(full, self.sha) else None

    def changed(self, sha: str, path: str) -> bool:
        """Whether the commit changed the file, under this name or an earlier one."""
        if self._is_shallow and not self.git.commit(f"{sha}^"):
            return False  # where history is cut off, a commit seems to have written everything
        names = self.git.fields("diff-tree", "-r", "-z", "--root", "--name-only", "--diff-merges=first-parent", sha)
        return path in names or sha in self.git.text(
            "log", "--follow", "--format=%H", self.sha, "--", f":(literal){path}"
        )

    def is_released_in(self, sha: str, tag: str) -> bool:
        return tag.isprintable() and self.git.is_ancestor(sha, f"refs/tags/{tag}")

    @cached_property
    def _is_shallow(self) -> bool:
        return self.git.is_shallow()

    def _remote_of(self, repo: str) -> str:
        urls = {name: self.git.remote_url(name) or "" for name in self.git.text("remote").split()}
        for name, url in urls.items():
            if re.search(rf"[:/]{re.escape(repo)}(\.git)?/?\Z", url, re.IGNORECASE):
                return name
        if hosted := [url for url in urls.values() if re.match(r"(https?|ssh|git)://|[\w.-]+@", url)]:
            raise ClawsweepError(f"--target-dir is a clone of {hosted[0]}, not of {repo}", Exit.USAGE)
        return "origin"

    def _tip_of(self, branch: str, remote: str) -> str:
        tip = self.git.commit(f"refs/remotes/{remote}/{branch}") or self.git.commit(f"refs/heads/{branch}")
        if tip is None or tip != self.git.commit("HEAD"):
            hint = f"Check out {remote}/{branch} there: unmerged or old code would be judged as current."
            raise ClawsweepError(f"--target-dir is not at the tip of {branch}", Exit.USAGE, hint)
        return tip
