import re
import shlex
import shutil

from tests.docs.reference import PAGE, reference

ROOT = PAGE.parents[1]


def test_the_command_reference_is_current():
    assert PAGE.read_text() == reference(), "run `python -m tests.docs.reference`"


def test_every_link_leads_somewhere_and_every_page_is_linked():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    links = ((page, link) for page in pages for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()))
    targets = {(page.parent / link).resolve() for page, link in links}
    assert [target for target in targets if not target.exists()] == []
    assert set(pages[1:]) - targets == set()


def test_the_first_command_of_the_readme_ends_on_findings_with_no_model(project):
    shutil.copytree(ROOT / "examples", project.root / "examples")
    project.commit()
    arguments = shlex.split(re.search(r"bin/clawsweep (.*)", (ROOT / "README.md").read_text())[1])
    output = project.run(*arguments).stdout
    assert set(re.findall(r"^examples/shop/(\S+): high", output, re.MULTILINE)) == {"refunds.py:5", "receipts.py:1"}
    assert "clawsweep fix" not in output  # the patch is not applied, so there is nothing here to fix
    assert project.git("status", "--porcelain") == ""
