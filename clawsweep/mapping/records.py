"""The part of each feature record that mapping decides, as JSON."""

from typing import Any

from clawsweep.mapping.boundaries import boundaries_of
from clawsweep.mapping.ecosystem import Entry
from clawsweep.mapping.partition import Division, Slice
from clawsweep.secrets import mask
from clawsweep.source.languages import language_of
from clawsweep.state.base import slug_id
from clawsweep.state.config import Commands
from clawsweep.text import plural

Draft = dict[str, Any]
_MOST_CONTEXT_FILES = 12


def draft_features(division: Division) -> dict[str, Draft]:
    """By feature id."""
    drafts: dict[str, Draft] = {}
    for piece in division.slices:
        parts = [piece.seed.kind, piece.seed.source, piece.seed.anchor, piece.seed.key]
        feature_id = piece.seed.feature_id or slug_id("feat", *parts)
        if feature_id in drafts:
            feature_id = slug_id("feat", *parts, *sorted(piece.files)[:1], str(piece.symbols))
        drafts[feature_id] = {"featureId": feature_id, **_draft(division, piece)}
    _mask_names(list(drafts.values()))
    return drafts


def _draft(division: Division, piece: Slice) -> Draft:
    seed, package, tree = piece.seed, piece.package, division.tree
    homes = {path: division.package_of.get(path, package) for path in (*piece.files, *piece.tests)}
    tests = sorted(path for path in homes if path in division.tests)
    code = [path for path in (*piece.files, *piece.symbols) if path not in division.tests]
    signs = "\n".join(f"{package.inside(path)} {facts.imports}" for path in code if (facts := tree.facts(path)))
    context = dict.fromkeys([package.manifest, *package.context, *seed.context])
    context_files = [path for path in context if path not in homes and path not in piece.symbols and tree.facts(path)]
    owned = dict.fromkeys(sorted(piece.files)) | piece.symbols
    entries = list(dict.fromkeys(piece.entries)) or [Entry(min(code or owned))]
    return {
        "title": seed.title,
        "summary": seed.summary or _summary(piece, entries),
        "kind": seed.kind,
        "source": seed.source,
        "confidence": "medium" if piece.is_leftover else "high",
        "entrypoints": [entry._asdict() for entry in entries],
        "ownedFiles": [
            {"path": path, "reason": "test" if path in division.tests else "source", "symbols": symbols}
            for path, symbols in owned.items()
        ],
        "contextFiles": [
            {"path": path, "reason": "manifest" if path == package.manifest else "related", "symbols": None}
            for path in context_files[:_MOST_CONTEXT_FILES]
        ],
        "tests": [{"path": path, "command": homes[path].test_command(path)} for path in tests],
        "tags": _tags(division, piece),
        "trustBoundaries": boundaries_of(seed.kind, seed.boundaries, signs),
        "projectName": package.name,
        "projectRoot": package.root or ".",
        "commands": {name: package.commands.get(name) for name in Commands.model_fields} if package.commands else None,
        "size": max(tree.size(piece.files) + piece.size_of_shares, 0),
    }


def _summary(piece: Slice, entries: list[Entry]) -> str:
    counts = {
        "file": len(piece.files) + len(piece.symbols),
        "route": sum(bool(entry.route) for entry in entries),
        "command": sum(bool(entry.command) for entry in entries),
    }
    return f"{', '.join(plural(count, noun) for noun, count in counts.items() if count)} in {piece.package.name}."


def _tags(division: Division, piece: Slice) -> list[str]:
    languages = sorted({language.name for path in piece.files if (language := language_of(path))})
    cuda = ["cuda"] if any(path.endswith((".cu", ".cuh")) for path in piece.files) else []
    return list(dict.fromkeys([division.packages[piece.package].name, *languages, *cuda, *piece.package.frameworks]))


def _mask_names(drafts: list[Draft]) -> None:
    """Names come from source and manifests. One pass over them all shows whether any needs masking."""
    fields = [(draft, key) for draft in drafts for key in ("title", "summary", "projectName")]
    fields += [
        (entry, key) for one in drafts for entry in one["entrypoints"] for key in Entry._fields[1:] if entry[key]
    ]
    everything = "\n".join(holder[key] for holder, key in fields)
    if mask(everything) != everything:
        for holder, key in fields:
            holder[key] = mask(holder[key])
