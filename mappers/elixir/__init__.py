"""The mapper for Elixir."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("elixir", "elixir", (".ex", ".exs"), "elixir", (HERE / "symbols.scm",), "amount"),)
