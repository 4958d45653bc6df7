"""Finds features by the folders in which a framework keeps them, such as `app/jobs`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clawsweep.mapping.ecosystem import Finder, Package, Seed
from clawsweep.mapping.tree import Tree
from clawsweep.state.features import FeatureKind, TrustBoundary


class Role(NamedTuple):
    """A kind of feature, and the pattern of the paths that belong to it."""

    title: str
    kind: FeatureKind
    pattern: str  # with a group in it, each value of the group is a feature, and fills `{}` in the title
    boundaries: Sequence[TrustBoundary] = ()

    def seed(self, source: str, package: Package, files: Sequence[str], name: str = "") -> Seed:
        title = self.title.format(name)
        return Seed(title, self.kind, source, package.root, files, key=title, boundaries=self.boundaries)


def by_path(source: str, *roles: Role, framework: str = "") -> Finder:
    """Returns a finder that tries each role's pattern on the start of every source path in a package."""

    def find(_: Tree, package: Package) -> Iterator[Seed]:
        for role in roles if not framework or framework in package.frameworks else ():
            pattern = re.compile(role.pattern)
            groups: dict[str, list[str]] = {}
            for path in package.files:
                if match := pattern.match(package.inside(path)):
                    groups.setdefault(match[1] if pattern.groups else "", []).append(path)
            yield from (role.seed(source, package, files, name) for name, files in groups.items())

    return find
