"""Measures how many made-up credentials are masked, and how many lines of real repositories.

    python bench/masking.py [--forms FILE] [--sample 20] [REPOSITORY ...]

The forms are ways to write a credential, one a line, with `@@` for the value and `⏎` for a line break. Each is tried
with several kinds of value, and the misses are printed. Each repository is read at HEAD, and may be bare. `--sample`
prints that many masked lines of each, in clear.
"""

import argparse
import random
import string
import time
from pathlib import Path

from clawsweep.repo.git import Git
from clawsweep.repo.policy import Policy, Skip
from clawsweep.repo.snapshots import Revision
from clawsweep.secrets import mask
from clawsweep.source.languages import is_source
from clawsweep.state.config import Config

ALPHANUMERIC = string.ascii_letters + string.digits
VALUES = {
    "letters and digits": lambda chance: "".join(chance.choices(ALPHANUMERIC, k=chance.randint(16, 40))),
    "base64": lambda chance: "".join(chance.choices(f"{ALPHANUMERIC}+/", k=43)) + "=",
    "hexadecimal": lambda chance: chance.randbytes(16).hex(),
    "chosen password": lambda chance: f"{chance.choice(['Harbour', 'Maple', 'Otter'])}{chance.randint(1970, 2030)}!",
}


def measure_forms(file: Path) -> None:
    forms = file.read_text("utf-8").splitlines()
    for kind, make in VALUES.items():
        missed = []
        for form in forms:
            value = make(random.Random(form))
            shown = mask(form.replace("⏎", "\n").replace("@@", value, 1))
            missed += [form] if any(value[at : at + 8] in shown for at in range(len(value) - 7)) else []
        print(f"{kind}: {len(forms) - len(missed)} of {len(forms)} masked", *missed, sep="\n  ")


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
    parser.add_argument("repositories", nargs="*", type=Path, metavar="REPOSITORY")
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--forms", type=Path, default=Path(__file__).with_name("credential_forms.txt"))
    args = parser.parse_args()
    measure_forms(args.forms)
    for repository in args.repositories:
        measure(repository.resolve(), args.sample)


if __name__ == "__main__":
    main()
