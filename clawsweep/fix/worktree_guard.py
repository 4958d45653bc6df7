"""Protecting the files outside a patch, which a validation command may rewrite while the user edits them."""

import json
import logging
import shutil
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from clawsweep.fix.contents import Contents
from clawsweep.fix.copies import MAX_COPIED_BYTES, Copies
from clawsweep.fix.listing import reusing_listing
from clawsweep.fix.stamps import Stamp, Stamps, differing, stamps_of
from clawsweep.fix.worktree import content_of, keep_copy, private_folder, write_file
from clawsweep.state.files import write_atomically
from clawsweep.workspace import Workspace

_MOST_NAMED = 10
_MOST_RERUNS = 3
Versions = dict[str, list[bytes | None]]  # by path, the contents met that are not known to be a command's
log = logging.getLogger(__name__)


class WorktreeGuard:
    """A snapshot of the tracked and untracked files, kept outside the checkout while commands run."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = reusing_listing(workspace)
        self._folder = private_folder(workspace) / "snapshot"
        self._running = self._folder / "command.json"
        self._copies = Copies(workspace, self._folder)
        self._stamps: Stamps = {}  # of the contents that are kept
        self._latest: Stamps = {}  # as the last command left the files

    def watch(
        self, run: Callable[[], object], patched: Collection[str], *, rewrites: bool, follows: bool = False
    ) -> Contents:
        """Run a command and report the files that changed. If it `rewrites` files, undo and return its edits.

        A command that `follows` the last one at once starts from the files as that left them, apart from `patched`.
        """
        if follows:
            stamps = self._latest.copy()
            for path in patched:
                stamps.pop(path, None)
            self._refresh(stamps | stamps_of(self.workspace.root, patched))
        else:
            self._refresh(self.workspace.stamps())
        self._note(patched, [])
        first = None
        try:
            run()
            return self._take_back(run, patched, first) if rewrites and (first := self._changed()) else {}
        finally:
            if first != {}:
                self._report({path: content for path, content in self._changed().items() if path not in patched})
            self._running.unlink()

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @classmethod
    def recover(cls, workspace: Workspace) -> None:
        """Report the files that changed during a killed command, and keep copies of their earlier contents."""
        self = cls(workspace)
        self._migrate()
        if data := content_of(self._running):
            noted = json.loads(data)
            self._copies.load()
            self._put_back({path: content_of(self._folder / "aside" / path) for path in noted["aside"]})
            self._report(self._differing(self._copies.paths - set(noted["patched"])))
        self.discard()

    def _migrate(self) -> None:
        """Convert a snapshot left by 0.1.0, which may hold the only version of a user's edit."""
        if data := content_of(self._folder / "running.json"):
            noted = json.loads(data)
            files = self._folder / "files"
            self._copies.update(files, stamps_of(files, {*noted["watched"], *noted["aside"]}))
            self._note(set(noted["aside"]) - set(noted["watched"]), noted["aside"])

    def _take_back(self, run: Callable[[], object], patched: Collection[str], first: Contents) -> Contents:
        """Undo and return a formatter's edits. A rerun tells them from the user's, which it does not repeat."""
        versions = {path: [content] for path, content in first.items()}
        own: Contents = {}
        unsure = list(first)
        try:
            for _ in range(_MOST_RERUNS):
                if unsure:
                    self._set_aside(patched, versions, unsure)
                    run()
                    unsure = [path for path in unsure if not self._attribute(path, versions[path], own)]
        finally:
            self._put_back({path: contents[-1] for path, contents in versions.items() if contents})
        if others := [path for path in own if path not in patched and not versions[path]]:
            more = ", ..." * (len(others) > _MOST_NAMED)
            log.warning("restored %s%s, which a command rewrote", ", ".join(others[:_MOST_NAMED]), more)
        return {path: content for path, content in own.items() if not versions[path]}

    def _set_aside(self, patched: Collection[str], versions: Versions, paths: list[str]) -> None:
        for path in paths:
            write_file(self._folder / "aside" / path, versions[path][-1])
        self._note(patched, [path for path in versions if versions[path]])
        for path in paths:
            if content_of(self.workspace.root / path) == versions[path][-1]:
                write_file(self.workspace.root / path, self._earlier(path))

    def _attribute(self, path: str, versions: list[bytes | None], own: Contents) -> bool:
        """Credit a file's content after a rerun to the command or the user. Return False if another run must tell."""
        found = content_of(self.workspace.root / path)
        if found in versions:
            versions.remove(found)
            own[path] = found
            write_file(self._folder / "aside" / path, versions[-1] if versions else self._earlier(path))
            write_file(self.workspace.root / path, self._earlier(path))
        elif found != self._earlier(path):
            log.warning("%s changed again; the version before is in %s", path, self._keep(path, versions[-1]))
            versions.append(found)
            return False
        return True

    def _keep(self, path: str, content: bytes | None) -> Path | None:
        return None if content is None else keep_copy(self.workspace, path, content)

    def _put_back(self, aside: Contents) -> None:
        for path, content in aside.items():
            found = content_of(self.workspace.root / path)
            if found == self._earlier(path):
                write_file(self.workspace.root / path, content)
            elif content not in (found, None):
                log.warning("a version of %s is in %s", path, self._keep(path, content))

    def _report(self, changed: Contents) -> None:
        for place, path in enumerate(changed):
            copy = self._keep(path, self._earlier(path))
            if place < _MOST_NAMED:
                saved = f"; its earlier content is in {copy}" if copy else ""
                log.warning("%s changed while a command ran, and is no part of the patch%s", path, saved)
        if len(changed) > _MOST_NAMED:
            log.warning("so did %d more files", len(changed) - _MOST_NAMED)

    def _note(self, patched: Collection[str], aside: list[str]) -> None:
        write_atomically(self._running, json.dumps({"patched": list(patched), "aside": aside}))

    def _refresh(self, stamps: Stamps) -> None:
        touched = differing(self._stamps, stamps)
        small = {path: stamps[path] for path in touched if path in stamps and stamps[path].size <= MAX_COPIED_BYTES}
        self._copies.update(self.workspace.root, small, gone=touched if self._stamps else ())
        self._stamps = stamps

    def _changed(self) -> Contents:
        self._latest = self.workspace.stamps()
        touched = differing(self._stamps, self._latest)
        return self._differing(path for path in touched if self._stamps.get(path, Stamp(0)).size <= MAX_COPIED_BYTES)

    def _differing(self, paths: Iterable[str]) -> Contents:
        found = ((path, content_of(self.workspace.root / path)) for path in sorted(paths))
        return {path: content for path, content in found if content != self._earlier(path)}

    def _earlier(self, path: str) -> bytes | None:
        return self._copies.get(path)
