"""The parts of the HTML report that depend on the browser, in Firefox. Playwright drives only its own build of it."""

import os

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.output.records import feature, finding, hostile_finding, review_run, write_page
from tests.support.programs import require_program


@pytest.fixture
def firefox(monkeypatch):
    monkeypatch.setenv("SE_OFFLINE", "true")
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(require_program("firefox"))
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(require_program("geckodriver"))) as browser:
        yield browser


def test_the_address_the_keyboard_the_theme_and_a_narrow_window(firefox, project, tmp_path):
    def one(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def wait_for(selector, text):
        WebDriverWait(firefox, 30).until(lambda _: one(selector).text == text)

    def is_in_view(selector):
        top = firefox.execute_script("return arguments[0].getBoundingClientRect().top / innerHeight", one(selector))
        return 0 <= top < 1

    many = [finding(number, title=f"Problem {number:02}") for number in range(2, 60)]
    records = feature("app", 30), feature("b", 20), review_run(), finding(60, feature_id="feat_b", status="wont-fix")
    address = write_page(project, tmp_path / "report.html", *records, *many, hostile_finding())
    firefox.get(address)
    ActionChains(firefox).send_keys(Keys.TAB, Keys.ENTER).perform()
    assert firefox.switch_to.active_element == one(".finding > summary")
    one(".tile[value=feat_app]").send_keys(Keys.ENTER)
    assert firefox.switch_to.active_element == one(".tile[value=feat_app]")
    one("#search").send_keys("forged")
    one("#theme").click()
    for arrive in (firefox.refresh, lambda: (firefox.get("about:blank"), firefox.back())):
        arrive()
        wait_for("#count", "1 finding in app")
        assert one("#search").get_property("value") == "forged"
        assert one("html").value_of_css_property("color-scheme") == "dark"
    assert "<img src=x" in one(".body").text
    assert not firefox.find_elements(By.TAG_NAME, "img")
    firefox.back()
    wait_for("#count", "59 findings in app")
    firefox.set_window_size(500, 800)
    firefox.get(f"{address}#fnd_000000003c")
    firefox.refresh()
    wait_for("#fnd_000000003c .status", "wont-fix")
    assert is_in_view("#fnd_000000003c")
    assert firefox.execute_script("return document.documentElement.scrollWidth <= innerWidth")
