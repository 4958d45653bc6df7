"""The mapper for Rust."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("rust", "rust", (".rs",), "rust", (HERE / "symbols.scm",), "any"),)
