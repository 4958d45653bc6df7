"""Guesses which declaration a name means where the source does not say, from the name and the words around it."""

import re
from itertools import islice

from clawsweep.repo.paths import folder_of, stem_of
from clawsweep.repo.policy import is_test
from clawsweep.source.calls import Use
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.resolve.declarations import Declarations, is_member
from clawsweep.source.resolve.meanings import Declared, owner_name

_MOST_RIVALS = 8  # files that declare a name; among more, only the receiver's name can tell
MOST_GUESSES = 2
_MOST_LINES_ABOVE = 200
_MOST_TYPES = 6
# Keywords and the commonest library names: searching for them costs the most and shows nothing.
_COMMON = re.compile(
    r"(?i:if|for|while|switch|catch|return|func|function|fn|def|class|import|new|sizeof|typeof|await|async|assert|super"
    r"|self|this|true|false|null|none|nil|some|ok|err|not|and|or|in|elif|except|with|match|case|defined|void|pub|let"
    r"|len|int|str|bool|string|list|dict|set|map|vec|box|option|result|object|array|promise|record|error|errorf|print"
    r"|printf|println|fprintf|fprintln|sprintf|format|make|append|range|isinstance|expect|describe|it|test|require|equal"
    r"|tobe|toequal|noerror|assert_eq|assertthat|unwrap|clone|into|iter|push|to_string|tostring|override|any|const|var"
    r"|from|fmt|default|drop|deref|hash|equals|hashcode|get|add|length|value|name|type"
    r"|foreach|indexof|(starts|ends)with|to(lower|upper)case|(add|remove)eventlistener)"
)


def is_common(name: str) -> bool:
    """Says whether a name is so short or so widely used that finding it elsewhere means nothing."""
    is_special = name.startswith("__") and "_" not in name.strip("_")  # `__init__`, but not a project's `__load_all`
    return len(name) < 3 or is_special or bool(_COMMON.fullmatch(name)) or not WORD.match(name)


def is_distinctive(name: str) -> bool:
    """Says whether a name is made of several words, so that a match elsewhere is unlikely to be chance."""
    return len(name) >= 6 and bool(re.search(r"[a-z0-9][A-Z]|[^_]_[^_]|[A-Z]{2}[a-z]", name))


def guess(declarations: Declarations, user: SourceFile, use: Use) -> list[Declared]:
    """Returns the few declarations that a use most likely means, or none if nothing favours any."""
    name = use.name
    if is_common(name) or not (use.called or is_distinctive(name) or name[0].isupper() or not user.calls):
        return []
    receiver = _receiver(use)
    paths = declarations.near(user, declarations.declarers(name))
    paths = [path for path in paths if may_guess_in(user, path)]
    paths = [user.path, *(path for path in paths if path != user.path)]
    is_crowded = len(paths) > _MOST_RIVALS
    if is_crowded or not is_distinctive(name):  # spare parsing the files that nothing speaks for
        paths = [path for path in paths if _path_fits(user, receiver, path, is_crowded) or len(paths) <= 3]
    found = [one for one in declarations.in_files(paths, name) if _can_be(declarations, user, use, one)]
    scores = {one: _score(user, receiver, one) for one in found}
    best = max(scores.values(), default=0)
    chosen = [one for one in found if scores[one] == best]
    rivals = len({declarations.identity(one) for one in chosen})
    is_telling = not is_crowded and (is_distinctive(name) or (len(name) >= 8 and (use.called or name[0].isupper())))
    is_likely = (
        best >= 3 or (is_telling and (best > 0 or rivals == 1)) or (best == 2 and rivals == 1 and not is_crowded)
    )
    if best < 3 and is_library_method(user, use):
        return []
    return chosen if is_likely and rivals <= MOST_GUESSES else []


def is_library_method(user: SourceFile, use: Use) -> bool:
    """Says whether a use has the name of a method that the language's own library offers widely."""
    return bool(use.qualifier and user.rules and use.name in user.rules.library_methods)


def may_guess_in(user: SourceFile, path: str) -> bool:
    """Says whether a file may hold what the user means. What a test declares serves only the tests near it."""
    return not is_test(path) or (is_test(user.path) and _is_near(user, path))


