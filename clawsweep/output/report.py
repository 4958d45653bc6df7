"""What every report format is made from, and the choice among the formats."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import quote

from clawsweep.state.features import Feature
from clawsweep.state.findings import Evidence, Finding
from clawsweep.state.runs import Run

if TYPE_CHECKING:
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
        """None without a line: the file may be one that the commit deleted."""
        line = evidence.start_line
        return f"{self.blob_url}/{self.uri(evidence)}#L{line}" if self.blob_url and line else None

    def uri(self, evidence: Evidence) -> str:
        return quote(self.prefix + evidence.path, errors="surrogateescape")


class Report(NamedTuple):
    findings: Sequence[Finding]  # most severe first
    site: Site
    run: Run | None  # the latest review
    project: str = ""
    features: Sequence[Feature] = ()
    patches: Sequence["PatchAttempt"] = ()
    source: Callable[[str], Sequence[str]] = lambda path: ()  # a file's lines, with secrets masked


def format_of(path: Path | None) -> Format:
    name = path.name.lower() if path else ""
    return next((format for ending, format in _ENDINGS.items() if name.endswith(ending)), "markdown")
