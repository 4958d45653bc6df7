"""The mapper for Java and Kotlin."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
LANGUAGES = (
    Language("java", "java", (".java",), "jvm", (HERE / "java.scm",), "any"),
    Language("kotlin", "kotlin", (".kt", ".kts"), "jvm", (HERE / "kotlin.scm",), "amount"),
)
