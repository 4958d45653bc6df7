"""Reports a file that the change left in a state that its compiler or parser rejects."""

import re
from collections.abc import Callable
from contextlib import suppress
from importlib.util import decode_source

from clawsweep.changes.diff import Diff, FileDiff
from clawsweep.checks.fixtures import is_fixture
from clawsweep.checks.syntax.data import DATA_PARSERS, may_be_json_dialect
from clawsweep.checks.syntax.faults import Fault
from clawsweep.checks.syntax.grammar import grammar_fault
from clawsweep.checks.syntax.python import may_be_python_2, python_fault
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.repo.notebooks import is_notebook
from clawsweep.repo.snapshots import Snapshot
from clawsweep.source import grammars
from clawsweep.source.index import SourceFile
from clawsweep.source.languages import language_of, suffix_of
from clawsweep.text import decode_exactly, split_lines

_TEMPLATE_PATH = re.compile(
    r"\{\{|(^|/)(\w*[_-])?(templates?|stubs|blueprints|skeleton|scaffolds?|snippets|archetype-resources)_*/"
    r"|[._-](template|tmpl|tpl|j2|jinja2?|erb|in)\.\w+$",
    re.IGNORECASE,
)
_TEMPLATE_TAG = re.compile(r"\{%-? |<%[=-]? |\{\{ ?cookiecutter|^[ \t]*\{\{[-#/ ]*(if|range|end|each)\b", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{%|<%|(?<!\w=)\{\{[-#/$\w.| ()]+\}\}|@\w[\w.]*@|\$\{[\w.]+\}|\$\w+\$")
_QUOTED = re.compile(r""""[^"]*"?|'[^']*'?|`[^`]*`?""")
# A pointer of Git LFS or git-annex, or an encrypted file, stands in for the real content.
_STAND_IN = ("version https://git-lfs.github.com/spec/", "/annex/objects/", "$ANSIBLE_VAULT;", "-----BEGIN ")
_PYTHON_SCRIPT = re.compile(r"#!\S*(?:env )?python3[\d.]*\s")
_CODING = re.compile(r"(?:.*\n)?[ \t]*#.*?coding[:=]")
# In Shift JIS, GBK and Big5, the second byte of a character can be a bracket or a backslash.
_DOUBLE_BYTE = re.compile(rb"[\x81-\xfe][\[\\\]{|}`]")


def new_syntax_error(file: FileDiff, diff: Diff) -> list[Claim]:
    """Returns a claim for the first fault in a file that was sound before the change, or is new."""
    old, new = file.old, file.new
    if not (new and new.text.strip() and file.hunks) or is_fixture(file.path) or _TEMPLATE_PATH.search(file.path):
        return []
    old = old if old and suffix_of(old.path) == suffix_of(new.path) and old.text.strip() else None
    fault = _new_fault(file, old, new, diff)
    if not fault or _is_template(new, fault, is_new=not old) or new.text.startswith(_STAND_IN):
        return []
    if new.language and new.language.name != "python" and _may_be_misread(new.path, diff.after.snapshot):
        return []
    claim = Claim(
        title=f"Syntax error: {fault.message}",
        category="bug",
        severity="high",
        evidence=[cite(new, _nearest_text(new.lines, fault.line))],
        reasoning="The file was valid before this change and no longer is." if old else "The file is not valid.",
        recommendation="Correct the code at or shortly before this line.",
        check="syntax-error",
    )
    return [claim]


def parses(path: str, text: str) -> bool:
    """Tells whether a parser accepts the text. It is false where there is no parser."""
    if parser := _parser_of(SourceFile(path, text)):
        return not is_notebook(path) and parser(text, path) is None
    if (language := language_of(path, text)) is None:
        return False
    root = grammars.parse(language.grammar, text)
    return root.child_count > 0 and not root.has_error


def _parser_of(file: SourceFile) -> Callable[[str, str], Fault | None] | None:
    """Returns the file's own parser, for the formats that are not left to a grammar."""
    suffix = suffix_of(file.path)
    is_python = suffix in (".py", ".pyi") or (not suffix and _PYTHON_SCRIPT.match(file.text))
    return python_fault if is_python else DATA_PARSERS.get(suffix)


def _new_fault(file: FileDiff, old: SourceFile | None, new: SourceFile, diff: Diff) -> Fault | None:
    if not (parser := _parser_of(new)):
        return grammar_fault(new.language, old.text if old else "", new.text, file.hunks) if new.language else None
    before, after = diff.before.snapshot, diff.after.snapshot
    text = _as_python_reads(new, after)
    if not (fault := parser(text, new.path)):
        return None
    if parser is python_fault and may_be_python_2(text, fault, after):
        return None
    if old:
        return None if parser(_as_python_reads(old, before), new.path) else fault
    return None if may_be_json_dialect(new.path, fault) else fault


def _as_python_reads(file: SourceFile, snapshot: Snapshot) -> str:
    """Returns a file's text, decoded by its `coding:` line if it is Python. It is empty for an unknown codec."""
    if _parser_of(file) is python_fault and _CODING.match(file.text):
        with suppress(SyntaxError, UnicodeError, LookupError):
            return decode_source(snapshot.read(file.path) or b"")
        return ""
    return file.text


def _may_be_misread(path: str, snapshot: Snapshot) -> bool:
    """Tells whether a file may be in an encoding whose characters the parser took for punctuation."""
    data = snapshot.read(path) or b""
    return bool(_DOUBLE_BYTE.search(data)) and not decode_exactly(data).encoding.startswith("utf")


def _is_template(file: SourceFile, fault: Fault, *, is_new: bool) -> bool:
    """Tells whether the fault is due to tags that a template engine fills in before the file is used."""
    if file.text.startswith("---\n") and not file.path.endswith((".yml", ".yaml", ".astro")):
        return True  # the front matter of a site generator
    if (file.language and file.language.name == "shell") or file.path.endswith((".yml", ".yaml", ".vue")):
        return is_new and bool(_TEMPLATE_TAG.search(file.text))
    near = split_lines(file.text)[max(fault.line - 2, 0) : fault.line + 1]
    has_placeholder = any(_PLACEHOLDER.search(_QUOTED.sub("", line[:1000])) for line in near)
    return has_placeholder or (is_new and bool(_TEMPLATE_TAG.search(file.text)))


def _nearest_text(lines: list[str], line: int) -> int:
    return next((number for number in range(min(line, len(lines)), 0, -1) if lines[number - 1].strip()), 1)
