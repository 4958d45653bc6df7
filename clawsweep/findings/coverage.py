"""How much of the code at hand has been reviewed: the last review, what has changed since, and each feature's state."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

from clawsweep.findings.locate import file_digest
from clawsweep.output.scope import FeatureCoverage, Scope
from clawsweep.repo.snapshots import WorkTree
from clawsweep.source.index import Index
from clawsweep.source.languages import is_source
from clawsweep.state.features import Feature
from clawsweep.state.runs import Run
from clawsweep.workspace import Workspace

_MOST_RUNS = 200


def scope_at_hand(workspace: Workspace, index: Index, features: Sequence[Feature]) -> Scope:
    """Returns what the stored reviews cover of the work tree."""
    git = workspace.git
    branch, head = (git.branch(), git.commit("HEAD")) if git else (None, None)
    run = _last_review(workspace, branch)
    return Scope(
        run,
        features=feature_coverage(features, run, index),
        changed_since=_changed_since(workspace, run, index) if run else (),
        at_hand=", ".join(filter(None, [branch and f"branch {branch}", head and f"commit {head[:10]}"])),
    )


def feature_coverage(features: Sequence[Feature], run: Run | None, index: Index) -> dict[str, FeatureCoverage]:
    """Returns, by id, how much of each feature's present code a review has read."""
    read = cache(index.snapshot.text)
    seen = {file.path for file in (run.files if run else ()) if file.status in ("reviewed", "cached")}

    def coverage(feature: Feature) -> FeatureCoverage:
        if feature.status == "error":
            return "failed"
        if feature.reviewed:
            is_current = feature.content_digest(read) in feature.reviewed.values()
            return "edited" if not is_current else "partly" if feature.has_gaps else "reviewed"
        if feature.analysis_history and not feature.size:  # reviewed by clawpatch, which kept no digest
            return "reviewed"
        return "partly" if any(file.path in seen for file in feature.owned_files) else "unreviewed"

    return {feature.id: coverage(feature) for feature in features if feature.status != "skipped"}


def _last_review(workspace: Workspace, branch: str | None) -> Run | None:
    """Returns the newest review that had something to read, of this branch if there is one."""
    reviews = (run for run in workspace.store.runs() if run.files or run.claimed_feature_ids)
    newest = None
    for run in islice(reviews, _MOST_RUNS):
        if run.branch == branch or not run.subject:  # older records name no branch
            return run
        newest = newest or run
    return newest


def _changed_since(workspace: Workspace, run: Run, index: Index) -> list[str] | None:
    """Returns the files that are not as the review read them, or None if its commit is not in this clone."""
    git, files = workspace.git, index.snapshot
    changed = {path for path, then in run.digests.items() if file_digest(files, path) != then}
    if git and run.head_sha and isinstance(files, WorkTree):
        if not (commit := git.commit(run.head_sha)):
            return None
        flags = ("--name-only", "-z", "--no-renames", "--relative", "--no-ext-diff", "--ignore-submodules")
        differing = {*git.fields("diff", *flags, commit, "--"), *filter(is_source, files.untracked)}
        changed |= differing - run.digests.keys() - {file.path for file in run.files if file.status == "skipped"}
    return sorted(path for path in changed if not path.startswith(f"{workspace.state_folder}/"))
