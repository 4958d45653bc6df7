"""The mapper for Terraform."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("terraform", "terraform", (".tf",), "terraform", (HERE / "symbols.scm",), "any"),)
