from pathlib import Path

from clawsweep.source.call_rules import CallRules

HERE = Path(__file__).parent
_FROM_OBJECT = """class clone display dup eql? fail format freeze gem hash inspect load loop method name new open p pp
print puts raise rand require select send sleep system tap test then to_json to_s to_yaml warn blank? present? as_json
try"""
RULES = {
    "ruby": CallRules(
        (HERE / "calls.scm",),
        constructor="initialize",
        dynamic=True,
        implicit_self=True,
        keywords_make_a_hash=True,
        open_scope=r"method_missing|define_(singleton_)?method|_eval\b|\b(def_)?delegat|\bprepend\b|def self\.new\b",
        provided=frozenset(_FROM_OBJECT.split()),
    )
}
