from pathlib import Path

from clawsweep.source.call_rules import CallRules, Supplier, words

RULES = {
    "swift": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        scopes=words("""statements function_declaration init_declaration subscript_declaration lambda_literal
            for_statement if_statement class_body enum_class_body protocol_body protocol_function_declaration"""),
        type_keywords=("class", "struct", "enum", "protocol", "actor", "typealias"),
        file_private=r"(?m)^(file)?private\b",
        declares_by_keyword=True,
        provided=words("init min max abs print zip swap assert precondition fatalError"),
        selves=words("self Self"),
        implicit_self=True,
        constructor="init",
        constructor_calls=words("init"),
        scattered_members=True,
        extends_libraries=True,
        overloads=True,
        marks_overrides=True,
        type_suppliers=(Supplier(r"@dynamicMemberLookup"),),
    )
}
