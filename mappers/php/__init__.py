"""The mapper for PHP."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("php", "php", (".php",), "php", (HERE / "symbols.scm",), "any"),)
