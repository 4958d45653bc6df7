from pathlib import Path

from clawsweep.source.call_rules import CallRules

HERE = Path(__file__).parent
# F# has none: a call with fewer arguments is a partial application, and any `open` can supply a name.
RULES = {
    "csharp": CallRules(
        (HERE / "csharp-calls.scm",),
        implicit_self=True,
        overloads=True,
        open_scope=r"\b(partial|record|using static) |\b(class|struct) \w+(<.{0,200}>)?\(",
        provided=frozenset({"ToString", "Equals", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals"}),
    )
}
