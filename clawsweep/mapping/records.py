"""Builds the fields of each feature record that mapping decides, as JSON."""

from collections.abc import Iterable
from typing import Any, get_args

from clawsweep.mapping.ecosystem import Entry
from clawsweep.mapping.partition import Partition, Slice
from clawsweep.secrets import mask
from clawsweep.source.languages import language_of
from clawsweep.state.base import slug_id
from clawsweep.state.config import Commands
from clawsweep.state.features import FeatureKind, TrustBoundary
from clawsweep.text import plural

Draft = dict[str, Any]
_MOST_CONTEXT_FILES = 12
_BY_KIND: dict[FeatureKind, tuple[TrustBoundary, ...]] = {
    "route": ("user-input", "network"),
    "cli-command": ("user-input",),
    "ui-flow": ("user-input",),
    "agent-tool": ("user-input",),
    "release": ("process-exec", "secrets"),
    "infra": ("process-exec",),
}
_SIGNS: dict[TrustBoundary, str] = {
    "network": "socket sockets net http https urllib aiohttp httpx requests axios reqwest hyper grpc okhttp3 netinet "
    "websocket ws tcp udp webhook webhooks faraday alamofire curl",
    "filesystem": "fs pathlib shutil tempfile filepath fcntl dirent nio fileutils upload uploads",
    "secrets": "secret secrets crypto cryptography keyring credential credentials dotenv hmac openssl keychain",
    "process-exec": "subprocess child exec execa spawn open3 process",
    "database": "sql sqlalchemy sqlmodel sqlite sqlite3 psycopg psycopg2 pg mysql prisma mongoose mongodb redis jdbc "
    "jpa persistence ecto eloquent entityframeworkcore gorm diesel sqlx db database migrations alembic knex",
    "auth": "auth oauth oauth2 jwt login authentication passport session sessions bcrypt password security",
    "permissions": "permission permissions authorization rbac acl policies",
    "concurrency": "threading thread threads asyncio multiprocessing concurrent pthread tokio rayon atomic mutex sync "
    "coroutines genserver",
    "external-api": "stripe boto3 openai anthropic twilio sendgrid octokit retrofit2 aws",
    "serialization": "pickle yaml json xml serde protobuf jackson gson msgpack marshal",
}
_BOUNDARY_OF = {word: boundary for boundary, words in _SIGNS.items() for word in words.split()}
_WORDS_ONLY = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))


def draft_features(partition: Partition) -> dict[str, Draft]:
    """Returns the fields of each feature, by its id."""
    drafts: dict[str, Draft] = {}
    for piece in partition.slices:
        parts = [piece.seed.kind, piece.seed.source, piece.seed.anchor, piece.seed.key]
        feature_id = piece.seed.feature_id or slug_id("feat", *parts)
        if feature_id in drafts:
            feature_id = slug_id("feat", *parts, *sorted(piece.files)[:1], str(piece.symbols))
        drafts[feature_id] = {"featureId": feature_id, **_draft(partition, piece)}
    _mask_names(list(drafts.values()))
    return drafts


def _draft(partition: Partition, piece: Slice) -> Draft:
    seed, package, tree = piece.seed, piece.package, partition.tree
    homes = {path: partition.package_of.get(path, package) for path in (*piece.files, *piece.tests)}
    tests = sorted(path for path in homes if path in partition.tests)
    code = [path for path in (*piece.files, *piece.symbols) if path not in partition.tests]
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
            {"path": path, "reason": "test" if path in partition.tests else "source", "symbols": symbols}
            for path, symbols in owned.items()
        ],
        "contextFiles": [
            {"path": path, "reason": "manifest" if path == package.manifest else "related", "symbols": None}
            for path in context_files[:_MOST_CONTEXT_FILES]
        ],
        "tests": [{"path": path, "command": homes[path].test_command(path)} for path in tests],
        "tags": _tags(partition, piece),
        "trustBoundaries": _trust_boundaries(seed.kind, seed.boundaries, signs),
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


def _tags(partition: Partition, piece: Slice) -> list[str]:
    languages = sorted({language.name for path in piece.files if (language := language_of(path))})
    cuda = ["cuda"] if any(path.endswith((".cu", ".cuh")) for path in piece.files) else []
    return list(dict.fromkeys([partition.packages[piece.package].name, *languages, *cuda, *piece.package.frameworks]))


def _mask_names(drafts: list[Draft]) -> None:
    """Masks secrets in the names that came from source and manifests."""
    fields = [(draft, key) for draft in drafts for key in ("title", "summary", "projectName")]
    fields += [
        (entry, key) for one in drafts for entry in one["entrypoints"] for key in Entry._fields[1:] if entry[key]
    ]
    everything = "\n".join(holder[key] for holder, key in fields)
    if mask(everything) != everything:
        for holder, key in fields:
            holder[key] = mask(holder[key])


def _trust_boundaries(kind: FeatureKind, declared: Iterable[TrustBoundary], text: str) -> list[TrustBoundary]:
    """Returns the trust boundaries of a feature, judged by its kind and by `text`: its file names and imports."""
    words = text.encode("ascii", "replace").lower().translate(_WORDS_ONLY).decode().split()
    found = {*_BY_KIND.get(kind, ()), *declared, *(_BOUNDARY_OF[word] for word in _BOUNDARY_OF.keys() & words)}
    return [boundary for boundary in get_args(TrustBoundary) if boundary in found]
