"""Notebooks, components, schemas, tables of data and changes of white space."""

import json

import pytest

from clawsweep.changes.spacing import differs_only_in_spacing
from clawsweep.repo.notebooks import code_of, with_code
from clawsweep.source.index import SourceFile
from tests.review.helpers import accounts, mock_review, places, prompt, sections

IMAGE = {"output_type": "display_data", "data": {"image/png": "QUJD" * 600_000, "text/plain": ["a figure\n"] * 50}}


def notebook(*cells, outputs=(), **layout):
    made = [{"cell_type": "code", "outputs": list(outputs), "source": code.splitlines(True)} for code in cells]
    prose = {"cell_type": "markdown", "source": ["Some prose"]}
    return json.dumps({"cells": [prose, *made], "nbformat": 4}, **(layout or {"indent": 1}))


def test_a_notebook_is_reviewed_as_its_changed_cells_at_their_lines(project):
    kept, edited = "import os\nfirst = 1", 'def run(d):\n    os.system("rm " + d)  # TODO_BUG\n'
    after = {
        "a.ipynb": notebook("new = 2", kept, edited, outputs=[IMAGE]),
        "rerun.ipynb": notebook(kept, outputs=[IMAGE]),
    }
    project.branch({"a.ipynb": notebook(kept, "def run(d):\n    pass\n"), "rerun.ipynb": notebook(kept)}, after)
    line = next(at for at, text in enumerate(after["a.ipynb"].split("\n"), 1) if "TODO_BUG" in text)
    code = sections(prompt(project))[0]
    assert f'{line}+     os.system("rm " + d)' in code and "-     pass" in code and "@@ cell 4" in code
    assert not any(text in code for text in ("QUJD", "figure", "prose", "first = 1"))
    result = mock_review(project)
    assert places(result) == [("a.ipynb", line)] and result["complete"]
    assert accounts(result)["rerun.ipynb"] == "no code cell changed"


def test_a_minified_notebook_is_shown_line_by_line_and_masked(project):
    project.branch({}, {"a.ipynb": notebook("a = 1\nDB_PASSWORD = 'k3y9v4lu3zz81x'\nb = 2  # TODO_BUG", indent=None)})
    code = sections(prompt(project))[0]
    assert "1+ a = 1\n" in code and "k3y9" not in code
    assert places(mock_review(project)) == [("a.ipynb", 1)]


@pytest.mark.parametrize("layout", [{"indent": 1}, {"separators": (",", ":")}], ids=["indented", "minified"])
def test_an_edit_of_a_notebooks_code_changes_only_that_cell(layout):
    stored = notebook("a = 1", 'b = "é"\nc = 3', "d = 4", outputs=[{"text": ["c = 3\n"]}], **layout)
    before = code_of(stored)
    edited = notebook("a = 1", 'b = "é"\nc = "\\n"\ne = 5', "d = 4", outputs=[{"text": ["c = 3\n"]}], **layout)
    assert with_code(stored, before, before.replace("c = 3", 'c = "\\n"\ne = 5')) == edited
    with pytest.raises(ValueError, match="keep each"):
        with_code(stored, before, before.replace("[cell 3]", ""))


@pytest.mark.parametrize("text", ["", "[]", '{"cells": 1}', '{"cells": [{"cell_type": "code", "source": [1]}]}', "{"])
def test_what_is_no_notebook_has_no_code(text):
    assert code_of(text) is None


def test_a_large_table_is_a_sample_but_sql_and_config_are_whole(project):
    rows = "".join(f"{number},name number {number},{number * 7}\n" for number in range(1000))
    table = "id,name,price\n" + rows.replace("\n613,", "\n613,odd,")
    project.branch(
        {"edited.csv": table},
        {
            "new.csv": table,
            "edited.csv": table.replace("number 501,", "renamed,"),
            "policy.csv": table.replace("name", "role"),
            "seed.sql": rows.replace("name", "sql"),
        },
    )
    shown = prompt(project)
    assert "has 1,000 rows of 3 columns, and 1 row with another number" in shown
    assert all(
        text in shown for text in ("id,name,price", "613,odd,", "name renamed,", "role number 333,", "sql number 333,")
    )
    assert "name number 333," not in shown
    listed = accounts(mock_review(project))
    assert "sample" in listed["new.csv"] and listed["edited.csv"] == listed["policy.csv"] == "reviewed"


