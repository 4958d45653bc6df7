"""What each source of context puts into a prompt, and which tests a fix is given."""

from clawsweep.context.tests import nearest_tests
from tests.review.helpers import prompt, sections
from tests.source.test_resolver import index_of


def context_of(project, before, after):
    project.branch(before, after)
    return sections(prompt(project))[1]


def test_the_rest_of_a_long_function_is_context(project):
    body = "def work():\n" + "".join(f"    step_{n} = {n}\n" for n in range(220))
    context = context_of(project, {"a.py": body}, {"a.py": body.replace("= 110\n", "= -1\n")})
    assert "step_3 = 3" in context and "step_219 = 219" in context


def test_a_wrapper_brings_the_function_that_it_wraps(project):
    tools = "def _write(path, mode):\n    return open(path, mode)\n" + "\n" * 9
    tools += "def save(path):\n    return _write(path, 'w')\n"
    context = context_of(project, {"tools.py": tools}, {"app.py": "from tools import save\nsave('a')\n"})
    assert "open(path, mode)" in context


def test_the_writers_of_a_field_that_the_change_reads_are_shown(project):
    before = {
        "job.h": "struct job {\n  int retries;\n};\nstruct peer {\n  int retries;\n};\n",
        "reset.c": "void reset(struct job *job) {\n  job->retries = 0;\n}\n",
        "peer.c": "void greet(struct peer *peer) {\n  peer->retries = 9;\n}\n",
    }
    context = context_of(project, before, {"run.c": "int run(struct job *job) {\n  return job->retries;\n}\n"})
    assert "## reset.c (sets retries)" in context and "peer.c" not in context


def test_a_removed_field_brings_its_uses_and_not_those_of_a_namesake(project):
    before = {
        "task.ts": "export class Task {\n  taskId = 1;\n  done = false;\n}\n",
        "user.ts": 'import { Task } from "./task";\nexport const id = (task: Task) => task.taskId;\n',
        "job.ts": "export class Job {\n  taskId = 2;\n  id() { return this.taskId; }\n}\n",
    }
    context = context_of(project, before, {"task.ts": before["task.ts"].replace("  taskId = 1;\n", "")})
    assert "## user.ts (uses taskId, removed or renamed)" in context and "job.ts" not in context


def test_a_file_that_usually_changes_with_this_one_is_a_guess(project):
    def version(number):
        return {
            "limits.py": f"A = dict(max_size={number}, min_size=0)\n",
            "limits.toml": f"max_size = {number} # min_size\n",
        }

    for number in range(4):
        project.commit(version(number))
    context = context_of(project, version(4), {"limits.py": version(5)["limits.py"]})
    assert "## limits.toml (usually changes together with limits.py, a guess)" in context


def test_the_nearest_tests_are_those_that_exercise_the_code(tmp_path):
    files = {
        "app/sessions.py": "def sign(value):\n    return value\n",
        "app/web.py": "from app.sessions import sign\ndef respond():\n    return sign(1)\n",
        "tests/test_config.py": "def test_config(): ...\n",
        "tests/test_basic.py": "from app.web import respond\ndef test_cookie():\n    respond()\n",
    }
    index = index_of(tmp_path, files)
    assert nearest_tests(index, index.file("app/sessions.py"), 2) == ["tests/test_basic.py"]
