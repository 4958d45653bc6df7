"""The mapper for shell scripts."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("shell", "bash", (".sh", ".bash"), "shell", (HERE / "symbols.scm",), "amount"),)
