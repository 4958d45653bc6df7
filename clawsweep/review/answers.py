"""The schemas that a model fills in a review."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from clawsweep.providers.base import Answer
from clawsweep.state.base import describe
from clawsweep.state.enums import Category, Confidence, Severity


class _Part(Answer):
    # Servers that ignore the schema add keys of their own, which is no reason to lose a finding.
    model_config = ConfigDict(extra="ignore")


class Quote(_Part):
    path: str
    start_line: int | None
    quote: str


class Reported(_Part):
    evidence: list[Quote]
    reasoning: str
    reproduction: str | None
    title: str
    category: Category
    severity: Severity
    confidence: Confidence
    recommendation: str
    replacement: str | None = None
    preexisting: bool
    repeats: str | None


class Malformed(str):
    """What is wrong with a finding that does not fit the schema. It takes that one's place, so the others survive."""


def _or_malformed(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError as error:
        title = value.get("title") if isinstance(value, dict) else None
        return Malformed(f"{title or 'a finding'}: it does not fit the schema: {describe(error)}")


class QuickAnswer(_Part):
    """A review by a model that may look nothing up."""

    summary: str | None = None
    findings: list[Annotated[Reported, WrapValidator(_or_malformed)]]
    resolved: list[str]


class ReviewAnswer(QuickAnswer):
    need: list[str]


class ClaimVerdict(_Part):
    claim: int
    reasoning: str
    refuted: bool
    evidence: Quote | None


class VerifyAnswer(_Part):
    verdicts: list[ClaimVerdict]
    need: list[str] = Field(default=[])


class LookupRequests(_Part):
    """The arguments of the `look_up` tool."""

    requests: list[str]
