"""Replacing one of the user's files, and keeping a copy of content that could otherwise be lost."""

import hashlib
import os
import shutil
from pathlib import Path

from clawsweep.fix.contents import content_of
from clawsweep.fix.notices import private_folder
from clawsweep.state.files import write_atomically
from clawsweep.workspace import Workspace


def write_file(file: Path, content: bytes | None) -> None:
    """All or nothing, with the file's permissions. The temporary name is fixed, so a later write clears a stray one."""
    temporary = file.with_name(f".{file.name[:60]}.clawsweep")
    temporary.unlink(missing_ok=True)
    if content is None:
        file.unlink(missing_ok=True)
    elif content != content_of(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(content)
            if file.exists():
                shutil.copymode(file, temporary)
            os.replace(temporary, file)
        finally:
            temporary.unlink(missing_ok=True)


def keep_copy(workspace: Workspace, path: str, content: bytes) -> Path:
    copy = private_folder(workspace) / "saved" / hashlib.sha256(content).hexdigest()[:10] / path
    write_atomically(copy, content)
    return copy
