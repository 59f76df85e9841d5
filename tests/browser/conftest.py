import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from pixelguess.database.engine import connect
from pixelguess.settings import Settings
from tests.browser.player import DESKTOP, Player
from tests.browser.researcher import User
from tests.browser.study import OpenStudy
from tests.support import free_port, missing
from tests.support.service import Service

# An emulated graphics card is slower than none.
NO_GPU = "--disable-gpu", "--disable-software-rasterizer"
# Pages link to Prolific, and no test may get there.
NO_PROLIFIC = "--host-resolver-rules=MAP *.prolific.com ~NOTFOUND"


@pytest.fixture(scope="package")
def launch():
    """Starts the system's Chromium, with any extra switches.

    Its headless shell is the same engine without a window's tabs and toolbar, which take three
    quarters of the time to open a page.
    """
    whole = shutil.which("chromium") or missing("Chromium")
    shell = shutil.which("chromium-headless-shell") or whole
    with sync_playwright() as playwright:
        yield lambda *args, window=False, **options: playwright.chromium.launch(
            executable_path=whole if window else shell,
            args=[NO_PROLIFIC, *args, *(() if window else NO_GPU)],
            **options,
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


@contextmanager
def _under_a_prefix(folder, *arguments, **settings):
    """A `Lab` on a server that lives under a path prefix, as it would behind a proxy."""
    port = free_port()
    url = f"http://127.0.0.1:{port}/lab/pixels"
    with Service(folder, public_url=url, **settings) as service:
        service.serve(*arguments, port=port)
        yield service.lab(url)


@pytest.fixture(scope="package")
def open_study(tmp_path_factory):
    """Opens studies on a server that has no worker."""
    folder = tmp_path_factory.mktemp("task")
    with _under_a_prefix(folder, "--no-worker") as lab:
        engine = connect(Settings(data_dir=folder / "data"))
        yield lambda **protocol: OpenStudy(lab, engine, **protocol)
        engine.dispose()


@pytest.fixture
def study(open_study):
    return open_study()


@pytest.fixture(scope="package")
def site(tmp_path_factory, _stand_in):
    """The first administrator's `Lab`, on a server with a worker."""
    with _under_a_prefix(tmp_path_factory.mktemp("dashboard"), prolific_url=_stand_in.url) as lab:
        yield lab


@pytest.fixture
def new_user(site, new_page):
    users = []

    def invite(**rights):
        users.append(User(site, new_page(), **rights))
        return users[-1]

    yield invite
    faults = [fault for user in users for fault in user.faults]
    assert not faults, faults


@pytest.fixture
def user(new_user):
    return new_user()
