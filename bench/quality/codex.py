"""Stands in for `codex` under clawpatch, and hands its one prompt off as clawsweep's `handoff` provider does."""

import json
import os
import shutil
import sys
from itertools import pairwise
from pathlib import Path


def main(arguments: list[str]) -> None:
    options, folder = dict(pairwise(arguments)), Path(os.environ["CLAWPATCH_HANDOFF_DIR"])
    prompt = sys.stdin.buffer.read()
    # The name is fixed because the prompt holds times, and so differs from run to run.
    if (answer := folder / "review.answer.json").is_file():
        shutil.copyfile(answer, options["--output-last-message"])
        return
    schema = json.dumps(json.loads(Path(options["--output-schema"]).read_bytes()))
    (folder / "review.prompt.md").write_bytes(prompt + f"\n\nThe answer must fit this schema:\n{schema}\n".encode())
    sys.exit("waiting for an answer")


if __name__ == "__main__":
    main(sys.argv[1:])