SAME = [
    ("a.cs", "class A {\n    /* a\n     * b */\n    int F() { return 1+2; }\n}\n",
     "class A\n{\n\t/* a\n\t * b */\n\tint F() { return 1 + 2; }\n}"),
    ("a.py", "def f(a,b):\n    return 'a  b'\n", "def f(\n\ta, b\n):\n\n\treturn 'a  b'  \n"),
    ("a.go", "package a\nfunc f() {\n  g()\n}\n", "package a\n\nfunc f() {\n\tg()\n}\n"),
    ("a.c", "int f() {\n  return 1;\n}\n", "int f() {\n\treturn  1;\n}\n"),
    ("a.tsx", "const a = <b>\n  c\n  <d />\n</b>;\n", "const a = <b>\n\tc\n\t<d />\n</b>;\n"),
    ("a.vue", "<script>\nf( 1 )\n</script>\n<p> a</p>\n", "<script>\n  f(1)\n</script>\n<p> a</p>\n"),
    ("a.php", "<?php\nif ($a) {\n  f();\n}\n", "<?php\nif ($a) {\n\tf();\n}\n"),
    ("a.sh", "if a; then\n  b\nfi\n", "if a; then\n\tb\nfi\n"),
    ("a.json", '{"a":[1,2]}', '{\n "a": [1, 2]\n}\n'),
]  # fmt: skip
DIFFERENT = [
    ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("a.py", "if a:\n        b()\n        c()\n", "if a:\n\tb()\n        c()\n"),
    ("a.py", "a = 1\nb = 2\n", "a = 1\n  b = 2\n"),
    ("a.py", 'a = f"{b = }"\n', 'a = f"{b=}"\n'),
    ("a.js", "function f() { return 1 }\n", "function f() { return\n1 }\n"),
    ("a.js", "a = `b\n  c`\n", "a = `b\n\tc`\n"),
    ("a.js", "a = /b c/\n", "a = /bc/\n"),
    ("a.js", "a = b + +c\n", "a = b++c\n"),
    ("a.js", "// a b\n", "// ab\n"),
    ("a.js", "// a\nb()\n", "// a b()\n"),
    ("a.tsx", "a = <p><b /> <i /></p>\n", "a = <p><b /><i /></p>\n"),
    ("a.tsx", "a = <p>b {c}</p>\n", "a = <p>b\n{c}</p>\n"),
    ("a.go", 'package a\n// #include <a.h>\nimport "C"\n', 'package a\n// #include <a.h>\n\nimport "C"\n'),
    ("a.java", 'class A { String a = """\n  b\n  """; }\n', 'class A { String a = """\n  b\n"""; }\n'),
    ("a.cs", 'class A { string a = @"b\n  c"; }\n', 'class A { string a = @"b\n\tc"; }\n'),
    ("a.rs", 'const A: &str = r"a b";\n', 'const A: &str = r"a  b";\n'),
    ("a.c", "#define A(b) b\n", "#define A (b) b\n"),
    ("a.c", "#define A b \\\n c\n", "#define A b \\ \n c\n"),
    ("a.rb", "a = <<A\n  b\nA\n", "a = <<A\n\tb\nA\n"),
    ("a.rb", "a -1\n", "a - 1\n"),
    ("a.php", "<?php f();\n", " <?php f();\n"),
    ("a.php", "<?php f(); ?>\n", "<?php f(); ?>\n\n"),
    ("a.php", "<?php $a = <<<A\n  b\n  A;\n", "<?php $a = <<<A\n  b\nA;\n"),
    ("a.sh", "a=b\n", "a= b\n"),
    ("a.sh", "cat <<A\n  b\nA\n", "cat <<A\n\tb\nA\n"),
    ("a.sh", "rm a\\ b\n", "rm a\\  b\n"),
    ("a.sh", "a \\\n b\n", "a \\ \n b\n"),
    ("a.sh", "#!/bin/sh\n", " #!/bin/sh\n"),
    ("a.tf", "a = <<A\n  b\nA\n", "a = <<A\nb\nA\n"),
    ("a.sql", "SELECT 'a b';\n", "SELECT 'a  b';\n"),
    ("a.sql", 'SELECT "a b" FROM c;\n', 'SELECT "a  b" FROM c;\n'),
    ("a.css", "a :hover {}\n", "a:hover {}\n"),
    ("a.vue", "<script>a</script>\n<pre> a</pre>\n", "<script>a</script>\n<pre>a</pre>\n"),
    ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
    ("Makefile", "a:\n\tb\n", "a:\n    b\n"),
    ("a.md", "a\n\n    b\n", "a\n\nb\n"),
    ("a.js", "f(a b\n", "f(a  b\n"),
]


