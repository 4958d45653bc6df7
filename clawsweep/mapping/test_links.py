"""Which source file a test is about, judged by their names and folders."""

import re
from collections.abc import Iterator, Mapping

from clawsweep.mapping.ecosystem import Ecosystem, Package, folder_of, name_of, stem_of

_AFFIX = re.compile(r"^tests?[_-]|[_-](?:test|spec)s?$|(?<=[a-z\d])(?:Tests?|Spec|IT)$")
_MOST_CANDIDATES = 30


def subjects_of_tests(packages: Mapping[Package, Ecosystem]) -> Iterator[tuple[str, str]]:
    """Pairs of a test and its subject."""
    by_name: dict[tuple[object, ...], list[str]] = {}
    for package, ecosystem in packages.items():
        for path in package.files:
            folder, stem = folder_of(path), stem_of(path)
            keys = (folder, stem), (package, stem), (package, "/", name_of(folder)), (ecosystem, stem)
            for key in (*keys, (folder,)) if ecosystem.tests_by_folder else keys:
                by_name.setdefault(key, []).append(path)
    for package, ecosystem in packages.items():
        for test in package.tests:
            folder, stem = folder_of(test).removesuffix("/__tests__"), _AFFIX.sub("", stem_of(test))
            elsewhere = ecosystem if package.only_tests else package
            guesses = (folder, stem), (folder,), (elsewhere, stem), (package, "/", stem)
            if candidates := next(filter(None, map(by_name.get, guesses)), None):
                yield test, _nearest(test, candidates)


def _nearest(test: str, candidates: list[str]) -> str:
    parts = set(test.split("/"))
    return max(candidates[:_MOST_CANDIDATES], key=lambda path: len(parts.intersection(path.split("/"))))
