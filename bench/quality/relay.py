"""Carries prompts from a program to the answering model and answers back, and counts what was sent."""

import os
import shutil
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from bench.quality.arms import BadAnswer, Cost, Result
from bench.quality.programs import Program


class _Call(BaseModel):
    stem: str  # the name of its files in the program's handoff folder
    round: int
    prompt: str
    new_bytes: int


_CALLS = TypeAdapter(list[_Call])


def advance(program: Program, folder: Path) -> Result | str:
    """Runs the review again with the answers so far, and returns its result or the prompts that wait."""
    log = program.folder / "calls.json"
    calls = _CALLS.validate_json(log.read_bytes()) if log.is_file() else []
    if waiting := _waiting(calls, folder):
        return waiting
    for number, call in enumerate(calls, 1):
        shutil.copyfile(_answer(folder, number), program.handoff / f"{call.stem}.answer.json")
    done = program.review()
    output = done.stdout + done.stderr
    known = {call.stem: number for number, call in enumerate(calls, 1)}
    asked = {path.name.partition(".")[0]: path for path in sorted(program.handoff.glob("*.prompt.md"))}
    if fresh := {stem: path.read_bytes().decode() for stem, path in asked.items() if stem not in known}:
        calls += _next_round(calls, fresh, folder)
        log.write_bytes(_CALLS.dump_json(calls))
        return _waiting(calls, folder)
    if done.returncode or "cannot be used" in output:
        for stem, number in known.items():
            output = output.replace(str(program.handoff / f"{stem}.answer.json"), str(_answer(folder, number)))
        raise BadAnswer(f"The review failed. If an answer in {folder} is at fault, mend it.\n{output[-2000:]}")
    cost = Cost(
        rounds=calls[-1].round if calls else 0,
        calls=len(calls),
        all_bytes=sum(len(call.prompt.encode()) for call in calls),
        new_bytes=sum(call.new_bytes for call in calls),
    )
    return Result(findings=program.findings(), cost=cost)


def _next_round(earlier: list[_Call], prompts: dict[str, str], folder: Path) -> list[_Call]:
    calls = []
    for number, (stem, prompt) in enumerate(prompts.items(), len(earlier) + 1):
        prefixes = [os.path.commonprefix([prompt, call.prompt]) for call in earlier]  # noqa: RUF071
        shared = max(prefixes, key=len, default="")
        _prompt(folder, number).write_bytes(_unseen(prompt, shared, earlier).encode())
        new_bytes = len(prompt[len(shared) :].encode())
        calls.append(
            _Call(stem=stem, round=earlier[-1].round + 1 if earlier else 1, prompt=prompt, new_bytes=new_bytes)
        )
    return calls


def _unseen(prompt: str, shared: str, earlier: list[_Call]) -> str:
    """Returns the new part of a prompt that repeats most of an earlier one, and any other prompt whole."""
    seen = shared[: shared.rfind("\n") + 1]
    for number, call in reversed(list(enumerate(earlier, 1))):
        if call.prompt.startswith(shared) and 2 * len(seen) > len(call.prompt):
            lines = "all" if call.prompt.rstrip() == seen.rstrip() else f"the first {len(seen.splitlines())} lines"
            return f"[This prompt repeats {lines} of prompt {number}, and goes on as follows.]\n{prompt[len(seen) :]}"
    return prompt


def _waiting(calls: list[_Call], folder: Path) -> str:
    numbers = [number for number in range(1, len(calls) + 1) if not _answer(folder, number).is_file()]
    return "\n".join(
        f"Read: {_prompt(folder, n)} ({_prompt(folder, n).stat().st_size:,} bytes)\nAnswer: {_answer(folder, n)}"
        for n in numbers
    )


def _prompt(folder: Path, number: int) -> Path:
    return folder / f"prompt-{number}.md"


def _answer(folder: Path, number: int) -> Path:
    return folder / f"answer-{number}.json"
