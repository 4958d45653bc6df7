import shlex
from typing import Any

import click

from clawsweep.api.fixes import open_pr
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session


@click.command("open-pr", cls=Command)
@click.option("--patch", "patch_id", metavar="ID", required=True, help="Any unique start of the id will do.")
@click.option("--base", metavar="BRANCH", help="What it starts from and targets.  [default: this branch, if pushed]")
@click.option("--branch", metavar="NAME", help="The new branch.  [default: clawpatch/<patch id>]")
@click.option("--title", metavar="TEXT", help="[default: fix: <the finding's title>]")
@click.option("--draft", is_flag=True, help="Open it as a draft.")
@click.option("--force", is_flag=True, help="Propose a patch that failed, or was taken back.")
@click.option("--dry-run", is_flag=True, help="Print the pull request and the commands, and change nothing.")
def command(patch_id: str, dry_run: bool, **options: Any) -> None:
    """Commit exactly one patch on a branch of its own, push it, and open its pull request with gh.

    Your branch, index and files stay as they are. A rerun resumes. It never merges.
    """
    session = Session()
    request = open_pr(session.workspace, patch_id, dry_run=dry_run, **options)
    patch, git = request.patch, request.patch.git
    if dry_run:
        lines = [shlex.join(each) for each in request.commands]
        about = {"patchAttempt": patch.id, "branch": request.branch, "base": request.base, "title": request.title}
        session.emit(
            {"dryRun": True, **about, "body": request.body, "commands": lines, "commandsPreview": "; ".join(lines)}
        )
        return
    about = {"patchAttempt": patch.id, "branch": git.branch_name, "base": git.base_branch, "commit": git.commit_sha}
    session.emit({**about, "pr": git.pr_url, "next": git.pr_url})
