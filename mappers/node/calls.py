import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clawsweep.source.call_rules import DEFAULT_EXPORT, WILDCARD, Binding, CallRules, Supplier, words

from .specifiers import Specifiers

HERE = Path(__file__).parent
_STATEMENT = re.compile(r"""(.*?)(?:\bfrom\s*|=\s*require\(\s*)["']([^"']+)["']""", re.DOTALL)
_MEMBER = re.compile(r"(?:type\s+)?([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?")
_DEFAULT = re.compile(
    r"(?m)^(?:export default|export =|module\.exports =) "
    r"(?:(?:async |abstract )?(?:function\*?|class) |(?=[\w$]++(?![.(<`])))([\w$]+)"
)
_GLOBALS = """fetch atob btoa structuredClone queueMicrotask setImmediate setTimeout clearTimeout parseInt parseFloat
isNaN isFinite escape unescape requestAnimationFrame requestIdleCallback alert open close print test it describe expect
require toString valueOf hasOwnProperty Request Response Headers URL URLSearchParams Event EventTarget CustomEvent
AbortController Blob File FormData Map Set WeakMap WeakRef Promise Symbol TextEncoder TextDecoder WebSocket"""


def _members(braced: str) -> Iterator[tuple[str, str]]:
    """Yields the new and the original name of each entry in a list such as `a, b as c`."""
    entries = (_MEMBER.fullmatch(entry.strip()) for entry in braced.split(","))
    return ((entry[2] or entry[1], entry[1]) for entry in entries if entry)


def _bindings(statement: str) -> Iterator[Binding]:
    if match := _STATEMENT.match(re.sub(r"\s//.*|/\*.*?(?:\*/|(?m:$))", "", statement)):
        names, module = match.groups()
        if "{" in names:
            yield from (Binding(local, (name,), module) for local, name in _members(re.split(r"[{}]", names)[1]))
        if default := re.match(r"import\s+(?:type\s+)?(?!type\b)([\w$]+)\s*(,|$)", names):
            yield Binding(default[1], (DEFAULT_EXPORT,), module)
        if whole := re.search(r"(?:^|\*\s*as\s+)([\w$]+)\s*$", names):
            yield Binding(whole[1], (), module)
        elif names.rstrip().endswith("*"):
            yield Binding(WILDCARD, (), module)


def _exports(text: str) -> Iterator[Binding]:
    if (default := _DEFAULT.search(text)) and default[1] not in ("function", "class", "async", "new", "require"):
        yield Binding(DEFAULT_EXPORT, (default[1],), relative=True)
    for braced in re.findall(r"(?m)^(?:export|module\.exports =) \{([^{}]*)\}(?!\s*from)", text):
        for one, other in _members(braced):
            local, name = (one, other) if " as " in braced else (other, one)
            yield from [Binding(local, (name,), relative=True)] if local != name else []


def _keeps_in(text: str, name: str) -> bool:
    before = r"(?:\w+[\s*]+){0,4}|(?:\w+\s+)?[{\[][^}]*?|(?:const|let|var) [^;]*?,\s*"  # keywords, or other names
    return not re.search(rf"\b(exports|declare)\b|\bexport\s+(?:{before})(?<![\w$]){re.escape(name)}\b", text)


_TYPED = CallRules(
    (HERE / "typescript-calls.scm", HERE / "calls.scm"),
    scopes=words("""statement_block function_declaration function_expression generator_function_declaration
        arrow_function generator_function method_definition for_statement for_in_statement catch_clause class_body
        class_declaration function_signature method_signature abstract_method_signature function_type call_signature
        construct_signature constructor_type interface_declaration type_alias_declaration object_type"""),
    bindings=_bindings,
    exports=_exports,
    keeps_in=_keeps_in,
    modules=Specifiers,
    export_prefixes=("exports.", "module.exports."),
    marks_module=r"\b(import|exports?|require)\b",
    provided=words(_GLOBALS) | words("console JSON Math Object Array Date Error Number String process window document"),
    constructor="constructor",
    constructor_calls=words("super"),
    wrappers=words("Promise Readonly Partial Required NonNullable Awaited Pick Omit"),
    containers=words("Array ReadonlyArray Set ReadonlySet Iterable AsyncIterable Generator AsyncGenerator"),
    structural=True,
    dynamic=True,
    type_suppliers=(Supplier(r"Object\.(assign|define\w+|setPrototypeOf)\((this\b|\w+\.prototype)|new Proxy\(this"),),
    module_suppliers=(
        Supplier(r"exports\s*=\s*(?![\s{])|exports\[|\.\.\.require|exports\s*=\s*\{[^}]{0,10000}\.\.\.|declare global"),
        Supplier(r"Object\.(assign|define\w+)\((module\.)?exports"),
    ),
)
# JavaScript takes any number of arguments.
_PLAIN = replace(_TYPED, queries=(HERE / "javascript-calls.scm", HERE / "calls.scm"), counts_arguments=False)
RULES = {"javascript": _PLAIN, "typescript": _TYPED, "tsx": _TYPED}
# The script of a component is read as TypeScript, but it may be JavaScript.
RULES |= dict.fromkeys(("vue", "svelte", "astro"), replace(_TYPED, counts_arguments=False))
