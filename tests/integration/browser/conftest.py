"""Each test of this folder opens pages from disk, once in Chromium and once in Firefox."""

import pytest

from support.browser import LAPTOP, Browser, start_chromium, start_firefox
from support.eventlog import START, EventLog, task
from support.program import LOGS, run

DAY = 86_400_000


@pytest.fixture(
    scope="session", params=[start_chromium, start_firefox], ids=["chromium", "firefox"]
)
def driver(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as instance:
        yield instance


@pytest.fixture
def browser(driver):
    """Fails the test if a page logs to the console, or asks for anything but another page."""
    driver.get("about:blank")
    instance = Browser(driver)
    instance.resize(LAPTOP)
    instance.complaints()
    yield instance
    assert instance.complaints() == []


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    """Eight applications of 10 s to 80 s, one a day from 2023-11-15, and a missing log."""
    base = tmp_path_factory.mktemp("fleet")
    names = "etl", "report", "backup", "audit", "export", "train", "index", "clean"
    for number, name in enumerate(names, 1):
        user = "ann" if number % 4 else "bob"
        log = EventLog(f"app-{number}", name, user=user, start=START + number * DAY, cores=1)
        with log.query(f"{name} query"):
            log.job([task(number * 10_000)])
        log.write(base / f"logs/{number}", end=name != "train")
    return run(base / "out", "--html", base / "logs", base / "gone", expect=3).root / "index.html"


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """The output for the logs that Spark wrote."""
    return run(tmp_path_factory.mktemp("real"), "--html", LOGS)


@pytest.fixture
def open_log(browser, tmp_path):
    """Profiles an EventLog, opens its page, and gives the page's path."""

    def opener(log, place="", **options):
        root = run(tmp_path / "out", "--html", log.write(tmp_path / "log", **options)).root
        browser.open(root / "app-1/index.html", place)
        return root / "app-1/index.html"

    return opener
