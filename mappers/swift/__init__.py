"""The mapper for Swift."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("swift", "swift", (".swift",), "swift", (HERE / "symbols.scm",), "amount"),)
