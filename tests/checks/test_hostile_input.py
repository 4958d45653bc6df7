"""The checks end, and without a crash, on damaged and degenerate source."""

from random import Random

import pytest

from clawsweep.secrets import MASK, mask
from tests.checks.support import claims
from tests.checks.test_callers import REPOSITORIES, side
from tests.support.mutation import damaged_files

ROUNDS = 8


@pytest.mark.parametrize("name", REPOSITORIES)
def test_claims_on_damaged_source_cite_lines_that_exist(tmp_path, name):
    random = Random(name)
    for _ in range(ROUNDS):
        after = damaged_files(random, side(REPOSITORIES[name], 2))
        for claim in claims(tmp_path, side(REPOSITORIES[name], 1), after):
            assert all(1 <= cited.start_line <= after[cited.path].count("\n") + 1 for cited in claim.evidence)


MINIFIED = "".join(f"export function f{number}(a){{}};" for number in range(3000))
DEGENERATE = {
    "a.js": ("", "x = " + "(" * 30_000 + "1" + ")" * 29_999 + ";", ["syntax-error"]),
    "a.json": ("{}", "[" + '"\\' * 500_000, ["syntax-error"]),
    "a.toml": ("", "a" + ".a" * 500_000 + " = 1", []),
    "a.md": ("", "a\n" * 100_000 + "<<<<<<< a\n" * 100, ["conflict-markers"]),
    "min.js": (MINIFIED, f"{MINIFIED}f1();", []),
}


@pytest.mark.parametrize("path", DEGENERATE)
def test_degenerate_files(tmp_path, path):
    old, new, checks = DEGENERATE[path]
    assert [claim.check for claim in claims(tmp_path, {path: f"{old}\n"}, {path: f"{new}\n"})] == checks


def test_a_secret_is_masked_after_a_long_run_of_telling_names():
    run = "token=a1b2" * 100_000
    assert mask(f"{run}/secret: k3y9v4lu3zz\n") == f"{run}/secret: {MASK}\n"
    assert mask(f"{run}\n") == f"token={MASK}\n"
