"""Learning from a test run which tests failed and why: from the runner's own report, else from what it printed."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from clawsweep.text import decode, squeeze

UNNAMED = ""  # stands for the whole run, where a command failed without naming a test
Case = tuple[str, str | None]  # a test's name, and the text of its failure or None if it passed

# Flags that make a runner write a report into {folder}, and go on after the first failure.
_FLAGS = {
    r"py\.?test": "--maxfail=0",
    r"jest": "--bail=0 --json --outputFile={folder}/jest.json",
    r"vitest": "--reporter=default --reporter=junit --outputFile.junit={folder}/vitest.xml",
    r"rspec": "--no-fail-fast --format progress --format json --out {folder}/rspec.json",
    r"(?:phpunit|pest|artisan test)": "--log-junit {folder}/phpunit.xml",
    r"cargo test": "--no-fail-fast",
    r"mvnw?": "--fail-at-end",
    r"gradlew?": "--continue",
    r"ctest": "--output-on-failure",
}
_LAUNCHER = r"(?:(?:\w+=\S*|\w+ (?:run|exec)|npx|bunx|php|\S*python[\d.]* -m) )*(?:\S*/)?"
_SIMPLE_COMMAND = re.compile(r"(?:cd (?P<folder>[^&]+) && )?(?P<line>[^;&|<>#`\n]+)")
_SCRIPT = re.compile(r"(?P<manager>npm|pnpm|yarn|bun)(?: run| (?!test$)(?=run))? (?P<name>[\w:-]+)(?P<rest> .*)?")
_OWN_FLAGS = re.compile(
    r" --(?:reporters?|json|outputFile|log-junit|format|bail|no-fail-fast|fail-fast|continue)\b| -- "
)
_JVM_REPORTS = ("**/target/surefire-reports/TEST-*.xml", "**/build/test-results/*/TEST-*.xml")
# The line with which a runner starts to describe one failed test. The only group is the test's name.
_HEADINGS = (
    r"_{3,} (.+) _{3,}$",  # pytest
    r"(?:FAIL|ERROR): (\w+ \(.+)",  # unittest
    r" *not ok \d+ (?:- )?(?!.*# TODO)(.+)",  # TAP, which node prints up to version 22
    r"test at .+\n\u2716 (.+) \([\d.]+ms\)",  # node
    r"  \u25cf (?!Console$)(.+)",  # jest
    r" FAIL  (.+)",  # vitest
    r"\(fail\) (.+?)(?: \[[\d.]+ms\])?$",  # bun
    r" *--- FAIL: (\S+)",  # go
    r"FAIL\t(\S+) \[\w+ failed\]",  # go, for a package that does not compile
    r"---- (.+) stdout ----",  # cargo
    r"(?: *\d+\) )?(?:Failure|Error):\n(\S+#\S+?)(?: \[.*)?:$",  # minitest
    r" {0,2}\d+\) (.+(?:\n {7,}.+){0,9}?:$|.+)",  # mocha, rspec, phpunit and mix
    r" *Failed (\S.*) \[[^]]*s\]$",  # dotnet
    r".+:\d+: error: (\S+|-\[.+\]) : ",  # XCTest
    r".*Test +#\d+: (\S+) \.*(?:\*\*\*|Subprocess|Child)",  # ctest
)
_HEADING = re.compile("|".join(f"^{heading}" for heading in _HEADINGS), re.MULTILINE)
_MOST_DETAIL = 8_000  # characters


@dataclass
class TestReport:
    """The tests of one run. `passed` is empty where the runner names only its failures."""

    failures: dict[str, str] = field(default_factory=dict)  # by name, the message and trace
    passed: set[str] = field(default_factory=set)


def with_report(command: str, root: Path, folder: Path) -> str:
    """Return the command with the flags that make its runner write a report into `folder`, where it has any."""
    if not (simple := _SIMPLE_COMMAND.fullmatch(command)):
        return command
    line, separator = simple["line"], ""
    if line.startswith("go test ") and " -json" not in line:
        return command.replace("go test ", "go test -json ", 1)
    if script := _SCRIPT.fullmatch(line):
        rest = script["rest"] or ""
        separator = " --" * (script["manager"] == "npm" and not rest.startswith(" -- "))
        line = _script(root / (simple["folder"] or "").strip("'"), script["name"]) + rest.removeprefix(" --")
    flags = next((flags for runner, flags in _FLAGS.items() if re.match(rf"{_LAUNCHER}{runner}(?: |$)", line)), None)
    if not flags or _OWN_FLAGS.search(line) or not _SIMPLE_COMMAND.fullmatch(line):
        return command
    return f"{command}{separator} {flags.format(folder=shlex.quote(str(folder)))}"


def report_variables(environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    """Return the variables that make pytest write a report into `folder`, even when `make` or a script starts it."""
    flags = f"--junitxml={shlex.quote(str(folder / 'pytest.xml'))} --maxfail=0 --continue-on-collection-errors"
    return {"PYTEST_ADDOPTS": f"{environment.get('PYTEST_ADDOPTS', '')} {flags}".strip()}


def jvm_reports(command: str, root: Path, since: float) -> list[Path]:
    """Return the reports that Maven or Gradle wrote, unasked, after the time `since`."""
    patterns = _JVM_REPORTS if re.search(r"\b(?:mvn|gradle)w?\b", command) else ()
    return sorted(file for pattern in patterns for file in root.glob(pattern) if file.stat().st_mtime >= since)


def read_report(files: Iterable[Path], stdout: str, stderr: str) -> tuple[TestReport, str]:
    """Return the tests of a run, and its standard output with Go's JSON events turned back into text."""
    cases, stdout = _go_cases(stdout)
    for file in files:
        with suppress(ElementTree.ParseError, ValueError, LookupError):  # a runner that crashed leaves half a file
            cases += _junit_cases(file) if file.suffix == ".xml" else _json_cases(json.loads(file.read_bytes()))
    if all(failure is None for _, failure in cases):
        cases += [*_printed_cases(stdout), *_printed_cases(stderr)]
    report = TestReport()
    for name, failure in cases:
        if failure is None:
            report.passed.add(name)
        else:
            while name in report.failures:  # some runners print a name without its file or suite
                name += " "
            report.failures[name] = failure[-_MOST_DETAIL:]
    return report, stdout


