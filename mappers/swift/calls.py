from pathlib import Path

from clawsweep.source.call_rules import CallRules

HERE = Path(__file__).parent
RULES = {
    "swift": CallRules(
        (HERE / "calls.scm",),
        implicit_self=True,
        overloads=True,
        open_scope=r"@dynamicMemberLookup|\bextension [\w.]+ ?:",
        provided=frozenset(
            {"init", "min", "max", "abs", "print", "zip", "swap", "assert", "precondition", "fatalError"}
        ),
    )
}
