"""Finding the change that a user names: a branch, a range, one commit, a patch or a pull request."""

import logging
import re

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.base import HEAD_REFS, NOUNS, ForgeError, Kind, Pull
from clawsweep.forge.hosts import TOKEN_HINTS, Address, open_forge
from clawsweep.repo.base import branch_name, find_base
from clawsweep.repo.change import ROOT, Change, ChangeChoice, compare
from clawsweep.repo.git import Git
from clawsweep.repo.history import fetch_objects, main_remote, merge_base, obtain, parents, remote_refs
from clawsweep.repo.patch_file import commit_patch
from clawsweep.state.config import DEFAULT_STATE_DIR
from clawsweep.text import plural

_PULL = re.compile(r"[#!]?(\d{1,9})|(https?://[^?#]+?)/(?:pull|(?:-/)?merge_requests)/(\d{1,9})(?:[/?#].*)?", re.ASCII)
_ONLY_OPEN = "Only open requests are reviewed. For merged work use --commit or --range."
log = logging.getLogger(__name__)


def find_change(git: Git, choice: ChangeChoice) -> Change:
    """Returns the change. Neither the work tree nor the index is touched, and none of the change's code is run."""
    if choice.commit:
        commit = obtain(git, choice.commit)
        since = next(iter(parents(git, commit)), ROOT)
        choice = ChangeChoice(since, commit, subject=f"commit {commit[:10]}")
    elif choice.patch:
        parent = obtain(git, choice.base or "HEAD")
        choice = ChangeChoice(parent, commit_patch(git, choice.patch, parent), subject=f"patch {choice.patch.name}")
    elif choice.pull:
        remote, pull = find_pull(git, choice.pull, needs_target=not choice.base)
        choice = pull_choice(git, pull, remote, choice.base)
    change = compare(git, choice)
    asked_for_commits = not (choice.own_commits or choice.until or choice.include_dirty or choice.staged)
    if asked_for_commits and (note := uncommitted_note(git)):
        log.warning("%s", note)
    return change


def uncommitted_note(git: Git) -> str:
    """Returns the sentence that says that a review of commits leaves work out; empty where there is none."""
    count = sum(not path.startswith(f"{DEFAULT_STATE_DIR}/") for path in git.dirty_paths())
    return f"uncommitted work in {plural(count, 'file')} is left out; add --include-dirty to review it" if count else ""


def find_pull(git: Git, name: str, *, needs_target: bool = True) -> tuple[str, Pull]:
    """Returns the remote that has the open pull request of this number or address, and the request."""
    if not (named := _PULL.fullmatch(name.strip())):
        raise ClawsweepError(f"not a pull or merge request: {name}", Exit.USAGE, "Give its number or its address.")
    number, remote = int(named[1] or named[3]), _remote_for(git, named[2])
    address = Address.of(git.remote_url(remote) or "")
    refs = {ref.format(number): kind for kind, ref in HEAD_REFS.items()}
    on_remote = {} if address.kind and needs_target else remote_refs(git, remote, *refs)
    listed = next((Pull(refs[ref], number, head) for ref, head in on_remote.items()), None)
    kind: Kind | None = listed.kind if listed else address.kind
    if kind is None:
        hint = f"Check the number, and that `git ls-remote {remote}` works."
        raise ClawsweepError(f"{remote} has no pull or merge request {number}", Exit.USAGE, hint)
    try:
        pull = forge.pull(number) if (forge := open_forge(kind, address)) else listed
    except ForgeError as error:
        if listed and not needs_target:
            return remote, listed
        hint = f"{TOKEN_HINTS[kind]} With --base BRANCH, git alone will do."
        if not error.is_refusal(404):
            raise ClawsweepError(error.message, error.status, hint, error.code) from error
        message = f"{address.project} has no {NOUNS[kind]} {number}, or it is private"
        raise ClawsweepError(message, Exit.USAGE, hint) from error
    assert pull  # a host of a known kind has a server
    if pull.state != "open":
        raise ClawsweepError(f"{pull.name} is {pull.state}", Exit.USAGE, _ONLY_OPEN)
    return remote, pull


def pull_choice(git: Git, pull: Pull, remote: str | None = None, base: str | None = None) -> ChangeChoice:
    """Fetches a pull request's commits as data, and returns its change against `base`, else against its target."""
    remote = remote or main_remote(git)
    # The commit that the forge names can be older than what the branch has merged from its target since.
    target = f"refs/heads/{pull.target}"
    tip = remote_refs(git, remote, target).get(target) if remote and pull.target and not base else None
    wanted = {HEAD_REFS[pull.kind].format(pull.number): pull.head} | ({target: tip} if tip else {})
    if remote and (missing := [ref for ref, commit in wanted.items() if not git.commit(commit)]):
        fetch_objects(git, remote, *missing)
    head = obtain(git, pull.head)
    against = base or pull.target
    choice = ChangeChoice(until=head, base=base, branch=f"pull/{pull.number}", description=pull.description)
    choice = choice._replace(subject=against and f"commits of {pull.name} since {against}", base_name=against)
    if base:
        return choice
    if not (pull.target or pull.base):
        return _by_git_alone(git, pull, remote, choice)
    if tip and merge_base(git, tip, head) != head:  # once it is merged, only the older commit tells its change
        return choice._replace(base=tip)
    known = f"refs/remotes/{remote}/{pull.target}"
    usable = not tip and git.commit(known) and not git.is_ancestor(head, known)
    return choice._replace(since=pull.base, base=known if usable else None)


def _by_git_alone(git: Git, pull: Pull, remote: str | None, choice: ChangeChoice) -> ChangeChoice:
    """Completes the choice for a request whose target no API has named. The forge's test merge may show it."""
    ref = HEAD_REFS[pull.kind].format(pull.number).replace("/head", "/merge")
    if remote and (merge := remote_refs(git, remote, ref).get(ref)):
        fetch_objects(git, remote, ref)
        first, *others = parents(git, merge) or [""]
        if others == [pull.head]:
            return choice._replace(base=first, subject=f"commits of {pull.name}")
    if not (base := find_base(git, None, pull.head)):
        raise ClawsweepError(f"cannot tell the target of {pull.name}", Exit.USAGE, "Name it with --base BRANCH.")
    if merge_base(git, base, pull.head) == pull.head:
        raise ClawsweepError(f"{pull.name} is merged", Exit.USAGE, _ONLY_OPEN)
    return choice._replace(base=base, subject=f"commits of {pull.name} since {branch_name(base)}")


def _remote_for(git: Git, url: str | None) -> str:
    """Returns the remote of the project at this address. With none, a fork's upstream has the pull requests."""
    remotes = git.text("remote").split()
    if url:
        wanted = Address.of(url)
        for remote in remotes:
            address = Address.of(git.remote_url(remote) or "")
            if (address.host, address.project.lower()) == (wanted.host, wanted.project.lower()):
                return remote
        raise ClawsweepError(f"{url} is not a remote of this repository", Exit.USAGE, "Add it with `git remote add`.")
    if remote_name := "upstream" if "upstream" in remotes else main_remote(git):
        return remote_name
    raise ClawsweepError("--pr needs a remote, and this repository has none", Exit.USAGE)
