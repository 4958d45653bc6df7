"""What compilers reject is reported at its line, and nothing that some version or dialect accepts is."""

import subprocess
import sys

import pytest

from clawsweep.checks.syntax import parses
from clawsweep.checks.syntax.python import python_fault
from tests.checks.support import claims

CONFLICT = f"{'<' * 7} HEAD\na = 1\n{'=' * 7}\na = 2\n{'>' * 7} topic\n"
LFS = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 7\n"
GO, PHP, JAVA = "package a\n", "<?php\n", "class A {\n"

# The second line of each is at fault.
REJECTED = {
    "return.py": "x = 1\nreturn x\n",
    "break.py": "def f():\n    break\n",
    "await.py": "def f():\n    await g()\n",
    "argument.py": "x = 1\ndef f(a, a): ...\n",
    "keyword.py": "x = 1\nf(a=1, 2)\n",
    "default.py": "x = 1\ndef f(a=1, b): ...\n",
    "target.py": "x = 1\nf() = 2\n",
    "print.py": "def f(a: int): ...\nprint 'a'\n",
    "after_newer.py": 'def f[T = int](a): return f"{a["b"]}"\nif f\n    pass\n',
    "field.py": 'x = 1\ny = f"{x"\n',
    "twice.js": "const a = 1;\nlet a = 2;\n",
    "const.js": "let a;\nconst b;\n",
    "await.ts": "function f() {\n  await g();\n}\n",
    "import.ts": "import { a } from 'a';\nimport { b as a } from 'b';\n",
    "comma.ts": "const a = {\n  b: 1\n  c: 2,\n};\n",
    "inner.js": "let a;\nf(a b);\n",
    "quote.js": "let a;\nf('a);\n",
    "tag.tsx": "const a = <b>\n</i>;\n",
    "a.vue": '<script setup lang="ts">\nf(1;\n</script>\n<template>{{ a }}</template>\n',
    "a.svelte": "<script>\n  const a = ;\n</script>\n<p>it's {a}</p>\n",
    "a.astro": "---\nif (a) {\n---\n<p>a</p>\n",
    "import.go": f'{GO}import "fmt"\n',
    "variable.go": f"{GO}func f() {{ a := 1 }}\n",
    "twice.go": "package a; func f() {}\nfunc f() {}\n",
    "Twice.java": "class A { void f(int a) {}\nvoid f(int b) {} }\n",
    "Twice.cs": "class A { void F() { var a = 1;\nvar a = 2; } }\n",
    "twice.php": "<?php class A { function f() {}\nfunction f() {} }\n",
    "twice.rs": "fn f() {}\nfn f() {}\n",
    "semicolon.c": "int f(int a) {\n  a = a + 1\n  return a;\n}\n",
    "number.proto": 'syntax = "proto3"; message A { int32 a = 1;\nint32 b = 1; }\n',
    "twice.tf": 'resource "a" "b" {}\nresource "a" "b" {}\n',
    "member.js": "let a;\na.(1);\n",
    "template.js": "let a;\nf(`a);\n",
    "operand.go": "package a; func f() {\nif a !=  {\n}}\n",
    "semicolon.sh": "a\nif [ b ] then\n  c\nfi\n",
    "stray.sh": "a\nfi\n",
    "empty.sh": "a\nif b; then\nfi\n",
    "then.sh": "a\nif b\n  c\nfi\n",
    "quote.sh": "a\necho 'b\n",
    "indent.yml": "a: 1\n  b: 2\n",
    "quote.yaml": 'a: "{{ b }}"\nc: "d\ne: 1\n',
    "alias.yml": "a: &b 1\nc: *d\n",
    ".github/workflows/twice.yml": "on: push\non: pull_request\n",
    "script": "#!/usr/bin/env python3\nreturn 1\n",
    "try.js": "let a;\ntry { a() }\n",
    "constructor.ts": "class A { constructor() {}\nconstructor(a) {} }\n",
    "parameter.js": "let a;\nf((b, b) => b);\n",
    "nested.js": "function f() {\n  import a from 'a';\n}\n",
    "else.js": "if (a) {\n} else (b) {\n}\n",
    "open.tsx": "const a = <b><i>\n</b>;\n",
    "brace.go": "package a; func f()\n{\n}\n",
    "else.go": "package a; func f() { if a {}\nelse {}\n}\n",
    "again.go": "package a; func f() { a := 1\na := 2; g(a) }\n",
    "comma.go": "package a; var a = []int{\n1 // one\n}\n",
    "use.php": "<?php use A\\B;\nuse C\\D as B;\n",
    "substitution.sh": "a\nb=$(date\nc\n",
    "case.sh": "case $a in\n  b) c\n  d) e ;;\nesac\n",
    "star.yml": "a: 1\nfiles: *.js\n",
    "script.yml": "a: 1\n  b: |\n    #!/bin/sh\n",
    "compose.yaml": "services: {}\nservices: {}\n",
    "broken.ipynb": '{"cells": []\n"metadata": {}}\n',
    "new.json": '{"a": 1\n"b": 2}\n',
}
ACCEPTED = {
    "default.py": "def f[T = int](\n    a: T,\n) -> T:\n    return a\n",
    "class.py": "class A[\n    T: (int, str) = int,\n    *Ts = *tuple[int],\n]:\n    type B[U = T] = list[U]\n",
    "strings.py": 'a = f"{"b" + f"{c!r:>{d}}"} {{\\N{BULLET} {\n    e  # it\'s }\n}" t"{a}" rf\'\\{"\\n".join(a)}\'\n',
    "except.py": "lazy import a\ntry:\n    b = [*c for c in a]\nexcept A, B:\n    pass\n",
    "cells.py": "# %%\n%matplotlib inline\nawait f()\n",
    "sjis.py": '# coding: shift_jis\nx = "\u8868"\n'.encode("sjis"),
    "gbk.py": "#!/usr/bin/python\n# -*- coding: gbk -*-\n\u540d\u5b57 = 1\n".encode("gbk"),
    "codec.py": "# coding: pyxl\na = <b/>\n",
    "bom.py": "\ufeffa = 1\r\n",
    "wide.py": "a = 1\n".encode("utf-16"),
    "sjis.rb": 'x = "\u8868"\n'.encode("sjis"),
    "lfs.json": LFS,
    "lfs.py": LFS,
    "lfs.yml": LFS,
    "stream.json": '{"a": 1}\n{"a": 2}\n',
    "filled.json": '{"a": ${A}, "b": {{ b }}}\n',
    "filled.toml": "a = @A@\n",
    "filled.py": "def {{ name }}():\n    pass\n",
    "jekyll.js": "---\n---\nconst a = {{ site.a | jsonify }};\n",
    "helm.yaml": "a:\n  {{- if .Values.a }}\n  b: {{ .Values.b }}\n  {{- end }}\n",
    "maven.yml": "a: @project.version@\nb: [${B}, %c%]\nd: {{ e }}-f\n",
    "tags.yml": "a: !Ref b\n---\n- !reference [.a, b]\n- {c: http://d?e}\n",
    "repeated.yml": "a: 1\na: 2\n",
    ".github/workflows/ci.yml": "on: push\njobs:\n  a: {if: '${{ a }}', b: on}\n  b: ${{ fromJSON('{\"a\": 1}') }}\n",
    "overload.ts": "import type { A } from 'a';\nconst A = 1;\nfunction f(a: 1): void;\nfunction f(a) {}\n",
    "scopes.js": "var a; var a;\nfunction f() {} function f() {}\nawait g();\nfor (let b of a) { let b; break }\n",
    "flow.js": "import { type A, typeof B } from 'a';\n",
    "two.vue": "<script>\nconst a = 1\n</script>\n<script setup>\nconst a = 2\n</script>\n<template>(it's</template>\n",
    "jsx.vue": '<script lang="tsx">\nconst a = <b>:)</b>\n</script>\n',
    "used.go": f'{GO}import ("math/rand/v2"; _ "embed"; "a.b/go-c")\n'
    "func init() { a := c.F; a(rand.N) }\nfunc init() {}\n",
    "methods.go": f"{GO}func (a *A[T]) f() {{}}\nfunc (B) f() {{}}\nfunc f() {{ switch {{ default: break }} }}\n",
    "Overloads.java": f"{JAVA}void f(int a) {{}} void f(int a[]) {{}} void f(long... a) {{}}\n}}\n",
    "Partial.cs": "partial class A { partial void F(); partial void F() {}\n#if A\nint b;\n#else\nint b;\n#endif\n}\n",
    "cfg.rs": "#[cfg(a)]\nfn f() {}\n#[cfg(b)]\nfn f() {}\nconst _: () = ();\nconst _: () = ();\n",
    "case.sh": 'case $a in\n  b) echo done "it\'s" ;;\nesac\ncat <<EOF\nif (\nEOF\n',
    "misread.sh": 'for e in a; do\n d=\n if [ $e = "$E" ]; then\n  d=" <-- ` gettext \'a\'`"\n fi\n b "$d"\ndone\n',
    "zsh.sh": "#!/bin/zsh\nif [[ a ]] {\n  b\n}\nf() { }\n",
    "dollars.kt": 'fun f() { when (a) { is B if a.c -> 1 }\n val s = $$"$a {" }\n',
    "uses.php": "<?php use A\\B; use C\\B as D; use function E\\B; use F\\{G, H};\n",
    "scopes.go": f"{GO}func f() {{ a, b := g(`\n`); a, c := g(b,\n); {{ a := a; g(a, c) }} }}\n",
    "compose.yml": "a: &a {}\nb:\n  <<: *a\n  <<: *a\n",
    "arguments.sh": "for a do\n  b\ndone\nif (c) then\n  d\nfi\n",
    "dialect.sql": "SELECT TOP 1 ARRAY['(' FROM a;\n",
}


