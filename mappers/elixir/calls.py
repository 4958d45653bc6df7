from pathlib import Path

from clawsweep.source.call_rules import CallRules

HERE = Path(__file__).parent
_FROM_KERNEL = """abs apply binary_part div elem hd inspect is_nil is_struct length max min node raise rem round self
send spawn struct tap then tl to_string trunc get_in put_in update_in exception message"""
RULES = {
    "elixir": CallRules(
        (HERE / "calls.scm",),
        implicit_self=True,
        overloads=True,
        open_scope=r"\bdef\w* unquote|\bdefrecord|@before_compile|\bfunction_from_",
        provided=frozenset(_FROM_KERNEL.split()),
    )
}
