"""Measures the share of lines that masking changes in the files that a review may send.

    python bench/masking.py [--sample 20] REPOSITORY [REPOSITORY ...]

Each repository is read at HEAD, and may be bare. `--sample` prints that many masked lines of each, in clear.
"""

import argparse
import random
import time
from pathlib import Path

from clawsweep.repo.git import Git
from clawsweep.repo.policy import Policy, Skip
from clawsweep.repo.snapshots import Revision
from clawsweep.secrets import mask
from clawsweep.source.languages import is_source
from clawsweep.state.config import Config


def measure(repository: Path, sample: int) -> None:
    snapshot, config = Revision(Git(repository), "HEAD"), Config()
    policy = Policy(snapshot, is_source, config.include, config.exclude, config.state_dir)
    lines, size, seconds, masked = 0, 0, 0.0, []
    for path in snapshot.paths:
        if isinstance(text := policy.read(path), Skip):
            continue
        started = time.process_time()
        shown = mask(text)
        seconds += time.process_time() - started
        lines, size = lines + text.count("\n"), size + len(text)
        for before, after in zip(text.split("\n"), shown.split("\n"), strict=True):
            if before != after:
                at = after.index("[REDACTED]")
                masked.append(f"  {path[-40:]}: {before[max(at - 50, 0) : at].lstrip()}»{before[at : at + 50]}")
    share, speed = len(masked) / lines, size / seconds / 1e6
    print(f"{repository}: {len(masked)} of {lines:,} lines masked ({share:.4%}); {speed:.1f} MB a CPU second")
    print(*random.Random(0).sample(masked, min(sample, len(masked))), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--sample", type=int, default=0)
    args = parser.parse_args()
    for repository in args.repositories:
        measure(repository.resolve(), args.sample)


if __name__ == "__main__":
    main()
