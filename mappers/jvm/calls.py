from pathlib import Path

from clawsweep.source.call_rules import CallRules

HERE = Path(__file__).parent
_PROVIDED = frozenset(
    {
        "toString",
        "equals",
        "hashCode",
        "clone",
        "copy",
        "values",
        "valueOf",
        "name",
        "ordinal",
        "compareTo",
        "wait",
        "notify",
    }
)
RULES = {
    "java": CallRules(
        (HERE / "java-calls.scm",),
        implicit_self=True,
        overloads=True,
        open_scope=r"\blombok\b|\brecord \w+[(<]|import static [\w.]+\*",
        provided=_PROVIDED,
    ),
    "kotlin": CallRules(
        (HERE / "kotlin-calls.scm",),
        implicit_self=True,
        overloads=True,
        open_scope=r"\b(expect|actual) (class|fun|object)\b",
        provided=_PROVIDED | {"let", "run", "apply", "also", "use", "with", "to", "check", "require", "error", "print"},
    ),
}
