"""What each source of context puts into a prompt, and which tests a fix is given."""

import pytest

from clawsweep.context.tests import nearest_tests
from clawsweep.repo.policy import is_test
from tests.review.helpers import prompt, sections
from tests.source.test_resolver import index_of


def context_of(project, before, after):
    project.branch(before, after)
    return sections(prompt(project))[1]


def test_the_rest_of_a_long_function_is_context(project):
    body = "def work():\n" + "".join(f"    step_{n} = {n}\n" for n in range(220))
    context = context_of(project, {"a.py": body}, {"a.py": body.replace("= 110\n", "= -1\n")})
    assert "step_3 = 3" in context and "step_219 = 219" in context


def test_a_wrapper_brings_the_function_that_it_wraps(project):
    tools = "def _write(path, mode):\n    return open(path, mode)\n" + "\n" * 9
    tools += "def save(path):\n    return _write(path, 'w')\n"
    context = context_of(project, {"tools.py": tools}, {"app.py": "from tools import save\nsave('a')\n"})
    assert "open(path, mode)" in context


def test_the_writers_of_a_field_that_the_change_reads_are_shown(project):
    before = {
        "job.h": "struct job {\n  int retries;\n};\nstruct peer {\n  int retries;\n};\n",
        "reset.c": "void reset(struct job *job) {\n  job->retries = 0;\n}\n",
        "peer.c": "void greet(struct peer *peer) {\n  peer->retries = 9;\n}\n",
    }
    context = context_of(project, before, {"run.c": "int run(struct job *job) {\n  return job->retries;\n}\n"})
    assert "## reset.c (sets retries)" in context and "peer.c" not in context


def test_a_removed_field_brings_its_uses_and_not_those_of_a_namesake(project):
    before = {
        "task.ts": "export class Task {\n  taskId = 1;\n  done = false;\n}\n",
        "user.ts": 'import { Task } from "./task";\nexport const id = (task: Task) => task.taskId;\n',
        "job.ts": "export class Job {\n  taskId = 2;\n  id() { return this.taskId; }\n}\n",
    }
    context = context_of(project, before, {"task.ts": before["task.ts"].replace("  taskId = 1;\n", "")})
    assert "## user.ts (uses taskId, removed or renamed)" in context and "job.ts" not in context


def test_a_file_that_usually_changes_with_this_one_is_a_guess(project):
    def version(number):
        return {
            "limits.py": f"A = dict(max_size={number}, min_size=0)\n",
            "limits.toml": f"max_size = {number} # min_size\n",
        }

    for number in range(4):
        project.commit(version(number))
    context = context_of(project, version(4), {"limits.py": version(5)["limits.py"]})
    assert "## limits.toml (usually changes together with limits.py, a guess)" in context


def test_the_nearest_tests_are_those_that_exercise_the_code(tmp_path):
    files = {
        "app/sessions.py": "def sign(value):\n    return value\n",
        "app/web.py": "from app.sessions import sign\ndef respond():\n    return sign(1)\n",
        "tests/test_config.py": "def test_config(): ...\n",
        "tests/test_basic.py": "from app.web import respond\ndef test_cookie():\n    respond()\n",
    }
    index = index_of(tmp_path, files)
    assert nearest_tests(index, index.file("app/sessions.py"), 2) == ["tests/test_basic.py"]


def test_a_changed_signature_brings_its_reexport_and_no_plain_import(project):
    before = {
        "auth.ts": "export interface AuthConfig<T> {\n  state: T;\n}\n",
        "index.ts": 'export type { AuthConfig } from "./auth";\n',
        "idle.ts": 'import { AuthConfig } from "./auth";\n',
    }
    context = context_of(project, before, {"auth.ts": "export interface AuthConfig {\n  state: 1;\n}\n"})
    assert "## index.ts (uses AuthConfig, changed signature)" in context and "idle.ts" not in context


def test_a_twin_with_the_old_signature_is_a_guess_and_another_namesake_is_left_out(project):
    encoder = "class {}:\n    def encode(self, {}):\n        return 1\n"
    before = {
        "form.py": encoder.format("Form", "key, style"),
        "query.py": encoder.format("Query", "key, style"),
        "video.py": encoder.format("Video", "frames, codec, rate"),
    }
    context = context_of(project, before, {"form.py": encoder.format("Form", "key, style, index")})
    heading = "## query.py (also declares encode, a guess; reads like a line that the change replaced, a guess)"
    assert heading in context and "video.py" not in context


