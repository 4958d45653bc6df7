"""What the MCP tools return."""

from typing import Literal

from pydantic import BaseModel

from clawsweep.state.findings import Finding


class FindingLine(BaseModel):
    id: str
    place: str
    severity: str
    title: str
    status: str

    @classmethod
    def of(cls, finding: Finding) -> "FindingLine":
        place = finding.place.location if finding.place else ""
        return cls(id=finding.id, place=place, severity=finding.severity, title=finding.title, status=finding.status)


class WholeFinding(FindingLine):
    confidence: str
    code: str | None
    reasoning: str
    scenario: str | None
    fix: str
    see: list[str]
    preexisting: bool
    dispute: str | None

    @classmethod
    def of(cls, finding: Finding) -> "WholeFinding":
        return cls(
            **dict(FindingLine.of(finding)),
            confidence=finding.confidence,
            code=finding.place.quote if finding.place else None,
            reasoning=finding.reasoning,
            scenario=finding.reproduction,
            fix=finding.recommendation,
            see=[each.location for each in finding.evidence[1:]],
            preexisting=finding.preexisting,
            dispute=finding.dispute,
        )


class Findings(BaseModel):
    findings: list[FindingLine]
    more: int


class Packet(BaseModel):
    id: str
    prompt: str


class Outcome(BaseModel):
    status: Literal["complete", "incomplete", "your_turn"]
    message: str
    packet: Packet | None = None
    serious: list[WholeFinding] = []
    minor: list[FindingLine] = []
