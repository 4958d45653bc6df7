"""The mapper for Ruby."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("ruby", "ruby", (".rb", ".rake", ".gemspec", ".ru"), "ruby", (HERE / "symbols.scm",), "amount"),)
