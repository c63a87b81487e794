"""The HTML report in real Chromium, opened from disk."""

import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

from support.eventlog import EventLog, task
from support.pictures import HOSTILE, hostile_log
from support.program import LOGS, run

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,800"""


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert program and driver, "'scripts/install-packages integration' installs Chromium"
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    for flag in [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=Service(driver), options=options) as instance:
        yield instance


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path):
        self.driver.get(path.as_uri())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.driver.execute_script(script, selector)

    def button(self, section, label):
        return self.driver.find_element(By.XPATH, f"//*[@id='{section}']//button[.='{label}']")

    def follow(self, selector, title):
        self.find(selector).send_keys(Keys.ENTER)
        loaded = "return document.readyState === 'complete' && document.title"
        WebDriverWait(self.driver, 30).until(
            lambda driver: driver.execute_script(loaded) == f"{title} · sparkprof"
        )

    def names(self):
        return self.texts("#applications td.name > :first-child")

    def fits_the_window(self):
        script = """return [document.documentElement, ...document.querySelectorAll(".scroll")]
            .every((e) => e.scrollWidth <= e.clientWidth)"""
        return self.driver.execute_script(script)


@pytest.fixture
def browser(chromium):
    """Fails the test if a page logs to the console, or asks for anything but another page."""
    chromium.get("about:blank")
    chromium.get_log("browser")
    chromium.get_log("performance")
    yield Browser(chromium)
    assert chromium.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in chromium.get_log("performance")]
    sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert {(r["type"], r["request"]["url"].split(":")[0]) for r in sent} == {("Document", "file")}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Eight applications of 10 s to 80 s, and a missing log."""
    base = tmp_path_factory.mktemp("fleet")
    names = "etl", "report", "backup", "audit", "export", "train", "index", "clean"
    for number, name in enumerate(names, 1):
        log = EventLog(f"app-{number}", name, user="ann" if number % 4 else "bob")
        with log.query(f"{name} query"):
            log.job([task(number * 10_000)])
        log.write(base / f"logs/{number}")
    return run(base / "out", "--html", base / "logs", base / "gone", expect=3).root / "index.html"


def test_sort_search_and_click_through_by_keyboard(browser, fleet):
    browser.open(fleet)
    assert browser.texts("#failures td")[0].endswith("gone")
    browser.button("applications", "Duration").send_keys(Keys.ENTER)
    assert browser.names()[:3] == ["clean", "index", "train"]  # 1.33 min is more than 50 s
    browser.button("applications", "Duration").send_keys(Keys.SPACE)
    assert browser.names()[:2] == ["etl", "report"]
    assert browser.texts("#applications [aria-sort=ascending]") == ["Duration"]
    browser.find("#applications input").send_keys("BOB")
    assert browser.names() == ["audit", "clean"]
    browser.follow("#applications a", "audit")
    assert browser.texts("#queries td.name")[0] == "audit query"
    assert browser.texts("#totals dd")[0] == "40 s"
    assert browser.find("#timeline svg").is_displayed()
    browser.follow("#fleet", "Spark applications")


def test_a_page_opened_alone_does_not_link_to_a_fleet(browser, fleet):
    browser.open(fleet.parent / "app-1/index.html")
    assert not browser.find("#fleet").is_displayed()


def test_a_finding_leads_to_its_stage(browser, tmp_path):
    log = EventLog()
    for _ in range(30):
        log.job([task(400_000)] * 4)
    log.job([task(1000, shuffle_rows=1000)] * 40 + [task(300_000, shuffle_rows=10**8)])
    root = run(tmp_path / "out", "--html", log.write(tmp_path / "log")).root
    browser.open(root / "app-1/index.html")
    browser.button("findings", "Stage 30").click()
    assert browser.texts("#stages .count") == ["31–31 of 31"]
    assert browser.driver.switch_to.active_element == browser.find("#stages [aria-expanded=true]")


def test_markup_in_a_log_shows_as_its_characters(browser, tmp_path):
    base = hostile_log(HOSTILE).write(tmp_path / "base")
    new = hostile_log(HOSTILE, "app-2").write(tmp_path / "new")
    browser.open(run(tmp_path / "out", "--html", base).root / "index.html")
    assert browser.names() == [HOSTILE] and not browser.texts("img")
    browser.follow("#applications a", HOSTILE)
    assert browser.find("h1").text == HOSTILE and not browser.texts("img")
    for place in "#queries pre", "#queries .operator strong", "#settings td":
        assert HOSTILE in browser.texts(place), place
    browser.open(run(tmp_path / "d", "--html", base, new, command="diff").root / "diff/index.html")
    assert browser.names() == [HOSTILE] and not browser.texts("img")


def test_every_fixture_opens_and_fits_a_laptop(browser, tmp_path):
    pages = sorted(run(tmp_path, "--html", LOGS).root.rglob("index.html"))
    assert len(pages) > 10
    for page in pages:
        browser.open(page)
        browser.driver.execute_script(
            "for (const e of document.querySelectorAll('[aria-expanded=false]')) e.click()"
        )
        assert browser.texts("tbody tr") and browser.fits_the_window(), page


def test_the_diff_page_ranks_regressions_with_their_causes(browser, tmp_path):
    result = run(tmp_path, "--html", LOGS / "night-1", LOGS / "night-2", command="diff")
    slower = [row for row in result.table("diff/app_deltas") if row["verdict"] == "slower"]
    worst = max(slower, key=lambda row: int(row["deltaMs"]))
    browser.open(result.root / "diff/index.html")
    assert browser.names()[0] == worst["appName"]
    assert worst["evidence"] in browser.texts("#applications tbody tr")[0]
    assert "Before and after" in browser.texts("#applications .detail h3")
    changed = {row["propertyName"] for row in result.table("diff/config_changes")}
    assert changed and changed <= set(browser.texts("#settings td"))
    browser.find("#queries .expand").send_keys(Keys.ENTER)
    assert "Stages" in browser.texts("#queries .detail h3") and browser.fits_the_window()


def test_the_page_follows_the_dark_setting(browser, fleet):
    browser.open(fleet)
    reds = {}
    for scheme in "dark", "light":
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        colour = browser.find("body").value_of_css_property("background-color")
        reds[scheme] = int(colour.removeprefix("rgba(").split(",")[0])
    assert reds["dark"] < 50 and reds["light"] > 200


def test_twelve_thousand_applications(browser, tmp_path):
    for number in range(12_000):
        log = EventLog(f"app-{number}", f"job {number}")
        log.job([task(1 + number)])
        log.write(tmp_path / f"logs/{number}")
    run(tmp_path / "night", tmp_path / "logs", timeout=900)
    root = run(tmp_path / "all", "--html", tmp_path / "night", command="merge", timeout=900).root
    for bulk in "logs", "night":
        shutil.rmtree(tmp_path / bulk)
    browser.open(root / "index.html")
    assert browser.texts("#applications .count") == ["1–50 of 12,000"]
    assert not browser.texts("#applications a")  # these applications have no pages
    browser.button("applications", "Duration").send_keys(Keys.ENTER)
    browser.button("applications", "Next").send_keys(Keys.ENTER)
    assert browser.names()[0] == "job 11949"
    browser.find("#applications input").send_keys("app-7777")
    assert browser.names() == ["job 7777"]
