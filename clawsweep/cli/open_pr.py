import shlex
from collections.abc import Mapping
from typing import Any

import click

from clawsweep.api.fixes import PullRequestResult, open_pr
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.cli.steps import Steps, wrapped
from clawsweep.output import escape
from clawsweep.progress import Progress, ignore

_STEPS = {
    "commit": "Committing the patch",
    "committed": "Committed the patch on top of {base}",
    "push": "Pushing",
    "pushed": "Pushed {branch}",
    "open": "Opening the pull request",
    "opened": "Opened the pull request",
}


@click.command("open-pr", cls=Command)
@click.argument("ids", nargs=-1, metavar="[PATCH]...")
@click.option("--patch", "flagged", metavar="ID", multiple=True, help="The same as giving PATCH alone.")
@click.option("--base", metavar="BRANCH", help="What it starts from and targets.  [default: this branch, if pushed]")
@click.option("--branch", metavar="NAME", help="The new branch.  [default: clawpatch/<patch id>]")
@click.option("--title", metavar="TEXT", help="[default: fix: <the finding's title>]")
@click.option("--draft", is_flag=True, help="Open it as a draft.")
@click.option("--force", is_flag=True, help="Propose a patch that failed, or was taken back.")
@click.option("--dry-run", is_flag=True, help="Print the plan, or why it cannot work, and change nothing.")
def command(ids: tuple[str, ...], flagged: tuple[str, ...], dry_run: bool, **options: Any) -> None:
    """Commit each patch on a branch of its own, push it, and open its pull request with gh.

    Any unique start of an id will do. Your branch, index and files stay as they are. A rerun resumes. It never merges.
    """
    if not (ids := flagged + ids):
        raise click.UsageError("Give the id of a patch.")
    if len(ids) > 1 and (options["branch"] or options["title"]):
        raise click.UsageError("--branch and --title fit only one patch.")
    session = Session()
    workspace, several = session.workspace, len(ids) > 1
    # With several patches, one that cannot be proposed is refused before any is pushed.
    requests = [open_pr(workspace, name, dry_run=True, **options) for name in ids if dry_run or several]
    if not dry_run:
        with Steps(session) as view:
            progress = (lambda event: _show(view, event)) if session.on_terminal else ignore
            requests = [open_pr(workspace, name, progress=progress, **options) for name in ids]
    results = [_result(request, dry_run) for request in requests]
    blocks = map(_sentences, requests) if session.on_terminal else map(scalar_lines, results)
    session.emit({"results": results} if several else results[0], "\n\n".join(blocks))


def _show(view: Steps, event: Progress) -> None:
    text = _STEPS[event.stage].format_map(event.details)
    if event.stage.endswith("ed"):
        view.end(True, text)
    else:
        view.begin(text)


def _result(request: PullRequestResult, dry_run: bool) -> Mapping[str, Any]:
    git = request.patch.git
    about = {"patchAttempt": request.patch.id, "branch": request.branch, "base": request.base}
    if not dry_run:
        return about | {"commit": git.commit_sha, "pr": git.pr_url, "next": git.pr_url}
    lines = [shlex.join(each) for each in request.commands]
    plan = {"title": request.title, "body": request.body, "commands": lines, "commandsPreview": "; ".join(lines)}
    return {"dryRun": True, **about, **plan}


def _sentences(request: PullRequestResult) -> str:
    if url := request.patch.git.pr_url:
        return escape.line(url)
    files = ", ".join(request.patch.files_changed)
    plan = f"Would push {files} as the new branch {request.branch}, and open this against {request.base}:"
    body = "\n".join(wrapped(line, "  ") for line in request.body.splitlines())
    return f"{wrapped(plan)}\n\n{wrapped(request.title, '  ')}\n\n{body}"
