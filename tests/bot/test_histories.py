"""The targets' histories in the cache."""

import os
from types import SimpleNamespace

from clawsweep.bot.sweep import checkout as clones
from clawsweep.state.cache import cache_folder
from tests.support.project import Project


def test_the_least_recently_used_go_unless_a_sweep_reads_them(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "token")
    monkeypatch.setattr(clones, "MAX_HISTORY_BYTES", 2_500_000)
    bot = SimpleNamespace(default_branch="main", site="https://github.example/a/b", progress=lambda *_, **__: None)
    heads = {name: Project.create(tmp_path / name).commit({"data/big": os.urandom(1_000_000)}) for name in "abc"}

    def kept():
        histories = (Project(path) for path in (cache_folder() / "targets").iterdir() if path.is_dir())
        tips = [history.git("rev-parse", "main") for history in histories]
        return "".join(name for name, head in heads.items() if head in tips)

    def sweep(*names):
        for name in names:
            with clones.own_clone(bot, str(tmp_path / name)):
                pass

    sweep("a", "b", "a", "c")
    assert kept() == "ac"
    with clones.own_clone(bot, str(tmp_path / "a")) as folder:
        sweep("c", "b")
        assert kept() == "abc"
        assert Project(folder).git("cat-file", "-s", "HEAD:data/big") == "1000000"
    assert kept() == "ab"
