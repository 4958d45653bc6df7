"""Choosing what a request reviews: a change, some of its paths, or features; and recording that features were."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from clawsweep.changes.diff import FileDiff, skipped
from clawsweep.changes.target import Target, change_target
from clawsweep.changes.units import Unit
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.query import in_project
from clawsweep.mapping.ownership import Owners, risk_order
from clawsweep.mapping.tree import Tree
from clawsweep.mapping.update import current_features, map_repository
from clawsweep.repo.policy import Skip, is_test, require_included
from clawsweep.review.request import FeatureChoice, ReviewRequest
from clawsweep.source.index import Index
from clawsweep.state.enums import Mode
from clawsweep.state.features import Analysis, Feature
from clawsweep.state.runs import FileAccount, Run, Shard
from clawsweep.text import plural
from clawsweep.workspace import Workspace

NO_MODEL = "none"
NOT_SELECTED = "not selected"


def choose_target(workspace: Workspace, request: ReviewRequest, *, dry_run: bool) -> Target:
    """The change that the request names, narrowed to its paths and features; or else the features to audit."""
    if not request.change or (request.or_next_feature and not workspace.git):
        return _within_paths(_feature_target(workspace, request, dry_run), request.paths)
    target = change_target(workspace, request.change, gated=request.fail_on is not None)
    has_model = (request.provider.name or workspace.config.provider.name) != NO_MODEL
    if request.features:
        target = _within_features(target, request.features)
    elif target.is_empty and request.or_next_feature and has_model and not request.paths:
        audit = _feature_target(workspace, request, dry_run)
        return replace(audit, checked_since=target.checked_since, choice=target.choice)
    return _within_paths(target, request.paths)


def is_within(path: str, paths: Sequence[str]) -> bool:
    """Whether a file is one of the paths or below one. No paths at all select everything."""
    return not paths or any(each in ("", path) or path.startswith(f"{each}/") for each in paths)


def _within_paths(target: Target, paths: Sequence[str]) -> Target:
    """The target without the files outside the paths. Those of a change stay in its account, as not selected."""
    if not paths:
        return target
    known = [*target.index.snapshot.paths, *(target.change.before.paths if target.change else ())]
    known += [each.path for each in target.skipped]
    if missing := next((path for path in paths if not any(is_within(each, [path]) for each in known)), None):
        hint = "Name files or folders that git does not ignore. For a branch, use --base or --range."
        raise ClawsweepError(f"no such file or folder to review: {missing}", Exit.USAGE, hint)
    for path in paths:
        reasons = (target.index.policy.skip_by_name(each) for each in known if is_within(each, [path]))
        if all(reason in (Skip.SECRET, Skip.EXCLUDED) for reason in reasons):
            raise ClawsweepError(f"refused: {path} is secret or excluded, so no model may see it", Exit.USAGE)
    files = [each for each in target.files if is_within(each.path, paths) or is_within(each.renamed_from or "/", paths)]
    skipped = [each for each in target.skipped if is_within(each.path, paths)]
    others = {each.path for each in target.files if each not in files}
    others |= {each.path for each in target.skipped if not is_within(each.path, paths)}
    skipped += [FileAccount(path=path, status="skipped", reason=NOT_SELECTED) for path in others if target.change]
    subject = f"{target.subject}, in {', '.join(path or '.' for path in paths)}"
    # A check's finding outside the paths is not reported, which must not close it.
    return replace(target, files=files, skipped=skipped, subject=subject, checked_since=None)


def _feature_target(workspace: Workspace, request: ReviewRequest, dry_run: bool) -> Target:
    choice, gated = request.features or FeatureChoice(), request.fail_on is not None
    tree = Tree(workspace)
    require_included((index := tree.index).policy)
    if choice.shard:  # every machine must see the same sizes
        features = map_repository(workspace, dry_run=dry_run, tree=tree).features
        candidates = _shard(_matching(workspace, features, choice), choice.shard)
    else:
        features = current_features(workspace, dry_run=dry_run, tree=tree)
        candidates = _matching(workspace, features, choice)
    candidates = [each for each in candidates if any(is_within(path, request.paths) for path in _paths([each]))]
    takes_all = bool(choice.ids or choice.everything or choice.shard)
    selected = candidates
    if not choice.ids and (choice.limit or not takes_all):
        candidates = [each for each in candidates if (gated and each.has_gaps) or _is_due(each, request.mode, index)]
    chosen = candidates[: choice.limit or (None if takes_all else 1)]
    subject = f'feature "{chosen[0].title}"' if len(chosen) == 1 else plural(len(chosen), "feature")
    head = workspace.git.commit("HEAD") if workspace.git else None
    target = Target(workspace, index, index.snapshot, subject, head, features=chosen, all_features=features)
    target.features_left = len(candidates) - len(chosen)
    if gated:
        target.passed_over = _paths(selected) - _paths(chosen)
    for path in dict.fromkeys(owned.path for feature in chosen for owned in feature.owned_files):
        text = index.policy.read(path)
        if isinstance(text, Skip):
            target.skipped.append(skipped(path, text, index.snapshot))
        elif text.strip():
            target.files.append(FileDiff.whole(index.adopt(path, text)))
        else:
            target.skipped.append(FileAccount(path=path, status="skipped", reason="empty"))
    return target


def _within_features(target: Target, choice: FeatureChoice) -> Target:
    """The change with only the files of the chosen features. The others are gaps, since nobody reviews them."""
    features = current_features(target.workspace, dry_run=True)
    changed = {file.path for file in target.files}
    chosen = [each for each in _matching(target.workspace, features, choice) if changed & _paths([each])][
        : choice.limit
    ]
    kept = _paths(chosen) | (set() if choice.ids or choice.project else changed - _paths(features))
    left_out = [FileAccount(path=path, status="skipped", reason=NOT_SELECTED, gap=True) for path in changed - kept]
    files = [file for file in target.files if file.path in kept]
    return replace(target, features=chosen, files=files, skipped=[*target.skipped, *left_out])


def owned_units(target: Target, units: Iterable[Unit]) -> list[Unit]:
    """The units that the chosen features own. Features can share a file, symbol by symbol."""
    chosen, owners = {feature.id for feature in target.features}, Owners(target.all_features)

    def is_chosen(unit: Unit) -> bool:
        symbols = {unit.file.new.symbol_at(line) for line in unit.added} if unit.file.new else set()
        found = (owners.of(unit.file.path, symbol and symbol.qualified) for symbol in symbols)
        return any(owner is None or owner.id in chosen for owner in found)

    return list(filter(is_chosen, units))


def touched_features(target: Target) -> list[Feature]:
    changed = {file.path for file in target.files}
    return [each for each in current_features(target.workspace, dry_run=True) if changed & _paths([each])]


def record_reviewed(target: Target, run: Run, request: ReviewRequest) -> None:
    """Note on each feature that was audited whole that it was, or that its review failed."""
    mode = request.mode
    failed = {account.path for account in run.files if account.status == "failed"}
    gaps = {account.path for account in run.gaps}
    # A file that was edited during the calls must come out due.
    as_reviewed, read = {file.path: file.new.text for file in target.files if file.new}, target.index.snapshot.text
    store = target.workspace.store
    with store.locked():
        for chosen in (
            each for each in target.features if all(is_within(path, request.paths) for path in _paths([each]))
        ):
            feature = store.get(Feature, chosen.id) or chosen
            complete = not failed & _paths([feature])
            feature.has_gaps = bool(gaps & _paths([feature]))
            if complete:
                feature.reviewed[mode] = feature.content_digest(lambda path: as_reviewed.get(path) or read(path))
            if not complete or feature.status != "needs-fix":
                feature.status = "reviewed" if complete else "error"
            kind, summary = (
                ("review", plural(len(feature.finding_ids), "finding")) if complete else ("review-error", "failed")
            )
            entry = Analysis(run_id=run.id, kind=kind, summary=summary, provider=run.provider, model=run.model)
            feature.analysis_history.append(entry)
            store.save(feature)


def _is_tests(feature: Feature) -> bool:
    return feature.kind == "test-suite" or all(map(is_test, _paths([feature])))


def _is_due(feature: Feature, mode: Mode, index: Index) -> bool:
    return mode not in feature.reviewed or feature.reviewed[mode] != feature.content_digest(index.snapshot.text)


def _matching(workspace: Workspace, features: Sequence[Feature], choice: FeatureChoice) -> list[Feature]:
    if not choice.ids:
        return sorted(in_project(features, choice.project), key=lambda each: (_is_tests(each), risk_order(each)))
    current = {feature.id: feature for feature in features}
    named = [current.get(name) or workspace.store.find(Feature, name, Exit.USAGE) for name in choice.ids]
    # A feature of an earlier map, or of clawpatch's, stands for those that own its files now.
    former = _paths(feature for feature in named if feature.id not in current)
    heirs = [feature for feature in features if former & _paths([feature])]
    chosen = {feature.id: feature for feature in (*named, *heirs) if feature.id in current}
    if not chosen:
        raise ClawsweepError(f"feature {named[0].id} no longer has any files", Exit.USAGE, "See `clawsweep map`.")
    return list(chosen.values())


def _shard(features: list[Feature], shard: Shard) -> list[Feature]:
    """The features of one shard. Each, largest first, goes to the lightest shard, the same on every machine."""
    loads, mine = [0] * shard.count, set()
    for feature in sorted(features, key=lambda each: (-each.size, each.id)):
        lightest = loads.index(min(loads))
        loads[lightest] += feature.size + 1
        if lightest == shard.index - 1:
            mine.add(feature.id)
    return [feature for feature in features if feature.id in mine]


def _paths(features: Iterable[Feature]) -> set[str]:
    return {owned.path for feature in features for owned in feature.owned_files}