def test_a_call_on_an_unknown_receiver_is_a_guess_and_one_on_another_type_is_left_out(project):
    before = {
        "rule.py": "class Rule:\n    def check(self, value):\n        return 1\n",
        "door.py": "class Door:\n    def check(self):\n        return 2\n",
        "run.py": "def run(steps):\n    return steps[0].check(1)\n",
        "house.py": "from door import Door\nDoor().check()\n",
    }
    context = context_of(project, before, {"rule.py": before["rule.py"].replace("value", "value, strict")})
    assert "## run.py (names check, changed signature, a guess)" in context and "house.py" not in context


def test_a_renamed_method_brings_the_string_that_names_it(project):
    before = {
        "Page.php": "<?php\nclass Page {\n  public function render() { return 1; }\n}\n",
        "route.php": "<?php\n$handler = [$page, 'render'];\n",
        "notes.php": "<?php\n// Browsers render this slowly.\n",
    }
    context = context_of(project, before, {"Page.php": before["Page.php"].replace("render", "draw")})
    assert "## route.php (still names render, a guess)" in context and "notes.php" not in context


@pytest.mark.parametrize("is_moved", [False, True])
def test_documentation_of_a_name_is_shown_once_nothing_declares_it(project, is_moved):
    function, text = "def load_rows():\n    return 1\n", "Call `load_rows()` first.\n"
    before = {"rows.py": f"{function}A = 1\n", "docs/use.md": text, "CHANGELOG.md": text}
    context = context_of(project, before, {"rows.py": "A = 1\n"} | ({"new.py": function} if is_moved else {}))
    assert ("## docs/use.md (still names load_rows, a guess)" in context) != is_moved
    assert "CHANGELOG" not in context


def test_a_called_function_keeps_its_spec_below_long_documentation(project):
    doc = '  @doc """\n' + "  Words.\n" * 8 + '  """\n'
    doc = "  @limit 1\n" + "\n" * 30 + doc
    tools = f"defmodule Tools do\n{doc}  @spec trim(binary()) :: binary()\n  def trim(text), do: text\nend\n"
    app = 'defmodule App do\n  def run, do: Tools.trim("a")\nend\n'
    context = context_of(project, {"tools.ex": tools}, {"app.ex": app})
    assert "@spec trim" in context and "Words" not in context


def test_a_function_that_is_passed_on_in_a_variable_is_a_guess(project):
    before = {"store.js": "function saveDraft(text) {}\nexport const useStore = () => ({ saveDraft });\n"}
    app = "export function edit(store) {\n  const { saveDraft } = store;\n  saveDraft(1);\n}\n"
    assert "## store.js (declares saveDraft, a guess)" in context_of(project, before, {"app.js": app})


def test_a_call_reaches_the_method_of_a_distant_base_behind_a_field_of_its_name(project):
    before = {
        "Node.java": "class Node {\n  int size() { return 7; }\n}\n",
        "Element.java": "class Element extends Node {\n  int size;\n}\n",
        "Page.java": "class Page extends Element {\n}\n",
    }
    app = "class App {\n  int run(Page page) {\n    return page.size();\n  }\n}\n"
    context = context_of(project, before, {"App.java": app})
    assert "return 7" in context and "a guess" not in context


def test_a_call_reaches_the_extension_method_behind_a_property_of_its_name(project):
    before = {
        "Page.cs": "class Page {\n  public bool Wide { get; set; }\n}\n",
        "Fluent.cs": "static class Fluent {\n  public static Page Wide(this Page page) { return null; }\n}\n",
    }
    app = "class App {\n  Page Make(Page page) {\n    return page.Wide();\n  }\n}\n"
    context = context_of(project, before, {"App.cs": app})
    assert "return null" in context and "a guess" not in context


def test_a_spec_among_the_main_sources_is_no_test():
    assert not is_test("poet/src/jvmMain/kotlin/FileSpec.kt") and not is_test("src/main/java/TypeSpec.java")
    assert is_test("checks/FileSpec.kt") and is_test("src/test/kotlin/FileSpec.kt")


