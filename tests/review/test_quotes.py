"""A true quote is found however a model dresses it, and a replacement is kept only where it can be trusted."""

from tests.review.helpers import answer_with, finding

CODE = """\
import os


def clean(d):
    if d:
        os.system("rm -rf " + d)
    print(d - 1)
    return d
"""
LINE = 'os.system("rm -rf " + d)'
QUOTES = [
    f"`{LINE}`",
    f"```python\n{LINE}\n```",
    f"6+         {LINE}",
    f"+        {LINE}",
    f"6: {LINE}",
    f"- os.remove(d)\n+ {LINE}",
    LINE.replace('"', '\\"'),
    LINE.replace('"', "&quot;"),
    "os.system(\u201crm -rf \u201d + d)",
    'os.system("rm ... + d)',
    f"{LINE}\n    # ...\n    return d",
    f"{LINE}\\n    print(d - 1)",
]
PATHS = ["b/src/a.py", "./src/a.py", "/src/a.py", "a.py", "src\\a.py", "`src/a.py`", "src/a.py:6", "/home/x/src/a.py"]


def test_every_dressing_of_a_true_quote_is_placed_with_no_repair(project, codex):
    project.branch({}, {"src/a.py": CODE, "run.json": '{\n  "run": "echo \\"$1\\" | sh"\n}\n'})
    reports = [finding(quote, None, "src/a.py") for quote in QUOTES] + [finding(LINE, 6, path) for path in PATHS]
    reports.append(finding('echo "$1" | sh', 2, "run.json"))
    answer_with(codex, *(each | {"title": f"t{number}"} for number, each in enumerate(reports)))
    result = project.json("review")
    places = {
        item["title"]: (item["evidence"][0]["path"], item["evidence"][0]["startLine"]) for item in result["items"]
    }
    assert places.pop(f"t{len(reports) - 1}") == ("run.json", 2)
    assert places == {f"t{number}": ("src/a.py", 6) for number in range(len(reports) - 1)}
    assert len(codex.calls) == 1


def test_a_replacement_is_kept_only_for_whole_lines_with_sure_indentation(project, codex):
    project.branch({}, {"a.py": CODE})
    offers = {
        "indented": (LINE, "        shutil.rmtree(d)"),
        "bare": (LINE, "shutil.rmtree(d)"),
        "unsure": (LINE, "check(d)\nshutil.rmtree(d)"),
        "part": ('"rm -rf " + d', "quote(d)"),
        "masked": (LINE, "        run([REDACTED])"),
    }
    answer_with(codex, *(finding(old, 6, "a.py", title=name, replacement=new) for name, (old, new) in offers.items()))
    project.run("review")
    kept = {each["title"]: each["replacement"] for each in project.records("findings") if each["replacement"]}
    assert kept == dict.fromkeys(["indented", "bare"], "        shutil.rmtree(d)")
