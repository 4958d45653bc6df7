"""What every stored record shares: clawpatch's camelCase keys, its timestamps, and ids that are safe file names."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel

from clawsweep.text import digest

Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,150}$")]


class Model(BaseModel):
    """The base of all stored data. Fields that this version does not know survive a rewrite."""

    # Write `default=[]`, which pydantic copies: to inspect `default_factory=list` takes every command 8 ms.
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, extra="allow", defer_build=True
    )

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Record(Model):
    """One JSON file in `FOLDER`, named by its id."""

    FOLDER: ClassVar[str]
    NOUN: ClassVar[str]
    schema_version: Literal[1] = 1

    @property
    def id(self) -> str:
        raise NotImplementedError


class Dated(Record):
    created_at: str = Field(default_factory=now)
    updated_at: str = Field(default_factory=now)


def short_id(prefix: str, *parts: str) -> str:
    return f"{prefix}_{digest(*parts)[:10]}"


def slug_id(prefix: str, *parts: str) -> str:
    """Returns an id by clawpatch's formula, so that a project or a feature keeps the id that clawpatch gave it."""
    slug = re.sub(r"[^a-z0-9]+", "-", next(filter(None, parts), "").lower()).strip("-")[:32]
    return short_id(f"{prefix}_{slug}", *parts)


def describe(error: ValidationError) -> str:
    """Returns the first problem of a failed validation, without the offending value, which may be a secret."""
    problem = error.errors(include_input=False)[0]
    return ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
