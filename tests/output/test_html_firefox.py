"""The parts of the HTML report that depend on the browser, in Firefox. Playwright drives only its own build of it."""

import os
import subprocess
from time import monotonic, sleep

import httpx2
import pytest

from tests.output.records import feature, finding, hostile_finding, review_run, write_page
from tests.support.programs import require_program

TAB, ENTER = "\ue004", "\ue007"


class Firefox:
    """One session of the WebDriver protocol."""

    def __init__(self, http, binary):
        self.http, self.path = http, ""
        wanted = {"moz:firefoxOptions": {"binary": binary, "args": ["-headless"]}}
        self.path = "/session/" + self.post("session", capabilities={"alwaysMatch": wanted})["sessionId"]

    def post(self, command, **body):
        answer = self.http.post(f"{self.path}/{command}", json=body)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    def on(self, selector, action, **body):
        [element] = self.post("element", using="css selector", value=selector).values()
        self.post(f"element/{element}/{action}", **body)

    def expect(self, selector, condition):
        """Waits until a condition in JavaScript holds of the element, which it calls `it`."""
        script = f"const it = document.querySelector(arguments[0]); return it && {condition}"
        deadline = monotonic() + 20
        while not self.post("execute/sync", script=script, args=[selector]):
            assert monotonic() < deadline, (selector, condition)
            sleep(0.05)


@pytest.fixture
def firefox():
    binary = os.path.realpath(require_program("firefox"))
    command = [require_program("geckodriver"), "--port", "0", "--websocket-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as driver:
        try:
            address = driver.stdout.readline().split()[-1]  # "Listening on 127.0.0.1:PORT"
            with httpx2.Client(base_url=f"http://{address}", timeout=90, trust_env=False) as http:
                yield (browser := Firefox(http, binary))
                http.delete(browser.path)
        finally:
            driver.terminate()


def test_the_address_the_keyboard_the_theme_and_a_narrow_window(firefox, project, tmp_path):
    many = [finding(number, title=f"Problem {number:02}") for number in range(2, 60)]
    records = feature("app", 30), feature("b", 20), review_run(), finding(60, feature_id="feat_b", status="wont-fix")
    address = write_page(project, tmp_path / "report.html", *records, *many, hostile_finding())
    firefox.post("url", url=address)
    keys = [{"type": move, "value": key} for key in (TAB, ENTER) for move in ("keyDown", "keyUp")]
    firefox.post("actions", actions=[{"type": "key", "id": "keyboard", "actions": keys}])
    firefox.expect(".finding > summary", "it === document.activeElement")
    firefox.on(".tile[value=feat_app]", "value", text=ENTER)
    firefox.expect(".tile[value=feat_app]", "it === document.activeElement")
    firefox.on("#search", "value", text="forged")
    firefox.on("#theme", "click")
    for way_back in ("refresh", "back"):
        if way_back == "back":
            firefox.post("url", url="about:blank")
        firefox.post(way_back)
        firefox.expect("#count", "it.innerText === '1 finding in app'")
        firefox.expect("#search", "it.value === 'forged'")
        firefox.expect("html", "getComputedStyle(it).colorScheme === 'dark'")
    firefox.expect(".body", "it.innerText.includes('<img src=x') && !document.images.length")
    firefox.post("back")
    firefox.expect("#count", "it.innerText === '59 findings in app'")
    firefox.post("window/rect", width=500, height=800)
    firefox.post("url", url=f"{address}#fnd_000000003c")
    firefox.post("refresh")
    firefox.expect("#fnd_000000003c .status", "it.innerText === 'wont-fix'")
    firefox.expect("#fnd_000000003c", "Math.floor(it.getBoundingClientRect().top / innerHeight) === 0")
    firefox.expect("html", "it.scrollWidth <= innerWidth")
