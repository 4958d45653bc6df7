"""The mapper for Python."""

from pathlib import Path

from clawsweep.mapping.languages import Language

LANGUAGES = (Language("python", "python", (".py", ".pyi"), "python", (Path(__file__).with_name("symbols.scm"),)),)
