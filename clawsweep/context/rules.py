"""Reads what the project says about a file: its rules files, per-path rules and declared language versions."""

import logging
import posixpath
import re
from collections.abc import Sequence
from functools import cache, cached_property

from clawsweep.repo.paths import folder_of, join, name_of, upwards
from clawsweep.repo.patterns import configured_patterns
from clawsweep.repo.snapshots import Snapshot
from clawsweep.secrets import mask
from clawsweep.source.index import Index
from clawsweep.source.languages import language_of
from clawsweep.state.config import PathRule
from clawsweep.text import split_lines, squeeze

RULES_FILES = ("REVIEW.md", "AGENTS.md", "CLAUDE.md")
_JVM = r"(?i)<java\.version|compiler\.(release|source)|Compatibility|JavaLanguageVersion|jvmT|kotlin.{0,20}version"
# By a source file's ending: the manifests that declare its language's version, and the lines that do.
_VERSIONS = {
    r"\.pyi?": (r"pyproject\.toml|setup\.(cfg|py)", r"requires-python|python_requires|^python *="),
    r"\.[cm]?[jt]sx?": (r"package\.json", r'^\s*"(node|typescript|react|next|vue|svelte)": *"[^.]'),
    r"\.go": (r"go\.mod", r"^go \d"),
    r"\.rs": (r"Cargo\.toml", r"^(edition|rust-version) *="),
    r"\.(java|kts?)": (r"pom\.xml|build\.gradle(\.kts)?", _JVM),
    r"\.[cf]s": (r".*\.[cf]sproj|Directory\.Build\.props", r"<(TargetFrameworks?|LangVersion|Nullable)>"),
    r"\.rb": (r"Gemfile|.*\.gemspec|\.ruby-version", r"^ruby |required_ruby_version|^(ruby-)?\d|gem .rails. *,"),
    r"\.php": (r"composer\.json", r'"(php|laravel/framework)":'),
    r"\.exs?": (r"mix\.exs", r"elixir: "),
    r"\.swift": (r"Package\.swift", r"swift-tools-version"),
    r"\.(c|cc|cpp|cxx|h|hpp|cu|cuh)": (r"CMakeLists\.txt", r"_STANDARD |c(xx)?_std_\d"),
}
_MANIFEST = re.compile("|".join(names for names, _ in _VERSIONS.values()))
log = logging.getLogger(__name__)


class Rules:
    """Reads rules files from `trusted`, the base revision, so that a change cannot write its own."""

    def __init__(self, trusted: Snapshot, current: Index, per_path: Sequence[PathRule]) -> None:
        self._trusted, self._current, self._excludes = trusted, current.snapshot, current.policy.excludes
        self._per_path = [(configured_patterns(each.paths, "review.rules"), each) for each in per_path]
        self._rules_text = cache(self._read_rules)
        self._declared = cache(self._declared_versions)

    def for_file(self, path: str) -> dict[str, str]:
        """Returns the rules by their source, the most specific first."""
        rules = {
            f"For {', '.join(each.paths)} ({number})": mask(each.rule)
            for number, (spec, each) in enumerate(self._per_path, 1)
            if spec(path)
        }
        for name in RULES_FILES:
            nearest = next(
                filter(self._trusted.paths.__contains__, (join(at, name) for at in upwards(folder_of(path)))), None
            )
            if nearest and (text := self._rules_text(nearest)) not in ("", "@AGENTS.md", *rules.values()):
                rules[nearest] = text
        return rules

    def versions(self, path: str) -> list[str]:
        suffix = posixpath.splitext(path)[1]
        names, lines = next((how for ending, how in _VERSIONS.items() if re.fullmatch(ending, suffix)), ("", ""))
        for folder in upwards(folder_of(path)) if names and language_of(path) else ():
            manifests = (name for name in self._manifests.get(folder, ()) if re.fullmatch(names, name))
            if found := [text for name in manifests if (text := self._declared(join(folder, name), lines))]:
                return found
        return []

    def _read_rules(self, path: str) -> str:
        if self._excludes(path):
            return ""
        if (text := self._trusted.text(path)) is None:
            log.warning("the rules in %s are left out: it holds a NUL, or is over the limit for a file", path)
        return mask(text or "").strip()

    @cached_property
    def _manifests(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in self._current.paths:
            if _MANIFEST.fullmatch(name := name_of(path)) and not self._excludes(path):
                by_folder.setdefault(folder_of(path), []).append(name)
        return by_folder

    def _declared_versions(self, manifest: str, pattern: str) -> str:
        lines = [
            squeeze(line)[:120] for line in split_lines(self._current.text(manifest) or "") if re.search(pattern, line)
        ]
        return f"{manifest}: {mask(' '.join(lines[:6]))}" if lines else ""
