import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.effort import IS_THOROUGH
from tests.support.server import Server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=15_000)


def pytest_collection_modifyitems(items):
    """Firefox runs only the tests that lean on the browser, unless the run is thorough."""
    if not IS_THOROUGH:
        items[:] = [
            item
            for item in items
            if "[firefox" not in item.name or item.get_closest_marker("in_firefox_too")
        ]


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package", params=["chromium", "firefox-esr"])
def browser(request, playwright, program):
    path = program(request.param)
    if request.param == "chromium":
        launched = playwright.chromium.launch(executable_path=path, args=QUIET)
    else:
        launched = playwright.firefox.launch(executable_path=path, channel="moz-firefox")
    yield launched
    launched.close()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(cache_url=f"sqlite:///{tmp_path_factory.mktemp('cache')}/cache") as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails on any error in its console, or any outside request."""
    faults, contexts = [], []

    def visit(server, path="/", **options):
        def note_message(message):
            # Chromium itself logs each call that the API refuses, or that finds no server.
            is_expected = re.search("status of (4|503)|ERR_", message.text)
            is_refusal = is_expected and "/v1/" in message.location["url"]
            if message.type == "error" and not is_refusal:
                faults.append(message.text)

        def note_request(request):
            if not request.url.startswith((server.url, "data:", "blob:")):
                faults.append(request.url)

        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", note_message)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", note_request)
        page.goto(server.url + path)
        assert faults == []  # else a page that never started would cost each test its time-out
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit, server):
    return visit(server)
