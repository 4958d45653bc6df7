"""Records to report on, and GitHub's own Markdown renderer to read the result."""

from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

from clawsweep.api.reports import report
from clawsweep.api.results import Filters
from clawsweep.state.features import Feature, FileRef
from clawsweep.state.findings import Evidence, Finding
from clawsweep.state.patches import CommandResult, PatchAttempt
from clawsweep.state.runs import FileAccount, Run
from clawsweep.state.store import Store
from clawsweep.workspace import open_workspace

HOSTILE = (
    "x\n::error::forged ##[error]too \x1b[31m</script><img src=x onerror=alert(1)> @octocat #12"
    " [link](https://evil.example) ![i](//evil.example) www.evil.example ``` {0} 100%0A,\r\n# heading"
)


def finding(number=1, path="app.py", line=2, quote="    return 1 / 0", end=None, **fields):
    defaults = {
        "finding_id": f"fnd_{number:010x}",
        "signature": f"sig_{number:010x}",
        "feature_id": "feat_app",
        "title": f"Problem {number}",
        "category": "bug",
        "severity": "high",
        "confidence": "high",
        "evidence": [Evidence(path=path, start_line=line, end_line=end or line, quote=quote)],
        "reasoning": "It divides by zero.",
        "recommendation": "Check the divisor.",
        "created_by_run_id": "run",
    }
    return Finding(**defaults | fields)


def hostile_finding(number=1):
    prose = dict.fromkeys(["title", "reasoning", "recommendation", "reproduction"], HOSTILE)
    return finding(number, path="<b>a, b: `c`](x).py", quote=HOSTILE, **prose)


def completed_run(**fields):
    return Run(**{"command": "ci", "root_path": "/repo", "status": "completed", "provider": "mock"} | fields)


def save(project, *records):
    store = Store(project.root / ".clawpatch")
    for record in records:
        store.save(record)


class Rendered(HTMLParser):
    """Raw HTML is let through, so that any which escaping missed shows up in `tags`."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.text, self.outside_code, self._depth = [], [], "", "", 0
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]
        self._depth += tag == "code"

    def handle_endtag(self, tag):
        self._depth -= tag == "code"

    def handle_data(self, data):
        self.text += data
        self.outside_code += " " if self._depth else data


def feature(name, size, **fields):
    about = {"feature_id": f"feat_{name}", "title": name, "kind": "library", "source": "python", "size": size}
    return Feature(**about | fields, owned_files=[FileRef(path=f"{name}.py")])


def patch(text, diff):
    result = CommandResult(command=text, cwd=".", exit_code=0, duration_ms=1, stdout=text, stderr="")
    about = {"patch_attempt_id": "pat_1", "finding_ids": ["fnd_0000000001"], "feature_ids": [], "status": "applied"}
    return PatchAttempt(**about, plan=text, diff=diff, commands_run=[result], proof="proven")


def write_page(project, path, *records, **filters):
    """Stores the records, writes their HTML report, and returns its address."""
    save(project, *records)
    report(open_workspace(project.root), Filters(**filters), output=path)
    return path.as_uri()


def reviewed(name, size):
    """A feature whose file, which is missing, has been reviewed as it is."""
    record = feature(name, size)
    record.reviewed = {"default": record.content_digest(lambda path: None)}
    return record


def review_run():
    return completed_run(files=[FileAccount(path="app.py", status="reviewed")])
