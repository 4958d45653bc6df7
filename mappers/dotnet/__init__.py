"""The mapper for C# and F#."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (
    Language("csharp", "csharp", (".cs",), "dotnet", (HERE / "csharp.scm",), "any"),
    Language("fsharp", "fsharp", (".fs", ".fsx", ".fsi"), "dotnet", (HERE / "fsharp.scm",)),
)
