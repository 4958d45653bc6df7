"""Whether the expression before a method's name is an instance of a type, by what the file itself states."""

import re
from functools import cache, lru_cache

from clawsweep.changes.changed_symbols import COMMENT
from clawsweep.checks.changed_functions import header
from clawsweep.source.index import SourceFile

_FIELD = re.compile(r"(?:self\.|this\.|this->|\$this->|@)(\w+)")
_BRACKETS = re.compile(r"\([^(){}]*\)|\{[^(){}]*\}")
_CALL = "§"  # stands for a whole list of arguments
_MOST_NESTING = 8
_LONGEST_EXPRESSION = 2000
_BINDS_BEFORE = re.compile(r"(\b(for|as|lambda|let|var|val|const|mut|[A-Z]\w*)|[\w\]]>) $|\|$|\b(Some|Ok)\($")
_BINDS_AFTER = re.compile(r"\s*: *[\w&\"']| \*?[\w.]*[A-Z]|(, *\w+)*\)? *(=>|-> |in )|(, *\w+)+ *:?=[^=]")


class Instances:
    """Of the type `owner`, whose functions `home` declares."""

    def __init__(self, owner: str, home: SourceFile) -> None:
        self.owner = re.escape(owner)
        self._holds = cache(self._is_stated)
        returns = re.compile(rf"\)\s*+(->|:)?\s*+[&*]?(mut )?({self.owner}|Self)\s*(\{{|:\s*$)|\b{self.owner} \w+\(")
        makers = [
            one.name for one in home.outline.symbols if returns.search(header(home, one)) and one.kind == "function"
        ]
        maker = "|".join(map(re.escape, makers)) or "(?!)"
        named = "|".join(re.escape(name) for name in makers if owner in name) or "(?!)"
        self._links = rf"(?:\s*\.(?:{maker}){_CALL})*"
        self._made = re.compile(
            rf"\s*(?:new |&)?(?:\w+(?:\.|::))*"
            rf"(?:{self.owner}(?:<[^<>]*>)?(?:\.new|(?:\.|::)(?:{maker}))?|{named}){_CALL}"
            rf"{self._links}(?!\s*[.?\[]| (?:if|or|and) )|\s*{self.owner}\.new$",
            re.MULTILINE,
        )

    def include(self, user: SourceFile, expression: str, line: int) -> bool:
        flat = _flattened(expression)
        if len(flat) > _LONGEST_EXPRESSION:
            return False
        if self._made.fullmatch(flat):
            return True
        head = re.sub(f"{self._links}$", "", flat)
        around = user.enclosing(line)
        if field := _FIELD.fullmatch(head):
            types = [symbol for symbol in around if symbol.kind == "type"]
            return bool(types) and self._holds(field[1], _code(user, types[-1].start, types[-1].end))
        if not re.fullmatch(r"\$?\w+", head):
            return False
        for function in [symbol for symbol in around if symbol.kind == "function"][:1]:
            code = _code(user, function.line, function.end)
            if re.search(rf"(?<![\w.$]){re.escape(head)}\b(?!\s*(\.|->))", code):
                return self._holds(head, code)
        return self.include_global(user, head)

    def include_global(self, file: SourceFile, name: str) -> bool:
        """For a variable that is declared outside any function."""
        declared = [symbol for symbol in file.outline.symbols if symbol.name == name]
        functions = any(symbol.kind == "function" for symbol in declared)
        stated = any(self._holds(name, _code(file, symbol.line, symbol.end)) for symbol in declared)
        return stated and not functions and self._holds(name, _code(file, 1, len(file.lines)))

    def _is_stated(self, variable: str, code: str) -> bool:
        """Some line gives the variable this type, and none gives it anything else."""
        stated = False
        typed = rf"(?:\w+\.)?{self.owner}\b"
        for match in re.finditer(rf"(?<![\w$])\$?{re.escape(variable.lstrip('$'))}\b", code):
            before = code[max(match.start() - 100, 0) : match.start()].rpartition("\n")[2]
            after = code[match.end() : match.end() + _LONGEST_EXPRESSION]
            if re.search(rf"\b{self.owner}(<[^<>]*>)?[?*& ]* [*&]*$", before) or re.match(
                rf"""(\s*:\s*(&(mut )?|["'])?| \*?){typed}(?![.\[]|::| ?\| ?(?!None|null|undefined)\w)""", after
            ):
                stated = True
            elif assigned := re.match(r"\s*:?=(?![=>])", after):
                value = after[assigned.end() :]
                if self._made.match(_flattened(value)):
                    stated = True
                elif not re.match(rf"\s*(None|null|nil|\$?{re.escape(variable)})\s*[;,)\n]", value):
                    return False
            elif _BINDS_BEFORE.search(before) or _BINDS_AFTER.match(after):
                return False
        return stated


instances_of = lru_cache(maxsize=32)(Instances)  # the methods of one type share what was learnt


@lru_cache(maxsize=32)
def _code(file: SourceFile, start: int, end: int) -> str:
    code = "".join(f"{line}\n" for line in file.lines[start - 1 : end] if not COMMENT.match(line))
    return "".join(code.split('"""')[::2])


def _flattened(expression: str) -> str:
    for _ in range(_MOST_NESTING):
        expression = _BRACKETS.sub(_CALL, expression)
    return expression
