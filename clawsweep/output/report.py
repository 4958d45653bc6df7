"""What every report format is made from, and the choice among the formats."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from clawsweep.output.scope import Scope
from clawsweep.state.features import Feature
from clawsweep.state.findings import Evidence, Finding
from clawsweep.state.patches import PatchAttempt

Format = Literal["markdown", "json", "sarif", "gitlab", "html"]
# The longer endings come first.
_ENDINGS: dict[str, Format] = {
    ".sarif.json": "sarif",
    ".gitlab.json": "gitlab",
    "code-quality-report.json": "gitlab",
    ".sarif": "sarif",
    ".json": "json",
    ".html": "html",
    ".htm": "html",
}


class Site(NamedTuple):
    """How other tools name our files."""

    prefix: str = ""  # from the repository's top level to the root, with a closing slash
    blob_url: str | None = None  # the web address of the files of one commit

    def link(self, evidence: Evidence) -> str | None:
        """Returns the line's web address. Without a line there is none: the commit may have deleted the file."""
        line = evidence.start_line
        return f"{self.blob_url}/{self.uri(evidence)}#L{line}" if self.blob_url and line else None

    def uri(self, evidence: Evidence) -> str:
        return quote(self.prefix + evidence.path, errors="surrogateescape")


class Report(NamedTuple):
    """The content of a report, in any format."""

    findings: Sequence[Finding]  # most severe first
    site: Site
    scope: Scope
    features: Sequence[Feature] = ()
    hidden: Sequence[Finding] = ()  # those that the filter leaves out
    output: Path | None = None
    project: str = ""
    patches: Sequence[PatchAttempt] = ()
    source: Callable[[str], Sequence[str]] = lambda path: ()  # a file's lines, with secrets masked

    def with_features(self) -> list[tuple[Finding, Feature | None]]:
        """Returns each finding with its feature."""
        features = {feature.id: feature for feature in self.features}
        return [(finding, features.get(finding.feature_id)) for finding in self.findings]


def format_of(path: Path | None) -> Format:
    """Returns the format that a file's name asks for."""
    name = path.name.lower() if path else ""
    return next((format for ending, format in _ENDINGS.items() if name.endswith(ending)), "markdown")
