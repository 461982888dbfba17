"""Fixtures that open a report in headless Chromium. Import them into a conftest."""

import shutil

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file from disk. The test fails if the page logs, throws or requests anything else."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    complaints, opened = [], set()
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.stack))
    page.on("request", lambda request: request.url in opened or complaints.append(request.url))

    def visit(path, **state):
        opened.add(path.as_uri())
        page.goto(f"{path.as_uri()}#{'&'.join(f'{k}={v}' for k, v in state.items())}")
        shown = f'#attempt[data-id="{state["attempt"]}"]' if "attempt" in state else "#count"
        page.wait_for_selector(shown)
        return page

    yield visit
    page.close()
    assert complaints == []
