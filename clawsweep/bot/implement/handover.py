"""The file that the worker leaves for the publisher. It is not trusted, since the target's code ran beside it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from clawsweep.bot.implement.job import Blocked
from clawsweep.state.base import describe, now
from clawsweep.state.files import write_atomically
from clawsweep.state.patches import PatchAttempt

MAX_BYTES = 20_000_000
Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]


class Handover(BaseModel):
    model_config = ConfigDict(defer_build=True)

    job: str
    requested_at: str
    made_at: str = Field(default_factory=now)  # tells two runs with the same result apart
    result: Literal["planned", "deferred", "failed", "blocked", "patched", "clean"] = "failed"
    reason: str = ""
    base: Sha | None = None  # the commit that was patched or reviewed
    is_repair: bool = False
    title: str = ""
    patch: PatchAttempt | None = None
    # Whole texts, since a diff could also ask for a link or a mode.
    files: dict[str, str] = Field(default={})
    reviewed_files: list[str] = Field(default=[])

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json(indent=2) + "\n")


def handover_path(folder: Path, number: int) -> Path:
    return folder / f"{number}.json"


def read_handover(path: Path) -> Handover:
    if path.is_symlink() or path.stat().st_size > MAX_BYTES:
        raise Blocked(f"the worker's result is a link, or over the limit of {MAX_BYTES // 1_000_000} MB")
    try:
        return Handover.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise Blocked(f"the worker's result cannot be read: {describe(error)}") from error
