"""The mapper for Go."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("go", "go", (".go",), "go", (HERE / "symbols.scm",), "any"),)