def short_name(name: str) -> str:
    """Return a test's name as its source spells it, without its file, suite and parameters."""
    name = re.split(r" \u203a | > |::|#", re.sub(r"[\[(].*", "", name).strip(": "))[-1]
    return name if " " in name else name.partition("/")[0].rpartition(".")[2]


def _script(folder: Path, name: str) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(decode((folder / "package.json").read_bytes()))["scripts"][name])
    return ""


def _junit_cases(file: Path) -> Iterator[Case]:
    for case in ElementTree.parse(file).iter("testcase"):
        name = "::".join(filter(None, [case.get("classname"), case.get("name")]))
        if problems := [*case.findall("failure"), *case.findall("error")]:
            yield (
                name,
                "\n".join(f"{each.text or ''}\n{each.get('type', '')}: {each.get('message', '')}" for each in problems),
            )
        elif case.find("skipped") is None:
            yield name, None


def _json_cases(report: Any) -> Iterator[Case]:
    for file in report.get("testResults", []):  # jest
        if file["status"] == "failed" and not file["assertionResults"]:
            yield file["name"], file["message"]
        for test in file["assertionResults"]:
            name = " > ".join([file["name"], *test["ancestorTitles"], test["title"]])
            if test["status"] in ("passed", "failed"):
                yield name, "\n".join(test["failureMessages"]) if test["status"] == "failed" else None
    for test in report.get("examples", []):  # rspec
        name = f"{test['file_path']} > {test['full_description']}"
        if test["status"] == "failed":
            error = test["exception"]
            yield name, "\n".join([*(error["backtrace"] or [])[:20], f"{error['class']}: {error['message']}"])
        elif test["status"] == "passed":
            yield name, None


def _go_cases(stdout: str) -> tuple[list[Case], str]:
    """Read the events of `go test -json`. The text keeps what `go test` would have printed."""
    if '"Action":' not in stdout[:10_000]:
        return [], stdout
    cases: list[Case] = []
    printed: defaultdict[str, str] = defaultdict(str)
    for line in stdout.splitlines(keepends=True):
        event = {"Output": line}
        with suppress(ValueError):
            event = json.loads(line) if line.startswith("{") else event
        name = f"{event.get('Package')}::{event['Test']}" if "Test" in event else UNNAMED
        printed[name] += event.get("Output", "")
        if name and event.get("Action") == "fail":
            cases.append((name, printed[name]))
        elif name and event.get("Action") == "pass":
            cases.append((name, None))
            del printed[name]
    cases += _printed_cases(printed[UNNAMED])  # packages that did not compile
    return cases, "".join(text for _, text in sorted(printed.items(), reverse=True))


def _printed_cases(output: str) -> Iterator[Case]:
    headings = list(_HEADING.finditer(output))
    for heading, end in zip(headings, [*(each.start() for each in headings[1:]), len(output)], strict=False):
        text = output[heading.start() : end]
        if "subtestsFailed" not in text:  # node lists a suite beside its failed tests
            yield squeeze(heading[heading.lastindex or 0]), text[:_MOST_DETAIL]
