import json

from clawsweep.fix.worktree import private_folder
from clawsweep.workspace import open_workspace
from tests.support.project import Project


def test_a_fix_that_was_killed_under_the_first_release_is_recovered(project):
    project.commit({"notes.py": "earlier\n", "other.py": "rewritten\n"})
    snapshot = Project(private_folder(open_workspace(project.root)) / "snapshot")
    noted = json.dumps({"watched": ["notes.py", "other.py"], "aside": ["notes.py"]})
    copies = {"files/notes.py": "earlier\n", "files/other.py": "as it was\n", "aside/notes.py": "my edit\n"}
    snapshot.write({"running.json": noted, **copies})
    warnings = project.run("fix", "--recover").stderr
    assert (project.read("notes.py"), project.read("other.py")) == ("my edit\n", "rewritten\n")
    assert "other.py changed while a command ran" in warnings
