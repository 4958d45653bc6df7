"""What a report or a list covers, and the sentences that say so. Code that nobody reviewed must never look clean."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from clawsweep.output.plain import coverage_line, reviewer_of
from clawsweep.state.runs import Run
from clawsweep.text import plural

# "edited" was reviewed whole and has changed since; of "partly", a review has read some files or changes.
FeatureCoverage = Literal["reviewed", "edited", "partly", "unreviewed", "failed"]
_MOST_PATHS = 3


class Scope(NamedTuple):
    """The sentences hold text from users and source, so each output escapes them."""

    run: Run | None  # the review that it accounts for
    only_run: bool = False  # it lists that review's findings, and no other stored ones
    features: Mapping[str, FeatureCoverage] = {}  # by id
    filters: str = ""  # as they were typed
    filtered_out: int = 0
    elsewhere: int = 0  # findings left out because their code is not in this work tree
    changed_since: Sequence[str] | None = ()  # files that are not as the review read them; None if git cannot tell
    at_hand: str = ""  # the branch and commit that are checked out

    @property
    def is_complete(self) -> bool:
        """Whether a model has read all that the review set out to read."""
        return self.run is not None and not _why_incomplete(self.run)

    @property
    def warnings(self) -> list[str]:
        """The reasons why findings may be missing."""
        if not (run := self.run):
            return ["No review has run here, so nothing is known about this code."]
        why = _why_incomplete(run)
        incomplete = why and f"The review is incomplete: {why}. There may be findings that are not listed."
        return list(filter(None, [incomplete, self._other_code()]))

    @property
    def sentences(self) -> list[str]:
        """What was reviewed, at which commit and by whom, and what the list leaves out."""
        said = []
        if run := self.run:
            said.append(f"{'Review' if self.only_run else 'Last review'}: {_describe(run)}")
            if run.base_sha:
                said.append("It read only this change, not the rest of the repository.")
            if not self.only_run:
                said.append("Findings of earlier reviews are included.")
        if self.features:
            said.append(self._audited())
        if self.filters:
            said.append(f"Filter: `{self.filters}`. It hides {plural(self.filtered_out, 'finding')}.")
        if self.elsewhere:
            said.append(f"Left out: {plural(self.elsewhere, 'finding')} of other branches, or of code that is gone.")
        return said

    @property
    def brief(self) -> str:
        """The last review in one sentence, and how much an audit has covered."""
        if not (run := self.run):
            return ""
        by = f", by {reviewer_of(run)}" if run.provider else ""
        audited = self._audited() if "reviewed" in self.features.values() or not run.base_sha else ""
        return f"Last review: {_subject(run)}{by}, {run.started_at[:10]}. {audited}".strip()

    def as_json(self) -> dict[str, Any]:
        fields = {"run_id", "subject", "branch", "head_sha", "base_sha", "provider", "model", "started_at"}
        return {
            "review": self.run and self.run.model_dump(include=fields) | {"coverage": dict(self.run.coverage)},
            "complete": self.is_complete,
            "current": self.run is not None and not self._other_code(),
            "features": dict(Counter(self.features.values())),
            "filter": self.filters or None,
            "filteredOut": self.filtered_out,
            "elsewhere": self.elsewhere,
            "warnings": self.warnings,
            "text": " ".join(self.sentences),
        }

    def _audited(self) -> str:
        counts = Counter(self.features.values())
        edited = f", and {counts['edited']:,} more before their last edit" if counts["edited"] else ""
        return f"{counts['reviewed']:,} of {plural(len(self.features), 'feature')} reviewed in full{edited}."

    def _other_code(self) -> str:
        opening = f"The review is of other code than is here now{f' ({self.at_hand})' if self.at_hand else ''}"
        if (paths := self.changed_since) is None:
            return f"{opening}: this clone lacks its commit."
        more = f" and {plural(len(paths) - _MOST_PATHS, 'more file')}" if len(paths) > _MOST_PATHS else ""
        return f"{opening}: {', '.join(paths[:_MOST_PATHS])}{more} changed." if paths else ""


def _subject(run: Run) -> str:
    features = plural(len(run.claimed_feature_ids), "feature")
    return run.subject or ("a change" if run.base_sha else features)  # older records name none


def _describe(run: Run) -> str:
    parts = [
        _subject(run) + (f" on branch {run.branch}" if run.branch else ""),
        run.head_sha and f"at commit {run.head_sha[:10]}" + (f" (base {run.base_sha[:10]})" if run.base_sha else ""),
        run.provider and f"by {reviewer_of(run)}",
        f"on {run.started_at[:10]} at {run.started_at[11:16]} UTC",
    ]
    return ", ".join(filter(None, parts)) + "." + (f" {coverage_line(run)}." if run.files else "")


def _why_incomplete(run: Run) -> str:
    if run.status == "waiting":
        return "it waits for answers"
    if run.gaps:
        return f"{plural(len(run.gaps), 'file')} not reviewed"
    if run.status != "completed":
        return "it did not finish"
    return "no model looked at the code" if run.coverage["unreviewed"] else ""