@pytest.mark.parametrize("path", REJECTED)
def test_rejected_code(tmp_path, path):
    found = claims(tmp_path, {}, {path: REJECTED[path]})
    assert [(claim.check, claim.place.start_line) for claim in found] == [("syntax-error", 2)]


@pytest.mark.parametrize("path", ACCEPTED)
def test_valid_code_passes_whether_it_is_new_or_changed(tmp_path, path):
    assert claims(tmp_path / "new", {}, {path: ACCEPTED[path]}) == []
    old = "{}\n" if path.endswith(".json") else GO if path.endswith(".go") else "# a\n" if "y" in path[-4:] else ";\n"
    assert claims(tmp_path / "changed", {path: old}, {path: ACCEPTED[path]}) == []


@pytest.mark.parametrize("lost", ["fi", "done", "esac", "}"])
def test_a_shell_block_that_loses_its_end(tmp_path, lost):
    script = (
        "#!/bin/sh\nf() {\n  a\n}\nif a; then\n  b\nfi\nfor c in d; do\n  e\ndone\ncase $f in\n  g) h ;;\nesac\ni\n"
    )
    (claim,) = claims(tmp_path, {"run": script}, {"run": script.replace(f"\n{lost}\n", "\n")})
    assert claim.title.endswith("is never closed")


