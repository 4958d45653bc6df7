"""What a mapper's `__init__.py` imports to declare its languages."""

from clawsweep.source.languages import Language

__all__ = ["Language"]
