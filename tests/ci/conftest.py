import pytest

from tests.ci.hosting import Host
from tests.support.github import github, reviews  # noqa: F401
from tests.support.gitlab import gitlab  # noqa: F401
from tests.support.scripted import codex  # noqa: F401


@pytest.fixture
def host(project, tmp_path):
    return Host(project, tmp_path)
