from pathlib import Path

from clawsweep.source.call_rules import CallRules

HERE = Path(__file__).parent
_CPP = CallRules(
    (HERE / "cpp-calls.scm", HERE / "calls.scm"), implicit_self=True, overloads=True, copies_implicitly=True
)
RULES = {"c": CallRules((HERE / "c-calls.scm", HERE / "calls.scm")), "cpp": _CPP, "cuda": _CPP}
