"""Times each way to name a change, beside a plain `review` of the same change.

python -m bench.change_flags CLONE [--runs 7]

The change is the clone's newest commit that is no merge. The mock answers, with an empty cache and no state, so the
time is that of starting. The pull request comes from a GitHub fake on loopback, and its commits from a folder.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from bench.measure import OURS, Cost, git, median, timed
from tests.support.github import FakeGitHub

MOST = 1.5
FORMS = {
    "review": [],
    "PATH": ["."],
    "--base": ["--base", "origin/main"],
    "--commit": ["--commit", "topic"],
    "--range": ["--range", "origin/main..topic"],
    "--patch": ["--patch", "../change.diff", "--base", "origin/main"],
    "--pr": ["--pr", "1"],
}


def set_up(clone: Path, folder: Path) -> Path:
    """Returns a checkout of the change on `topic`, whose remote also has it as pull request 1."""
    server, checkout = folder / "acme/widgets.git", folder / "checkout"
    git(folder, "clone", "-q", "--bare", str(clone), str(server))
    head = git(server, "rev-list", "--no-merges", "-1", "HEAD").strip()
    git(server, "update-ref", "refs/pull/1/head", head)
    git(server, "update-ref", "refs/heads/main", f"{head}^")
    git(server, "symbolic-ref", "HEAD", "refs/heads/main")
    git(folder, "clone", "-q", str(server), str(checkout))
    git(checkout, "checkout", "-q", "-b", "topic", head)
    git(checkout, "diff", "--binary", "--output=../change.diff", "origin/main")
    return checkout


def measure(checkout: Path, runs: int) -> dict[str, Cost]:
    costs: dict[str, list[Cost]] = {name: [] for name in FORMS}
    scratch = checkout.with_name("scratch")
    with FakeGitHub() as github:
        github.add_pull(sha=git(checkout, "rev-parse", "HEAD").strip())
        variables = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.token, "XDG_CACHE_HOME": f"{scratch}/cache"}
        for _ in range(runs):
            for name, flags in FORMS.items():
                shutil.rmtree(scratch, ignore_errors=True)
                common = ["--provider", "mock", "--quiet", "--state-dir", os.fspath(scratch / "state")]
                costs[name].append(timed([*OURS, "review", *flags, *common], checkout, variables))
    return {name: median(each) for name, each in costs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        costs = measure(set_up(options.clone.resolve(), Path(folder)), options.runs)
    plain = costs["review"]
    print("| Form | Seconds | CPU seconds | Times a plain review | In CPU |\n| --- | --- | --- | --- | --- |")
    for name, (wall, cpu, _) in costs.items():
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {wall / plain.wall:.2f} | {cpu / plain.cpu:.2f} |")
    raise SystemExit(any(cost.wall > MOST * plain.wall for cost in costs.values()))


if __name__ == "__main__":
    main()
