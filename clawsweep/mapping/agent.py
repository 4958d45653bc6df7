"""Asks the provider to propose features, and drops the files in its answer that do not exist."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.mapping.ecosystem import Entry, Seed
from clawsweep.mapping.partition import Partition
from clawsweep.mapping.tree import Tree
from clawsweep.mapping.update import AGENT_SOURCE
from clawsweep.progress import Listener, Progress
from clawsweep.providers.base import Answer
from clawsweep.providers.prompts import prompt_text
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.features import FeatureKind, TrustBoundary
from clawsweep.text import plural, squeeze
from clawsweep.workspace import Workspace

_PROMPT_CHARACTERS = 60_000
_SYMBOLS_PER_FILE = 8
_FEWEST_LOOSE_FILES = 6  # a handful of scripts beside a well-understood project is not worth a call


class ProposedFeature(Answer):
    title: str
    summary: str
    kind: FeatureKind
    entry_file: str
    files: list[str]
    trust_boundaries: list[TrustBoundary]


class ProposedMap(Answer):
    features: list[ProposedFeature]


class AgentMap(NamedTuple):
    """The features that the provider proposed, and why it was or was not asked."""

    seeds: list[Seed]
    used_agent: bool
    reason: str


def propose_features(
    workspace: Workspace, provider: ProviderChoice, only_where_needed: bool, progress: Listener
) -> AgentMap:
    """Asks the provider for the features of all code, or only of code that no mapper recognised."""
    runner = Runner(provider, workspace.config.provider, workspace.store.folder)
    partition = Partition(Tree(workspace))
    paths = _unstructured(partition) if only_where_needed else _all_code(partition)
    if not paths:
        return AgentMap([], False, "heuristic map is meaningful" if partition.slices else "no source files")
    progress(Progress("agent-start", {"provider": runner.name, "files": len(paths)}))
    seeds = _ask(runner, partition.tree, paths)
    progress(Progress("agent-done", {"features": len(seeds)}))
    if not seeds and not only_where_needed:
        hint = "Run it again, or use --source heuristic."
        raise ClawsweepError("the provider proposed no feature with a file that exists", Exit.MALFORMED_ANSWER, hint)
    if not seeds:
        return AgentMap([], True, "agent mapper returned no valid features; kept heuristic map")
    reason = f"no structure found for {plural(len(paths), 'file')}" if only_where_needed else "agent mapper selected"
    return AgentMap(seeds, True, reason)


def _all_code(partition: Partition) -> list[str]:
    pieces = (piece for piece in partition.slices if piece.seed.kind not in ("config", "release", "infra"))
    return sorted(path for piece in pieces for path in piece.files if path not in partition.tests)


def _unstructured(partition: Partition) -> list[str]:
    """Returns the source files of packages in which no mapper recognised anything, not even a manifest."""
    understood = {piece.package for piece in partition.slices if not piece.is_leftover}
    code = _all_code(partition)
    loose = [path for path in code if partition.owners[path].package not in understood]
    return loose if len(loose) >= min(_FEWEST_LOOSE_FILES, len(code)) else []


def _ask(runner: Runner, tree: Tree, paths: list[str]) -> list[Seed]:
    instructions = prompt_text("map", "mapping") + "\n"
    room = min(runner.prompt_limit or _PROMPT_CHARACTERS, _PROMPT_CHARACTERS) - len(instructions)

    def ask(batch: dict[str, str]) -> list[Seed]:
        answer = runner.ask("map", "\n".join([instructions, *batch.values()]), ProposedMap)
        return [seed for feature in answer.features if (seed := _checked(feature, batch))]

    answers = [answer for _, answer in runner.each(list(_batches(tree, paths, room)), ask)]
    seeds: list[Seed] = []
    for answer in answers:
        if isinstance(answer, ClawsweepError):
            raise answer
        seeds += answer
    return sorted(seeds, key=lambda seed: seed.anchor)


def _batches(tree: Tree, paths: list[str], room: int) -> Iterator[dict[str, str]]:
    """Yields as many files as fit in one prompt at a time, as each file's line by its path."""
    batch: dict[str, str] = {}
    used = 0
    for path in paths:
        symbols = file.outline.symbols if (file := tree.index.file(path)) else []
        names = [symbol.name[:60] for symbol in symbols if not symbol.local][:_SYMBOLS_PER_FILE]
        line = json.dumps({"path": path, "bytes": tree.size([path]), "symbols": names})
        if batch and used + len(line) >= room:
            yield batch
            batch, used = {}, 0
        batch[path] = line
        used += len(line) + 1
    yield batch


def _checked(feature: ProposedFeature, listed: dict[str, str]) -> Seed | None:
    files = sorted({path for path in feature.files if path in listed})
    if not files or not feature.title.strip():
        return None
    entry = Entry(feature.entry_file if feature.entry_file in files else files[0])
    title, summary = squeeze(feature.title)[:120], squeeze(feature.summary)[:600]
    boundaries = feature.trust_boundaries
    return Seed(title, feature.kind, AGENT_SOURCE, files[0], files, [entry], boundaries=boundaries, summary=summary)
