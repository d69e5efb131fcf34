"""A real headless Chromium for tests. Import the fixture: ``from browser import open_page  # noqa: F401``."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

DESKTOP = {"width": 1100, "height": 900}
PHONE = {"width": 390, "height": 800}


@contextmanager
def chromium():
    """A running browser; skips the test where there is none."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on the PATH. Install it with: apt-get install chromium")
    api = pytest.importorskip("playwright.sync_api", reason="Install it with: pip install playwright")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def visit(browser, target, *, dark=False, phone=False):
    """The page of a file or a loopback URL.

    Fails on leaving if there was a console error, a dialog, or a request for anything but the file itself
    or the URL's own server. Such a request is stopped before it is sent.
    """
    url = target.resolve().as_uri() if isinstance(target, Path) else target
    home = urlsplit(url)
    assert home.scheme == "file" or home.hostname in ("127.0.0.1", "localhost", "::1"), f"Not local: {url}"
    problems = []

    def check(route):
        asked = route.request.url
        if asked == url or (home.scheme != "file" and urlsplit(asked)[:2] == home[:2]):
            route.continue_()
        else:
            problems.append(f"request: {asked}")
            route.abort()

    def log(message):
        if message.type == "error":
            problems.append(f"console: {message.text}")

    def dismiss(dialog):
        problems.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    scheme = "dark" if dark else "light"
    with browser.new_context(color_scheme=scheme, viewport=PHONE if phone else DESKTOP) as context:
        context.route("**/*", check)
        page = context.new_page()
        page.on("console", log)
        page.on("pageerror", lambda error: problems.append(f"script: {error}"))
        page.on("dialog", dismiss)
        page.goto(url)
        yield page
        page.evaluate("0")  # a round trip delivers events that are still on their way
    assert not problems, problems


@pytest.fixture(scope="module")
def open_page():
    """``with open_page(path_or_url, dark=False, phone=False) as page:`` gives a checked Playwright page."""
    with chromium() as browser:
        yield lambda target, **options: visit(browser, target, **options)
