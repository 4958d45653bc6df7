"""A defect that a model or a built-in check has reported, with checked evidence, before it has an identity."""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import Field

from clawsweep.changes.units import Unit
from clawsweep.state.base import Model
from clawsweep.state.enums import Category, Confidence, Severity
from clawsweep.state.findings import Evidence


class Claim(Model):
    title: str
    category: Category
    severity: Severity
    confidence: Confidence = "high"
    evidence: list[Evidence] = Field(min_length=1)  # the first is the place to fix; make each with `quotes.cite`
    reasoning: str
    reproduction: str | None = None
    recommendation: str
    suggested_regression_test: str | None = None
    replacement: str | None = None  # new text for the lines of its place
    preexisting: bool = False
    repeats: str | None = None  # the id of a known finding
    check: str | None = None  # the name of the built-in check
    linter: str | None = None  # the name of the analyser, for a claim from `--lint-report`

    @property
    def place(self) -> Evidence:
        return self.evidence[0]


class Observation(NamedTuple):
    """A claim as one run made it."""

    claim: Claim
    basis: str | None  # the cache key of its unit; for a built-in check or a linter, the base commit
    refutation: str = ""  # why verification rejected it


class Observations(NamedTuple):
    """All that one run learned about findings."""

    claims: list[Observation]  # those of built-in checks first
    units: Mapping[Unit, str]  # the units that a model reviewed, each with its cache key
    resolved: set[str]  # the ids of known findings that the model says no longer hold
    linters: frozenset[str] = frozenset()  # the analysers whose reports the run was given
