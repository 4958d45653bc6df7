import os
import signal

import pytest
from hypothesis import settings

from tests.support.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A shell starts its background jobs deaf to SIGINT, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

KEPT = ("PATH", "LANG", "TMPDIR", "SYSTEMROOT", "PYTEST_CURRENT_TEST", "CLAWSWEEP_TESTS_REQUIRE_PROGRAMS")
GIT_CONFIG = """
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[maintenance]
auto = false
"""


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a server or a deadline."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture(autouse=True)
def isolated_user(tmp_path_factory, monkeypatch):
    """No test sees the real user's keys, cache, git configuration or CI variables."""
    home = tmp_path_factory.mktemp("home")
    for name in set(os.environ) - set(KEPT):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("SSL_CERT_DIR", str(home))  # no test reaches a public host, and loading the roots is slow
    (home / ".gitconfig").write_text(GIT_CONFIG)
    return home


@pytest.fixture
def project(tmp_path):
    """An empty git repository on `main`."""
    return Project.create(tmp_path / "project")