def points_to_owner(user: SourceFile, use: Use, declared: Declared) -> bool:
    """Says whether a receiver is named after a method's type, or the user names that type and the name is long."""
    receiver, owner = _receiver(use), owner_name(declared.symbol)
    if len(receiver) > 3 and _plain(owner).endswith(receiver):
        return True
    return len(re.findall(r"[A-Z]?[a-z]+", use.name)) >= 3 and owner in WORD.findall(user.text)


def types_beside_receiver(file: SourceFile, use: Use) -> list[tuple[int, str]]:
    """Returns the capitalised names, with their lines, by which earlier lines state or test the receiver's type.

    Failing those, it is the type that the receiver is named after, if the file names it too.
    """
    receiver = re.search(r"(\w+)[!?]?$", use.qualifier)
    if not (use.called and receiver and use.line) or receiver[1][0].isupper():
        return []
    # A field may be declared anywhere above in its type, and a variable only in its function.
    kind = "function" if use.qualifier.strip("$!?") == receiver[1] else "type"
    start = next((one.line for one in file.enclosing(use.line) if one.kind == kind), use.line)
    word = re.escape(receiver[1])
    stating = re.compile(rf"\b{word}\b(?:\??: | (?:instanceof|is|as) |\.is_a\?\()(.*)|\bisinstance\([\w.]*?{word},(.*)")
    found = (
        (line, name)
        for line in range(use.line, max(start, use.line - _MOST_LINES_ABOVE) - 1, -1)
        if (stated := stating.search(file.raw_lines(line, line)[:300]))
        for name in re.findall(r"\b[A-Z]\w+", re.split(r"=|, \w+\??:|\) ?[-:{&|]", stated[1] or stated[2] or "")[0])
    )
    named = "".join(part[:1].upper() + part[1:] for part in receiver[1].split("_"))
    is_known = len(named) > 3 and re.search(rf"\b{named}\b", file.text)
    return list(islice(found, _MOST_TYPES)) or ([(use.line, named)] if is_known else [])


def _receiver(use: Use) -> str:
    return _plain((WORD.findall(re.sub(r"\(.*\)", "", use.qualifier)) or [""])[-1])


def _can_be(declarations: Declarations, user: SourceFile, use: Use, declared: Declared) -> bool:
    file, symbol = declared
    if symbol.kind == "block" or (file.path != user.path and declarations.is_private(declared)):
        return False
    if not use.qualifier and symbol.kind == "value" and is_member(declared):
        return symbol.name.isupper()
    if not use.qualifier and user.rules and user.rules.modules:  # what is not imported can only be global
        return not is_member(declared)
    if use.called and use.arguments and file.calls and symbol.kind == "function" and file.calls.rules.counts_arguments:
        signature, (count, keywords) = file.calls.signature(symbol), use.arguments
        return abs(count + len(keywords) - len(signature.parameters)) <= 2 or not signature.objection(use.arguments)
    return True


def _path_fits(user: SourceFile, receiver: str, path: str, is_crowded: bool) -> bool:
    return _resemble(receiver, _plain(stem_of(path))) or (_is_near(user, path) and not is_crowded)


def _is_near(user: SourceFile, path: str) -> bool:
    return folder_of(path) == folder_of(user.path) or stem_of(path) in user.text


def _score(user: SourceFile, receiver: str, declared: Declared) -> int:
    """Returns 3 if the receiver is named after the declaration's type or file, 2 if the user names that type, or 0."""
    owner = owner_name(declared.symbol) if is_member(declared) else ""
    homes = [owner, stem_of(declared.file.path)] if len(receiver) > 1 or owner else []
    if any(_resemble(receiver, _plain(home)) for home in homes[: 1 if owner and len(receiver) != 3 else 2]):
        return 3
    if owner:
        return 2 * bool(re.search(rf"\b{re.escape(owner)}\b", user.text))
    return 2 * (not receiver and (declared.file.path == user.path or not user.calls))


def _resemble(receiver: str, owner: str) -> bool:
    """Says whether a receiver is named after a type or a file, in full or as in `c`, `ctx` or `req`."""
    if 0 < len(receiver) <= 3 and re.match(".*".join(receiver), owner):
        return True
    return min(len(receiver), len(owner)) > 2 and (owner.endswith(receiver) or receiver.endswith(owner))


def _plain(word: str) -> str:
    return re.sub(r"[\W_]", "", word).lower().removesuffix("interface")
