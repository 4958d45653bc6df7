"""Asks the model whether and how the issue can be settled on the latest code, before anything is edited."""

from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from clawsweep.bot.activity import visible
from clawsweep.bot.implement.issue import Issue
from clawsweep.bot.implement.job import Job
from clawsweep.bot.prompts import clip_line, instructions, joined, quote
from clawsweep.bot.sweep.prompt import comments_part
from clawsweep.context.around import ROOM, import_spans, rules_for
from clawsweep.context.tests import nearest_tests, tests_shown
from clawsweep.context.text_references import named_code, related_paths
from clawsweep.providers.base import Access, Answer
from clawsweep.providers.runner import Runner
from clawsweep.repo.policy import is_test
from clawsweep.repo.private_copy import private_copy
from clawsweep.source.excerpts import excerpt, section, show_path
from clawsweep.source.index import Index
from clawsweep.workspace import Workspace

_PLAN_SECONDS = 30 * 60


class WorkPlan(Answer):
    reasoning: str
    verdict: Literal["implement", "already_fixed", "unsafe", "broad", "vague"]
    title: str
    steps: str
    needs: list[str]
    changes_behaviour: bool


def make_plan(
    workspace: Workspace, index: Index, runner: Runner, job: Job, issue: Issue, kept_copy: Path | None
) -> WorkPlan:
    """Return the model's plan. One without tools may ask once for more code."""
    said = issue_part(job, issue)
    related = related_paths(index, issue.item.title, 8)
    listing = section("Files with names like the title", *map(show_path, related))
    with private_copy(index.snapshot, index.policy, kept_copy) if runner.has_tools else nullcontext() as copy:
        folder = copy.folder if copy else None

        def ask(code: str) -> WorkPlan:
            prompt = joined(instructions("implement_plan"), said, code, listing)
            return runner.ask(
                "implement_plan", prompt, WorkPlan, access=Access.READ, workdir=folder, timeout=_PLAN_SECONDS
            )

        def code_for(names: list[str]) -> str:
            return code_part(workspace, index, runner, said, [*names, *job.work_likely_files])

        plan = ask(code := code_for([]) or code_for(related[:1]))
        # An agent could look for itself.
        if plan.verdict != "unsafe" and not copy and (more := code_for(plan.needs)) not in ("", code):
            return ask(more)
        return plan


def issue_part(job: Job, issue: Issue) -> str:
    item = issue.item
    advice = "\n".join([job.work_prompt, *(f"Proof: {each}" for each in job.work_validation)]).strip()
    return joined(
        section(f"Issue #{item.number}", quote(clip_line(item.title), 300), ">", quote(visible(item.body), 12_000)),
        comments_part([each | {"body": visible(each.get("body"))} for each in issue.vetted_comments(job)]),
        section("What an earlier review suggests", advice and quote(advice, 6000)),
    )


def code_part(workspace: Workspace, index: Index, runner: Runner, text: str, names: list[str]) -> str:
    """Return the prompt's part with the code that the text names, its rules and its nearest tests, if any."""
    room = min(runner.prompt_limit or ROOM, ROOM)
    code = named_code(index, text, room * 3 // 5 if room == ROOM else room // 4, " ".join(names[:12]))
    if not (first := min(code, key=lambda file: is_test(file.path), default=None)):
        return ""
    code[first] += import_spans(first)
    tests = nearest_tests(index, first, code[first][0][0])
    return joined(
        section("Project rules", rules_for(workspace, index, first.path, room)),
        section("Code", "\n\n".join(excerpt(*entry) for entry in code.items())),
        section("Nearest tests", tests_shown(index, tests, room)),
    )
