"""index.html: the filters, what comes first, and the logs that could not be read."""

import shutil

import pytest
from selenium.webdriver.common.keys import Keys

from support.eventlog import EventLog, exception, task
from support.program import run


def names(browser):
    return browser.column("#applications", "Application")


def set_day(browser, name, day):
    """Typing a date depends on the browser's language."""
    script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('change'))"
    browser.script(script, browser.find(f"#filters [name={name}]"), day)


def test_filters_by_user_outcome_and_day_narrow_the_page_and_stay(browser, fleet):
    browser.open(fleet)
    browser.find("#filters [name=user]").send_keys("ann")
    set_day(browser, "from", "2023-11-17")
    set_day(browser, "until", "2023-11-20")
    browser.reload()
    assert sorted(names(browser)) == ["backup", "export", "train"]
    browser.find("#filters [name=outcome]").send_keys("unfinished")
    assert names(browser) == ["train"] and browser.text("#totals dd") == "1"


def test_a_critical_finding_comes_before_a_costly_one(browser, tmp_path):
    costly, broken = EventLog("app-1", "costly"), EventLog("app-2", "broken")
    costly.job([task(1000, shuffle_rows=1000)] * 40 + [task(3_000_000, shuffle_rows=10**8)])
    broken.job([task(100, reason=exception("java.io.IOException", "full"))] * 4, failure="full")
    logs = costly.write(tmp_path / "1"), broken.write(tmp_path / "2")
    browser.open(run(tmp_path / "out", "--html", *logs).root / "index.html")
    assert browser.column("#findings", "Application")[:2] == ["broken", "costly"]


@pytest.fixture(scope="module")
def large_fleet(tmp_path_factory):
    base = tmp_path_factory.mktemp("large")
    for number in range(12_000):
        log = EventLog(f"app-{number}", f"job {number}")
        log.job([task(1 + number)])
        log.write(base / f"logs/{number}")
    run(base / "night", base / "logs", timeout=900)
    root = run(base / "all", "--html", base / "night", command="merge", timeout=900).root
    for bulk in "logs", "night":
        shutil.rmtree(base / bulk)
    return root / "index.html"


def test_twelve_thousand_applications(browser, large_fleet):
    browser.open(large_fleet)
    assert browser.text("#applications .count") == "1–50 of 12,000"
    assert not browser.texts("#applications a")  # these applications have no pages
    browser.press("applications", "Duration")
    browser.press("applications", "Next")
    assert names(browser)[0] == "job 11949"
    browser.find("#applications input").send_keys("app-7777", Keys.ENTER)
    assert names(browser) == ["job 7777"]
