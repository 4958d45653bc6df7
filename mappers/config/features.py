"""Finds the files that build, check and ship a project, wherever they lie."""

import re
from collections.abc import Iterator

from clawsweep.mapping.ecosystem import Ecosystem, Package, Seed
from clawsweep.mapping.roles import Role
from clawsweep.mapping.tree import Tree
from clawsweep.source.languages import languages

# Each pattern is for the end of a path, from a slash on.
_ROLES = (
    Role(
        "CI workflows",
        "release",
        r"\.(?:github/(?:workflows/|actions/.*|dependabot)|circleci/|buildkite/)[^/]*\.ya?ml|Jenkinsfile"
        r"|(?:\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|action|\.goreleaser)\.ya?ml",
    ),
    Role(
        "Containers and deployment",
        "infra",
        r"(?:Docker|Container)file(?:\.[\w.-]+)?|[^/]+\.[Dd]ockerfile|(?:docker-)?compose[\w.-]*\.ya?ml|Procfile"
        r"|nginx[\w.-]*\.conf|(?:fly|netlify|wrangler)\.toml|vercel\.json|serverless\.ya?ml|[^/]+\.tf",
        ["network"],
    ),
    Role(
        "Build files",
        "config",
        r"(?:GNUm|M|m)akefile(?:\.am)?|[^/]+\.(?:mk|cmake|bzl)|CMakeLists\.txt|[Jj]ustfile|Taskfile\.ya?ml|meson\.build"
        r"|(?:BUILD|MODULE)\.bazel|\.pre-commit-config\.yaml",
        ["process-exec"],
    ),
)


def config_files(tree: Tree, package: Package) -> Iterator[Seed]:
    code = languages().keys() - {".tf", ".sh"}
    unread = [path for suffix, paths in tree.paths_by_suffix.items() if suffix not in code for path in paths]
    for role in _ROLES:
        fits = re.compile(rf"/(?:{role.pattern})\Z").search
        yield role.seed("shared-infra", package, [path for path in unread if fits(f"/{path}")])


ECOSYSTEM = Ecosystem("Config", finders=(config_files,))