def test_an_import_whose_last_use_is_removed_but_no_old_fault(tmp_path):
    before = f'{GO}import ("fmt"; "os")\n\n\n\nfunc f() {{\n\tfmt.Println()\n}}\n'
    (claim,) = claims(tmp_path, {"a.go": before}, {"a.go": before.replace("\tfmt.Println()\n", "")})
    assert claim.title == "Syntax error: `fmt` is imported and not used"


def test_conflict_markers_in_files_that_no_model_reads_and_inside_old_strings(tmp_path):
    before = {
        "package-lock.json": "{}\n",
        "big.txt": "a\n" * 1_100_000,
        ".env": "A=1\n",
        "app.min.js": "a\n",
        "__snapshots__/a.snap": "a\n",
        "doc.py": '"""\na\n"""\n',
        "guide.md": "```\na\n```\n",
    }
    after = {path: text + CONFLICT for path, text in before.items()}
    after |= {path: before[path].replace("a\n", CONFLICT) for path in ("doc.py", "guide.md")}
    found = claims(tmp_path, before, after)
    assert {(claim.check, claim.place.path, claim.place.start_line) for claim in found} == {
        ("conflict-markers", path, 1_100_001 if path == "big.txt" else 2) for path in before
    }


def test_parses():
    assert parses("a.py", "a = 1\n") and parses("a.go", GO) and parses("a.yml", "a: 1\n")
    assert not any(
        parses(*case) for case in [("a.py", "a =\n"), ("a.go", "func (\n"), ("a.txt", "a"), ("a.ipynb", "a")]
    )


@pytest.mark.parametrize("item", ["1,", "(a, 'b,]'),\n", "lambda a, b: {c: d},"])
def test_a_fault_in_a_large_literal_keeps_its_line(item):
    half = item * (150_000 // len(item))
    assert python_fault(f"a = [\n{half}\n{half}]\n", "a.py") is None
    assert python_fault(f"a = [\n{half}\n$,\n{half}]\n", "a.py").line == half.count("\n") + 3


def test_a_dense_literal_is_checked_in_bounded_memory():
    program = (
        "import resource; from clawsweep.checks.syntax.python import python_fault\n"
        "assert python_fault('a = [' + '1,' * 900_000 + ']\\nb c\\n', 'a.py').line == 2\n"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    # A child's peak counts from its parent's, so a shell stands between this large process and the program.
    command = ["sh", "-c", '"$0" -c "$1"; exit', sys.executable, program]
    peak = int(subprocess.run(command, capture_output=True, check=True).stdout)
    assert peak < 300_000 * (1000 if sys.platform == "darwin" else 1)
