"""The HTML report in Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from clawsweep.state.findings import Evidence, HistoryEntry, Sighting
from clawsweep.state.runs import FileAccount
from tests.output.records import (
    HOSTILE,
    completed_run,
    feature,
    finding,
    hostile_finding,
    patch,
    review_run,
    reviewed,
    write_page,
)
from tests.support.programs import require_program

FOCUS_IS_VISIBLE = """() => {
  const { left, top, width, height } = document.activeElement.getBoundingClientRect();
  return document.activeElement.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}"""


@pytest.fixture(scope="module")
def browser():
    path = require_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def show(browser, project, tmp_path):
    """Opens the report of the given records. Fails a test whose page had an error, a dialog or a request."""
    page, incidents = browser.new_page(), []
    page.on("pageerror", incidents.append)
    page.on("console", incidents.append)
    page.on("dialog", lambda dialog: (incidents.append(dialog), dialog.dismiss()))
    page.on("request", lambda request: request.is_navigation_request() or incidents.append(request))

    def open_report(*records, fragment="", width=1280, **filters):
        page.set_viewport_size({"width": width, "height": 720})
        page.goto("about:blank")
        page.goto(write_page(project, tmp_path / "report.html", *records, **filters) + fragment)
        return page

    yield open_report
    page.close()
    assert incidents == []


def test_a_finding_shows_its_code_in_context_and_its_patch(project, show):
    key = "AKIA" + "Q7RZ2M4XK9TB3WNE"
    project.commit({"app.py": f"def f():\n    return 1 / 0\naws_key = '{key}'\n"})
    page = show(finding(), patch("Return zero", "@@ -2 +2 @@\n-    return 1 / 0\n+    return 0\n"))
    expect(page.locator(".cited")).to_have_text("    return 1 / 0")
    expect(page.locator(".cited")).to_have_attribute("data-margin", "2")
    expect(page.locator(".keyword")).to_have_text(["def", "return"])
    expect(page.locator(".added")).to_have_text("    return 0")
    assert "aws_key" in page.content()
    assert key not in page.content()


def test_filters_narrow_the_list(show):
    page = show(
        feature("app", 3000),
        feature("billing", 1000),
        finding(1, severity="critical"),
        finding(2, path="billing.py", feature_id="feat_billing", category="security"),
        finding(3, status="wont-fix"),
    )
    titles = page.locator(".finding strong")
    expect(titles).to_have_text(["Problem 1", "Problem 2"])
    for narrow, left in [
        (lambda: page.click("#severities .critical"), "Problem 1"),
        (lambda: page.click(".tile:has-text('billing')"), "Problem 2"),
        (lambda: page.select_option("#category", "security"), "Problem 2"),
        (lambda: page.select_option("#status", "wont-fix"), "Problem 3"),
        (lambda: page.keyboard.type("/BILLING.py"), "Problem 2"),
    ]:
        narrow()
        expect(titles).to_have_text([left])
        page.click("#clear")
        expect(titles).to_have_count(2)


def test_the_treemap_shows_size_findings_and_coverage(show):
    features = reviewed("app", 6000), feature("b", 3000), feature("c", 1000, status="error")
    run = completed_run(status="failed", files=[FileAccount(path="c.py", status="failed", reason="quota", gap=True)])
    page = show(*features, run, finding())
    tiles = page.locator(".tile")
    expect(tiles).to_have_class(["tile high", "tile unreviewed", "tile unreviewed"])
    page.click("#colouring [value=coverage]")
    expect(tiles).to_have_class(["tile reviewed", "tile unreviewed", "tile failed"])
    areas = page.evaluate("[...document.querySelectorAll('.tile')].map((it) => it.offsetWidth * it.offsetHeight)")
    assert [area / sum(areas) for area in areas] == pytest.approx([0.6, 0.3, 0.1], abs=0.01)
    expect(page.locator("#warnings")).to_contain_text("The review is incomplete")
    expect(page.locator(".files")).to_have_text("c.py quota")


def test_it_follows_the_system_theme_until_told_otherwise_and_remembers(show):
    page = show()
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.click("#theme")
    assert page.evaluate(background) == light
    page.reload()
    assert page.evaluate(background) == light


def test_a_link_reaches_a_finding_beyond_the_first_page(show):
    page = show(*(finding(number, title=f"Problem {number:03}") for number in range(250)), fragment="#fnd_00000000c8")
    expect(page.locator("#fnd_00000000c8 .body")).to_be_in_viewport()
    page.locator("#more").press("Enter")
    expect(page.locator(".finding")).to_have_count(250)
    expect(page.locator("#fnd_00000000c9 > summary")).to_be_focused()
    for _ in range(20):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(FOCUS_IS_VISIBLE)


def test_text_stays_text(show):
    noted = hostile_finding()
    noted.move_to(HistoryEntry(kind="triage", note=HOSTILE))
    page = show(noted, feature("app", 10, title=HOSTILE), patch(HOSTILE, HOSTILE))
    expect(page.locator(".history")).to_contain_text("</script><img src=x onerror=alert(1)>")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_code_that_nobody_reviewed_does_not_look_clean(show):
    page = show(feature("app", 10))
    expect(page.locator("#verdict")).to_have_text("No review has run")
    expect(page.locator("#severities")).to_be_hidden()
    page.click(".tile.unreviewed")
    expect(page.locator("#findings")).to_have_text("This feature is not reviewed.")
    page = show(completed_run(provider="none", files=[FileAccount(path="app.py", status="unreviewed")]))
    expect(page.locator("#warnings")).to_contain_text("The review is incomplete: no model looked")
    expect(page.locator("#verdict")).to_contain_text("not fully reviewed")


def test_a_filtered_report_names_its_filter_and_draws_nothing_as_clean(show):
    records = [reviewed("app", 10), review_run(), finding(1), finding(2, severity="low", status="false-positive")]
    for filters in ({"severity": "low"}, {"status": "false-positive"}):
        page = show(*records, **filters)
        [(name, value)] = filters.items()
        expect(page.locator("#verdict")).to_have_text(
            f"Filtered by --{name} {value}: 1 fixed or dismissed. 1 open finding not listed."
        )
        expect(page.locator("#severities .high")).to_have_text("\N{EN DASH}high1 not listed")
        expect(page.locator(".finding strong")).to_have_text(["Problem 2"])
    expect(show(category="security").locator(".tile")).to_have_class("tile filtered")


def test_many_features_keep_their_share_of_the_map_and_a_severe_one_gets_a_label(show):
    features = [reviewed(f"f{n}", 1000) if n % 3 == 0 else feature(f"f{n}", 1000) for n in range(900)]
    page = show(*features, reviewed("app", 5), review_run(), finding(severity="critical"))
    area = "(tiles) => tiles.reduce((sum, tile) => sum + tile.offsetWidth * tile.offsetHeight, 0)"
    share = page.locator(".tile.unreviewed").evaluate_all(area) / page.locator(".tile").evaluate_all(area)
    assert share == pytest.approx(2 / 3, abs=0.03)
    expect(page.locator("#covers")).to_contain_text("301 of 901 features reviewed in full")
    expect(page.locator(".tile.critical span")).to_have_text("app")
    assert min(page.locator(".tile.critical").bounding_box()[side] for side in ("width", "height")) > 40


def test_the_address_holds_the_view(show):
    others = finding(2, severity="critical"), finding(3, feature_id="feat_b"), finding(4, title="Another")
    page = show(feature("app", 30), feature("b", 10), finding(1), *others)
    titles = page.locator(".finding strong")
    page.click("#severities .high")
    page.fill("#search", "problem")
    page.select_option("#category", "bug")
    page.click(".tile[value=feat_app]")
    address = page.url
    page.go_back()
    expect(titles).to_have_text(["Problem 1", "Problem 3"])
    page.go_forward()
    for arrive in (page.reload, lambda: (page.goto("about:blank"), page.go_back()), lambda: page.goto(address)):
        arrive()
        expect(titles).to_have_text(["Problem 1"])
        expect(page.locator("#search")).to_have_value("problem")
        expect(page.locator("#category")).to_have_value("bug")
        expect(page.locator("#severities .high")).to_have_attribute("aria-pressed", "true")


def test_a_link_opens_its_finding_or_says_that_there_is_none(show):
    page = show(*(finding(number, title=f"Problem {number:02}") for number in range(40)), finding(99, status="fixed"))
    page.fill("#search", "problem")
    card = page.locator("#fnd_000000001e")
    card.locator("summary").click()
    card.locator(".actions a").click()
    page.reload()
    expect(card.locator(".actions")).to_be_in_viewport()
    expect(page.locator(".finding[open]")).to_have_count(1)
    expect(page.locator("#search")).to_have_value("problem")
    expect(show(fragment="#fnd_0000000063").locator("#fnd_0000000063 .body")).to_be_in_viewport()
    page = show(fragment="#fnd_unknown")
    expect(page.locator("#notice")).to_have_text("This report has no finding fnd_unknown.")
    expect(page.locator("#notice")).to_be_in_viewport()
    expect(page.locator(".finding[open]")).to_have_count(0)


def test_on_a_phone_cards_keep_their_status_long_text_fits_and_a_tap_shows_the_list(show):
    long = dict.fromkeys(["title", "reasoning", "recommendation"], "word " * 300 + "x" * 400)
    records = finding(1, path="d/" * 80 + "a.py", quote="y" * 300, **long), finding(2, status="wont-fix")
    page = show(feature("app", 10), review_run(), *records, fragment="#status=any", width=390)
    expect(page.locator("#fnd_0000000002 .tag:visible")).to_have_text(["bug", "wont-fix"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.click(".tile")
    expect(page.locator(".finding .badge").first).to_be_in_viewport()


def test_the_keyboard_reaches_the_findings_at_once_and_keeps_its_place_on_the_map(show):
    page = show(*(feature(f"f{number}", 100 - number) for number in range(30)), finding(feature_id="feat_f1"))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".finding > summary")).to_be_focused()
    expect(page.locator(".tile[tabindex='0']")).to_have_count(1)
    page.locator(".tile[tabindex='0']").press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("1 finding in f1")
    expect(page.locator(".tile[value=feat_f1]")).to_be_focused()
    assert page.evaluate(FOCUS_IS_VISIBLE)


def test_a_finding_shows_its_context_at_its_new_line(project, show):
    project.commit({"app.py": "import os\n\ndef f():\n    return 1 / 0\n"})
    page = show(finding(last_seen=Sighting()))
    expect(page.locator(".cited")).to_have_attribute("data-margin", "4")
    expect(page.locator(".row")).to_have_count(4)


def test_search_knows_symbols_and_categories_and_says_what_filters_hide(show):
    evidence = [Evidence(path="app.py", start_line=2, symbol="Cart.total")]
    page = show(finding(1, evidence=evidence), finding(2, category="security"), finding(3, status="wont-fix"))
    titles = page.locator(".finding strong")
    for words, title in (("cart.total", "Problem 1"), ("security", "Problem 2")):
        page.fill("#search", words)
        expect(titles).to_have_text([title])
    page.fill("#search", "fnd_0000000003")
    expect(page.locator("#notice")).to_contain_text("The other filters hide 1 result")
    page.click("#notice button")
    expect(titles).to_have_text(["Problem 3"])
    expect(page.locator(".actions button")).to_have_text(["Copy reopen command"])


def test_the_first_view_agrees_with_the_headline_and_sets_minor_findings_apart(show):
    minor = finding(1, severity="critical", confidence="low")
    page = show(review_run(), minor, finding(2), finding(3, status="uncertain"), finding(4, status="fixed"))
    expect(page.locator("#verdict")).to_have_text("3 open findings (1 minor), 1 fixed or dismissed")
    expect(page.locator("#count")).to_have_text("3 findings")
    expect(page.locator("#clear")).to_be_hidden()
    expect(page.locator("#findings > h2, .finding strong")).to_contain_text(
        ["Serious 2", "Problem 2", "Problem 3", "Minor 1", "Problem 1"]
    )


@pytest.mark.parametrize(
    ("variables", "blobs"),
    [
        ({"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": "acme/shop"}, "https://github.com/acme/shop/blob"),
        ({"CI_PROJECT_URL": "https://git.example/acme/shop"}, "https://git.example/acme/shop/-/blob"),
    ],
)
def test_in_ci_a_finding_links_to_its_source(project, show, monkeypatch, variables, blobs):
    commit = project.commit({"my app.py": "def f():\n    return 1 / 0\n"})
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    link = show(finding(path="my app.py")).locator("figcaption a")
    expect(link).to_have_attribute("href", f"{blobs}/{commit}/my%20app.py#L2")
