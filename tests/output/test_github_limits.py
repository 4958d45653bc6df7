import re

from clawsweep.output.annotations import annotations
from clawsweep.output.github_markdown import MAX_STEP_SUMMARY, ReviewSummary, line_comment, pull_summary, step_summary
from clawsweep.output.report import Site
from clawsweep.state.enums import SEVERITIES
from clawsweep.state.runs import FileAccount
from tests.output.records import HOSTILE, Rendered, completed_run, finding, hostile_finding

SITE = Site("", "https://github.example/acme/widgets/blob/abc")


def test_the_step_summary_fits_in_bytes_and_counts_what_it_left_out():
    findings = [finding(number, title="é" * 200) for number in range(5000)]
    files = [FileAccount(path=f"{number}.bin", status="skipped", reason="binary") for number in range(5000)]
    text = step_summary(ReviewSummary(completed_run(files=files), findings, SITE, "commits"), {}, MAX_STEP_SUMMARY)
    assert MAX_STEP_SUMMARY - 2000 < len(text.encode()) <= MAX_STEP_SUMMARY
    left = int(re.search(r"([\d,]+) more findings left out", text)[1].replace(",", ""))
    assert left + text.count("app.py#L2") == 5000
    assert "5,000 files: 5,000 skipped" in text


def test_annotations_keep_ten_of_each_level_most_severe_first():
    findings = [finding(number, severity=SEVERITIES[number // 12], reasoning="🐛" * 9000) for number in range(48)]
    *commands, last = annotations(findings, SITE)
    assert [command.split()[0] for command in commands] == ["::error"] * 10 + ["::warning"] * 10 + ["::notice"] * 10
    assert all("title=critical" in command for command in commands[:10])
    assert all(len(command.split("::")[2].replace("%0A", "\n").encode("utf-16-le")) <= 8192 for command in commands)
    assert last.startswith("18 more findings not annotated")


def test_text_stays_text_in_an_annotation():
    [command] = annotations([hostile_finding()], SITE)
    properties = dict(part.split("=", 1) for part in command.removeprefix("::error ").partition("::")[0].split(","))
    assert list(properties) == ["file", "line", "endLine", "title"]
    assert properties["file"] == "<b>a%2C b%3A `c`](x).py"
    assert "100%250A" in command
    assert not re.search(r"[\n\r\x1b]|##\[", command)


def test_text_stays_text_in_summaries_and_comments():
    run = completed_run(model=HOSTILE, files=[FileAccount(path=HOSTILE, status="failed", reason=HOSTILE)])
    verdict = ReviewSummary(run, [hostile_finding()], SITE, HOSTILE, HOSTILE, [HOSTILE])
    texts = step_summary(verdict, {"report": HOSTILE}, 60_000), pull_summary(verdict, 60_000)
    for page in map(Rendered, [*texts, line_comment(hostile_finding())]):
        assert not {"img", "script", "b", "h1"} & set(page.tags)
        assert all(link.startswith(SITE.blob_url) for link in page.links)
        assert not re.search("@octocat|#12", page.outside_code)


def test_one_finding_always_fits_in_a_comment():
    huge = dict.fromkeys(["title", "reasoning", "recommendation", "reproduction"], "&" * 100_000)
    assert len(line_comment(finding(**huge))) < 60_000
