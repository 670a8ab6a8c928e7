import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.browser import Console, film, launch
from tests.service.harness import PATIENCE


@pytest.fixture
def api(sqlite_server):
    return sqlite_server.api.new_gallery()


# Not for the session: while Playwright runs, its event loop keeps other tests from starting one.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield launch(playwright, program, film(tmp_path_factory.mktemp("camera") / "hand.y4m"))


@pytest.fixture
def page(browser, sqlite_server):
    """A page that fails its test on a script error, a policy violation or a call to elsewhere."""
    faults = []

    def on_message(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def on_request(request):
        if not request.url.startswith((sqlite_server.url, "data:", "blob:")):
            faults.append(request.url)

    with browser.new_context(permissions=["camera"], timezone_id="Asia/Tokyo") as context:
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", on_message)
        page.on("request", on_request)
        yield page
    assert not faults


@pytest.fixture
def visitor(page, sqlite_server):
    """The console, before signing in."""
    return Console(page, sqlite_server.url)


@pytest.fixture
def console(visitor, api):
    """The console, with the admin key and a new gallery."""
    return visitor.sign_in(api.key, api.gallery)
