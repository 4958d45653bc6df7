"""The mapper for Protocol Buffers."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (Language("proto", "proto", (".proto",), "proto", (HERE / "symbols.scm",), "any"),)