@pytest.mark.parametrize("count", [1, 3])
def test_a_call_through_an_interface_brings_its_implementation_unless_there_are_many(project, count):
    body = "class Disk%d implements Store {\n  public int load() {\n    return 41;\n  }\n}\n"
    before = {"Store.java": "interface Store {\n  int load();\n}\n"} | {f"Disk{n}.java": body % n for n in range(count)}
    context = context_of(project, before, {"App.java": "class App { int run(Store s) { return s.load(); } }\n"})
    assert ("## Disk0.java (implements Store.load)" in context and "return 41" in context) == (count == 1)


def test_an_edit_inside_the_comment_above_a_function_brings_no_caller(project):
    code = "/**\n  Adds one.\n*/\nint add_one(int a) { return a + 1; }\n"
    before = {"add.c": code, "main.c": "int main(void) { return add_one(1); }\n"}
    assert "main.c" not in context_of(project, before, {"add.c": code.replace("one.", "one to a.")})


def test_a_new_signature_brings_the_interface_that_lies_beyond_many_namesakes(project):
    method = "{\n  public function rowCount(): int %s\n}\n"
    driver = "<?php\nnamespace Db\\D%d;\nclass Result implements \\Db\\Result " + method % "{ return 1; }"
    before = {f"Db/D{n}/Result.php": driver % n for n in range(20)}
    before["Db/Result.php"] = "<?php\nnamespace Db;\ninterface Result " + method % ";"
    context = context_of(project, before, {"Db/D0/Result.php": (driver % 0).replace(": int", ": int|string")})
    assert "## Db/Result.php (is overridden by Result.rowCount" in context


def test_a_removed_function_brings_the_generated_code_that_calls_it(project):
    before = {"rows.py": "def load_rows():\n    return 1\nA = 1\n", "emit.py": 'BODY = "x = load_rows() + 1"\n'}
    assert "## emit.py (still names load_rows, a guess)" in context_of(project, before, {"rows.py": "A = 1\n"})


def test_many_overloads_do_not_crowd_out_the_implementation(project):
    kinds = ("string", "number", "boolean", "Date", "RegExp")
    parse = "".join(f"export function parse(value: {kind}): 1;\n\n\n\n" for kind in kinds)
    parse += "export function parse(value: unknown) {\n  return convert(value);\n}\n"
    context = context_of(project, {"parse.ts": parse}, {"app.ts": 'import { parse } from "./parse";\nparse(/a/);\n'})
    assert "value: RegExp" in context and "convert(value)" in context


def test_a_method_that_many_types_have_gets_a_caller_on_an_unknown_receiver(project):
    rule = "class {}:\n    def is_needed(self, code):\n        return {}\n"
    before = {f"{name}.py": rule.format(name.title(), 1) for name in ("tabs", "quotes", "commas", "braces")}
    before["run.py"] = "def run(steps, code):\n    return [step for step in steps if step.is_needed(code)]\n"
    context = context_of(project, before, {"tabs.py": rule.format("Tabs", 2)})
    assert "## run.py (uses is_needed, a guess)" in context


def test_a_constant_is_shown_as_each_system_declares_it(project):
    header = "#ifdef {}\n#define MOST_OPEN_FILES {}\n#endif\n"
    before = {"posix.h": header.format("__linux__", 1024), "windows.h": header.format("_WIN32", 512)}
    context = context_of(project, before, {"pool.c": "int room(int used) {\n  return MOST_OPEN_FILES - used;\n}\n"})
    assert "MOST_OPEN_FILES 1024" in context and "MOST_OPEN_FILES 512" in context


def test_a_test_gets_no_guess_from_an_unrelated_test(project):
    before = {"tests/web/test_pages.py": "class Stub:\n    def serve_request(self):\n        return 1\n"}
    context = context_of(project, before, {"tests/db/test_rows.py": "def test_rows(it):\n    it.serve_request()\n"})
    assert "test_pages.py" not in context


