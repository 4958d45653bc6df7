"""Times every output on a made-up repository with many findings, and checks each against its limit.

python -m bench.reports [--findings 5000] [--features 2000] [--keep FOLDER]

It needs `chromium` on PATH, in which it opens the HTML report.
"""

import argparse
import gzip
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from bench.measure import git
from clawsweep.findings.query import list_findings
from clawsweep.forge.github.comments import MAX_BODY
from clawsweep.output.annotations import annotations
from clawsweep.output.github_markdown import MAX_STEP_SUMMARY, ReviewSummary, pull_summary, step_summary
from clawsweep.output.report import Site
from clawsweep.state.enums import SEVERITIES
from clawsweep.state.features import Feature
from clawsweep.state.findings import Evidence, Finding, Sighting, code_digest
from clawsweep.state.runs import Run
from clawsweep.workspace import open_workspace

PER_FILE = 10  # functions
SECONDS_TO_OPEN = 2
SENTENCE = "the caller passes an empty list so `total()` divides by zero, and retry_count <b> never resets."
FUNCTION = '''def total_{0}(orders, rate=0.{0}):
    """Sum the open orders."""
    amounts = [order.amount for order in orders if order.state == "open"]
    return sum(amounts) * rate / len(amounts)  # per order


'''


def clawsweep(root: Path, *args: str) -> None:
    subprocess.run([sys.executable, "-m", "clawsweep", *args], cwd=root, check=True, stdout=subprocess.DEVNULL)


def build(root: Path, count: int, features: int) -> None:
    chance = random.Random(1)
    packages = features // 2  # each has a feature for its source and one for its manifest
    paths = [f"area_{number}/orders.py" for number in range(packages)]
    source = "".join(FUNCTION.format(number) for number in range(PER_FILE))
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(source)
        (root / path).with_name("pyproject.toml").write_text(f'[project]\nname = "{Path(path).parent}"\n')
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")
    clawsweep(root, "map")
    clawsweep(root, "review", "--limit", "1", "--provider", "mock", "--quiet")
    store = open_workspace(root).store
    owners = {file.path: feature.id for feature in store.all(Feature) for file in feature.owned_files}
    for number in range(count):
        path, line = paths[number % packages], number // packages % PER_FILE * 6 + 3
        quote = "\n".join(source.split("\n")[line - 1 : line + 1])
        sizes = {"title": 9, "reasoning": 90, "reproduction": 30, "recommendation": 40}
        prose = {name: " ".join(chance.choices(SENTENCE.split(), k=size)) for name, size in sizes.items()}
        about = {"category": "bug", "confidence": "high", "severity": chance.choice(SEVERITIES), "createdByRunId": "r"}
        names = {"findingId": f"fnd_{number:010x}", "signature": f"sig_{number:010x}", "featureId": owners[path]}
        place = {"evidence": [Evidence(path=path, start_line=line, end_line=line + 1, quote=quote)]}
        seen = Sighting(digests={"files": code_digest(source)})
        store.save(Finding.model_validate(prose | about | names | place | {"lastSeen": seen}))


def measure(root: Path) -> list[tuple[str, float, int, int | None]]:
    """Name, seconds, size and limit. Each time includes reading the records; a format's, the whole process."""
    rows: list[tuple[str, float, int, int | None]] = []
    for form in ("markdown", "json", "sarif", "gitlab", "html"):
        output, started = root / f"report.{form}", time.perf_counter()
        clawsweep(root, "report", "--format", form, "--output", str(output))
        seconds, data = time.perf_counter() - started, output.read_bytes()
        sarif = ("sarif, gzipped", seconds, len(gzip.compress(data)), 10_000_000) if form == "sarif" else None
        rows.append(sarif or (form, seconds, len(data), None))
    site, run = Site("", f"https://github.com/acme/widgets/blob/{'0' * 40}"), Run(command="ci", root_path=str(root))
    for name, limit in (("step summary", MAX_STEP_SUMMARY), ("pull request summary", MAX_BODY), ("annotations", None)):
        started = time.perf_counter()
        verdict = ReviewSummary(run, list_findings(open_workspace(root)).findings, site, "commits")
        if limit is None:
            text = "\n".join(annotations(verdict.findings, site))
        else:
            text = step_summary(verdict, {}, limit) if name == "step summary" else pull_summary(verdict, limit)
        rows.append((name, time.perf_counter() - started, len(text.encode()), limit))
    return rows


def seconds_to_open(report: Path) -> float:
    """Returns the median time from asking for the page until its findings and its map are painted."""
    times = []
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for _ in range(5):
            page = browser.new_page()
            page.goto(report.as_uri())
            page.wait_for_selector("body:has(.finding):has(.tile)")
            painted = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
            times.append(float(page.evaluate(painted)) / 1000)
            page.close()
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=5000)
    parser.add_argument("--features", type=int, default=2000)
    parser.add_argument("--keep", type=Path, help="build in this new folder, and leave the reports there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        root = (options.keep or Path(scratch, "repo")).resolve()
        root.mkdir()
        build(root, options.findings, options.features)
        rows, features = measure(root), len(open_workspace(root).store.ids(Feature))
        opening = seconds_to_open(root / "report.html")
    print("| Output | Seconds | Bytes | Limit |\n| --- | --- | --- | --- |")
    for name, seconds, size, limit in rows:
        print(f"| {name} | {seconds:.2f} | {size:,} | {f'{limit:,}' if limit else ''} |")
    print(f"\nThe page of {options.findings:,} findings and {features:,} features opens in {opening:.2f} s.")
    sys.exit(opening > SECONDS_TO_OPEN or any(size > (limit or size) for _, _, size, limit in rows))


if __name__ == "__main__":
    main()
