from pathlib import Path

from clawsweep.source.call_rules import CallRules

HERE = Path(__file__).parent
RULES = {
    "php": CallRules(
        (HERE / "calls.scm",),
        constructor="__construct",
        allows_extra_arguments=True,
        ignores_case=True,
        open_scope=r"function __call|function_exists\(|(?m:^[ \t]*trait )",
        provided=frozenset({"from", "tryFrom", "cases"}),
    )
}
