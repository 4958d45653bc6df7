"""Recognises test fixtures by their paths. Checks skip them, since they may be broken on purpose."""

import re

from clawsweep.repo.policy import is_test

_ANYWHERE = re.compile(
    r"(^|/)_*(fixtures?|test[_-]?(data|cases|files|fixtures)|snapshots|corpus)_*/|\.(snap|golden|patch|diff|rej)$",
    re.IGNORECASE,
)
_AMONG_TESTS = re.compile(
    r"/(data|resources|cases|ui|inputs?|samples?|baselines?)/|compile.fail|invalid|malformed|broken|syntax.?error",
    re.IGNORECASE,
)


def is_fixture(path: str) -> bool:
    return bool(_ANYWHERE.search(path) or (is_test(path) and _AMONG_TESTS.search(path)))
