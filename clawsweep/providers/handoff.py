"""For use inside a coding agent: prompts are left in a folder, and a later run takes the answers found beside them."""

import os
from pathlib import Path

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.answers import read_answer
from clawsweep.providers.base import Adapter, Reply, Request
from clawsweep.providers.prompts import with_schema
from clawsweep.state.files import write_atomically
from clawsweep.state.runs import Usage
from clawsweep.state.store import Store
from clawsweep.text import digest, json_text


def complete(request: Request) -> Reply:
    chosen = os.environ.get("CLAWPATCH_HANDOFF_DIR")
    store = Store(Path(chosen).resolve() if chosen else request.settings.state_folder)
    # The state folder ignores itself in git. A folder of the user's choice gets no such file.
    subfolder, write = ("", write_atomically) if chosen else ("handoff", store.write)
    prompt = with_schema(request)
    stem = f"{request.task}-{digest(_salt(store.path(subfolder, '.stamp')), prompt)[:16]}"
    prompt_path, schema_path, answer_path = (
        store.path(subfolder, f"{stem}.{ending}") for ending in ("prompt.md", "schema.json", "answer.json")
    )
    if answer_path.is_file():
        return Reply(read_answer(answer_path), Usage(), str(answer_path))
    write(prompt_path, prompt)
    write(schema_path, json_text(request.schema))
    message = f"waiting for an answer to {prompt_path} in {answer_path}"
    hint = "Answer each prompt with JSON that fits the .schema.json beside it, then run the same command again."
    raise ClawsweepError(message, Exit.FAILURE, hint, "handoff-pending")


def _salt(stamp: Path) -> str:
    """What no commit can set or foresee, so that nobody can work out an answer's name and check it in.

    A secret in the user's cache would do too, but a coding agent's sandbox may not write there.
    """
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with stamp.open("ab"):
        facts = stamp.stat()
    return f"{facts.st_ino} {facts.st_ctime_ns}"


ADAPTER = Adapter(complete)
