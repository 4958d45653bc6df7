from pathlib import Path

from clawsweep.source.call_rules import CONSTRUCTOR, CallRules, Supplier, words

RULES = {
    "ruby": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        scopes=words("method singleton_method block do_block lambda"),
        nested_namespaces=True,
        types_are_namespaces=True,
        type_keywords=("class", "module"),
        declares_by_keyword=True,
        provided=words("""class clone display dup eql? fail format freeze gem hash inspect load loop method name new
            open p pp print puts raise rand require select send sleep system tap test then to_json to_s to_yaml warn
            blank? present? as_json try"""),
        selves=words("self"),
        implicit_self=True,
        constructor="initialize",
        makers=words("new dup clone freeze tap class"),
        bases_in_body=True,
        scattered_members=True,
        dynamic=True,
        keywords_make_a_hash=True,
        type_suppliers=(
            Supplier(
                r"method_missing|define_(singleton_)?method[ (]+(?!:\w)|_eval\b|\bdelegate_missing_to\b|\bprepend\b",
                r"\w.*",
            ),
            Supplier(r"def self\.new\b", CONSTRUCTOR),
        ),
    )
}
