from tests.support.scripted import codex

__all__ = ["codex"]
