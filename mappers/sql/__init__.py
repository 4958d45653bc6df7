"""The mapper for SQL."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("sql", "sql", (".sql",), "sql", (HERE / "outline.py",), "amount"),)
