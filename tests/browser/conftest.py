"""`open_notebook` runs some cells in JupyterLab and returns the page."""

import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.harness import BROWSERS, close_notebook, find_browser, run_notebook, serve


@pytest.fixture(scope="session")
def chromium():
    path = find_browser()
    if path is None:
        reason = f"No browser: none of {', '.join(BROWSERS)} is on PATH."
        if os.environ.get("CI"):
            pytest.fail(f"{reason} In CI the browser tests must run.")
        pytest.skip(reason)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def jupyterlab(chromium, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("jupyter")) as server:
        yield server


@pytest.fixture
def open_notebook(chromium, jupyterlab):
    pages = []

    def open_and_run(*cells, **options):
        pages.append(run_notebook(chromium, jupyterlab, cells, **options))
        return pages[-1]

    yield open_and_run
    for page in pages:
        close_notebook(page)