@pytest.mark.parametrize(
    ("header", "may_break"),
    [
        ("def load(path: str, mode: int = 1) -> bytes:", False),
        ("def load(\n    path: str,\n    mode: int = 1,\n):", False),
        ("def load(path: str, mode: int = 2):", True),
        ("def load(path, mode: int | None = 1):", True),
        ("async def load(path: str, mode: int = 1):", True),
    ],
)
def test_a_type_hint_where_there_was_none_is_no_new_signature(project, header, may_break):
    before = {"store.py": "def load(path, mode: int = 1):\n    pass\n", "app.py": "from store import load\nload(1)\n"}
    context = context_of(project, before, {"store.py": f"{header}\n    pass\n"})
    assert f"## app.py (uses load{', changed signature' * may_break})" in context


@pytest.mark.parametrize("lines", [2, 10])
def test_a_header_too_deep_for_the_compiler_counts_as_a_new_signature(project, lines):
    store = "def load({}=(\n" + ("-" * 900 + "\n") * lines + "1)):\n    pass\n"
    before = {"store.py": store.format("path"), "app.py": "from store import load\nload(1)\n"}
    assert "(uses load, changed signature)" in context_of(project, before, {"store.py": store.format("path: int")})


def test_the_head_of_a_new_elixir_function_is_no_callback(project):
    client = "defmodule Client do\n  def start_link(opts), do: opts\n{}end\n"
    owner = "defmodule Owner do\n  def start_link(opts), do: Client.other(opts)\nend\n"
    added = "  def stop(conn, wait \\\\ 5)\n  def stop(conn, wait), do: {conn, wait}\n"
    before = {"client.ex": client.format(""), "owner.ex": owner}
    assert "owner.ex" not in context_of(project, before, {"client.ex": client.format(added)})


def test_every_call_of_a_function_with_few_callers_is_shown(project):
    before = {"ports.py": "def has_port(host):\n    return ':' in host\n"}
    before |= {
        f"user{n}.py": f"from ports import has_port\ndef join{n}(host):\n    return has_port(host) + {n}\n"
        for n in range(5)
    }
    context = context_of(project, before, {"ports.py": before["ports.py"].replace("in host", "in host[1:]")})
    assert all(f"has_port(host) + {n}" in context for n in range(5))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.ex", "defmodule A do\n  def twice(x), do: x * 2\n", "defmodule A do\n  def twice(x),\n    do: x + x\n"),
        ("a.kt", "fun twice(é: Int) = é * 2\n", "fun twice(é: Int) = é + é\n"),
        ("a.ts", "const twice = (x: number) => x * 2;\n", "const twice = (x: number) => x + x;\n"),
        (
            "a.go",
            "package p\nfunc twice(x int) int { return x * 2 }\n",
            "package p\nfunc twice(x int) int { return x + x }\n",
        ),
        ("a.rs", "fn twice(x: u8) -> u8 {\n  x * 2\n}\n", "fn twice(\n  x: u8,\n) -> u8 {\n  x + x\n}\n"),
    ],
)
def test_a_new_body_or_layout_is_no_new_signature(project, path, old, new):
    caller = {
        "a.ex": "def four(), do: twice(2)\nend",
        "a.kt": "fun four() = twice(2)",
        "a.ts": "const four = () => twice(2);",
        "a.go": "func four() int { return twice(2) }",
        "a.rs": "fn four() -> u8 { twice(2) }",
    }[path]
    rest = "\n" * 12 + caller + "\n"
    assert f"## {path} (uses twice)" in context_of(project, {path: old + rest}, {path: new + rest})


def test_a_call_through_a_go_interface_is_a_caller_of_the_types_that_fit_it(project):
    before = {
        "option.go": "package p\ntype Option interface {\n\tcode() int\n\tpack() []byte\n}\n",
        "queue.go": "package p\ntype Queue interface {\n\tpack() []byte\n\tdrain()\n}\n",
        "zone.go": "package p\ntype Zone struct{}\nfunc (z Zone) code() int { return 1 }\n"
        "func (z Zone) pack() []byte { return nil }\n",
        "send.go": "package p\nfunc send(one Option) []byte { return one.pack() }\n",
        "flush.go": "package p\nfunc flush(one Queue) []byte { return one.pack() }\n",
    }
    context = context_of(project, before, {"zone.go": before["zone.go"].replace("nil", "[]byte{1}")})
    assert "## send.go (uses pack, a guess)" in context and "flush.go" not in context
