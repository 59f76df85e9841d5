import shutil

import pytest
from playwright.sync_api import sync_playwright

from pixelguess.database.engine import connect
from pixelguess.settings import Settings
from tests.browser.player import DESKTOP, Player
from tests.browser.study import OpenStudy
from tests.support import free_port, missing
from tests.support.service import Service


@pytest.fixture(scope="package")
def launch():
    """Starts the system's Chromium, with any extra switches.

    Its headless shell is the same engine without a window's tabs and toolbar, which take three
    quarters of the time to open a page.
    """
    whole = shutil.which("chromium") or missing("Chromium")
    shell = shutil.which("chromium-headless-shell") or whole
    with sync_playwright() as playwright:
        yield lambda *args, window=False: playwright.chromium.launch(
            executable_path=whole if window else shell, args=args
        )


@pytest.fixture(scope="package")
def browser(launch):
    with launch() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh profile. A script error or a broken content policy fails the test."""
    contexts, faults = [], []

    def note_policy(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        context = browser.new_context(**DESKTOP | options)
        context.set_default_timeout(15_000)
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        context.on("console", note_policy)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def player(page):
    return Player(page)


@pytest.fixture(scope="session")
def open_study(tmp_path_factory):
    """Opens studies on a server that lives under a path prefix, as it would behind a proxy."""
    folder, port = tmp_path_factory.mktemp("task"), free_port()
    url = f"http://127.0.0.1:{port}/lab/pixels"
    with Service(folder, public_url=url) as service:
        service.serve("--no-worker", port=port)
        lab, engine = service.lab(url), connect(Settings(data_dir=folder / "data"))
        service.callback(engine.dispose)
        yield lambda **protocol: OpenStudy(lab, engine, **protocol)


@pytest.fixture
def study(open_study):
    return open_study()
