"""The mapper for JavaScript and TypeScript, also inside Vue, Svelte and Astro components."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
_PLAIN = (HERE / "symbols.scm", HERE / "javascript.scm")
_TYPED = (HERE / "symbols.scm", HERE / "typescript.scm")
LANGUAGES = (
    Language("javascript", "javascript", (".js", ".jsx", ".mjs", ".cjs"), "node", _PLAIN, "any"),
    Language("typescript", "typescript", (".ts", ".mts", ".cts"), "node", _TYPED, "any"),
    Language("tsx", "tsx", (".tsx",), "node", _TYPED, "any"),
    *(Language(name, name, (f".{name}",), "node", _TYPED, "any") for name in ("vue", "svelte", "astro")),
)