@pytest.mark.parametrize(("path", "old", "new"), SAME + DIFFERENT)
def test_white_space_is_free_only_where_it_means_nothing(path, old, new):
    assert differs_only_in_spacing(SourceFile(path, old), SourceFile(path, new)) == ((path, old, new) in SAME)


def test_reformatting_costs_no_call_and_passes_a_gate(project):
    project.branch(*({case[0]: case[side] for case in SAME} for side in (1, 2)))
    result = project.json("review", "--provider", "mock-fail", "--fail-on", "low")
    assert result["complete"] and set(accounts(result).values()) == {"only white space changed"}


def test_changed_symbols_of_other_languages_are_whole_and_bring_their_uses(project):
    steps = "".join(f"  step {number}\n" for number in range(12))
    before = {
        "lib.sh": f"deploy() {{\n{steps}}}\n",
        "ship.sh": ". ./lib.sh\ndeploy now\n",
        "db/schema.sql": "CREATE TABLE users (\n  id int,\n  email text,\n  phone text\n);\n",
        "app/users.py": 'MAIL = "SELECT email FROM users"\n' + "\n" * 9 + 'CALL = "SELECT phone FROM users"\n',
        "app/mail.py": "email = 'unrelated'\n",
        "infra/main.tf": 'resource "aws_s3_bucket" "access-logs" {\n  bucket = "a"\n}\n',
        "infra/out.tf": 'output "arn" {\n  value = aws_s3_bucket.access-logs.arn\n}\n',
        "shop.proto": 'syntax = "proto3";\nmessage Order {\n  string buyer_name = 1;\n}\n',
        "Shop.java": "class Shop { String f(Order order) { return order.getBuyerName(); } }\n",
        "money.ts": "export function format(cents: number) { return cents }\n",
        "Cart.vue": '<template />\n<script setup>\nimport { format } from "./money"\nformat(1)\n</script>\n',
    }  # fmt: skip
    edits = {"lib.sh": ("step 11", "leap"), "db/schema.sql": ("email", "mail"), "money.ts": ("format", "show")}
    edits |= {"infra/main.tf": ("access-logs", "logs"), "shop.proto": ("buyer_name", "buyer")}
    after = {path: before[path].replace(*edit) for path, edit in edits.items()}
    project.branch(before, after | {"db/migrations/2.sql": "ALTER TABLE users RENAME COLUMN phone TO mobile;\n"})
    code, context = sections(prompt(project))
    assert "deploy() {" in code and "unrelated" not in context
    for use in ("deploy now", "SELECT email", "SELECT phone", "access-logs.arn", "getBuyerName", "format(1)"):
        assert use in context
    assert ("Cart.vue", 3) in places(project.json("review", "--provider", "none"))
