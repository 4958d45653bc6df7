"""The mapper for Python and Jupyter notebooks."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (
    Language("python", "python", (".py", ".pyi"), "python", (HERE / "symbols.scm",), "any"),
    Language("notebook", "python", (".ipynb",), "python", (HERE / "notebook.py", HERE / "symbols.scm")),
)
