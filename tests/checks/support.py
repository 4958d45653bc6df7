from clawsweep.changes.diff import read_diff
from clawsweep.checks import run_checks
from clawsweep.repo.change import ChangedPath
from clawsweep.repo.snapshots import Folder
from clawsweep.source.index import Index
from clawsweep.workspace import open_workspace
from tests.support.project import Project


def claims(root, before, after):
    """The claims of the built-in checks on two folders, in this process."""
    (root / "before").mkdir(parents=True, exist_ok=True)
    Project(root / "before").write(before)
    Project(root / "after").write(after)
    workspace = open_workspace(root)
    indexes = (Index(workspace, Folder(root / name)) for name in ("before", "after"))
    return run_checks(
        read_diff([ChangedPath(path, path if path in before else None) for path in after], *indexes, gated=False)
    )


def checked(project, before, after, *flags):
    """The findings of the built-in checks for a branch, as records."""
    project.branch(before, after)
    project.run("review", "--provider", "none", *flags)
    return project.records("findings")


def places(findings):
    return sorted(f"{one['evidence'][0]['path']}:{one['evidence'][0]['startLine']}" for one in findings)
