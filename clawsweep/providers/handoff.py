"""The adapter for use inside a coding agent. It writes prompts to a folder, and a later run reads their answers."""

import os
from pathlib import Path

from clawsweep.providers.answers import read_answer
from clawsweep.providers.base import Adapter, Reply, Request
from clawsweep.providers.failures import Waiting
from clawsweep.providers.prompts import prompt_text, with_schema
from clawsweep.state.files import write_atomically
from clawsweep.state.runs import Usage
from clawsweep.state.store import Store
from clawsweep.text import digest, json_text


def complete(request: Request) -> Reply:
    chosen = os.environ.get("CLAWPATCH_HANDOFF_DIR")
    store = Store(Path(chosen).resolve() if chosen else request.settings.state_folder)
    # The state folder ignores itself in git. A folder of the user's choice gets no such file.
    subfolder, write = ("", write_atomically) if chosen else ("handoff", store.write)
    salt = _salt(store.path(subfolder, ".stamp"))

    def path(prompt: str, ending: str) -> Path:
        return store.path(subfolder, f"{request.task}-{digest(salt, prompt)[:16]}.{ending}")

    prompt_path, schema_path, answer_path, more_path = (
        path(request.prompt, ending) for ending in ("prompt.md", "schema.json", "answer.json", "more.md")
    )
    if answer_path.is_file():
        return Reply(read_answer(answer_path), Usage(), str(answer_path))
    write(prompt_path, with_schema(request))
    write(schema_path, json_text(request.schema))
    earlier = path(request.continues, "prompt.md")
    if not (request.continues and request.prompt.startswith(request.continues) and earlier.is_file()):
        raise Waiting(prompt_path, schema_path, answer_path)
    heading = prompt_text("more").format(earlier=earlier.name, whole=prompt_path.name, schema=schema_path.name)
    write(more_path, f"{heading}\n\n{request.prompt.removeprefix(request.continues).lstrip()}")
    raise Waiting(prompt_path, schema_path, answer_path, more_path)


def _salt(stamp: Path) -> str:
    """Returns a value that no commit can set or foresee, so that nobody can check in an answer under the right name.

    It is the time at which the folder was first used, which survives a move, a `chmod` and a `cp -a`. A secret in the
    user's cache would do too, but a coding agent's sandbox may not write there.
    """
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with stamp.open("ab"):
        facts = stamp.stat()
    could_come_from_an_archive = facts.st_mtime_ns % 10**9 == 0
    return f"{facts.st_ino} {facts.st_ctime_ns}" if could_come_from_an_archive else str(facts.st_mtime_ns)


ADAPTER = Adapter(complete)
