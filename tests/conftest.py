import os

# One BLAS thread each: the tests run side by side, and their matrices are small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import random
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

from tests.support import missing
from tests.support.in_process import in_process
from tests.support.postgres import Postgres, postgres_binaries
from tests.support.service import Service

hypothesis.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis.load_profile("seeded")
ENGINES = ["sqlite", "postgres"]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs only with --slow, or when its file is named")


def pytest_collection_modifyitems(session, config, items):
    def wanted(item):
        asked_for = config.getoption("slow") or session.isinitpath(item.path)
        return asked_for or not item.get_closest_marker("slow")

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Each test has its own pictures and, in this process, masks, whatever ran before it."""
    random.seed(item.nodeid)
    draw = random.Random(f"secrets {item.nodeid}").randbytes
    with patch("secrets.token_bytes", lambda count=None: draw(count or 32)):
        return (yield)


@pytest.fixture(scope="session")
def postgres():
    if not postgres_binaries():
        missing("Postgres")
    with Postgres() as server:
        yield server


def _new_database(request):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database()
    return None


@pytest.fixture(params=ENGINES)
def database_url(request):
    """An empty database of each kind. None means the embedded one."""
    return _new_database(request)


@pytest.fixture(scope="session", params=ENGINES)
def lab(request, tmp_path_factory):
    """The application in this process, on each database. Tests make their own studies in it."""
    with in_process(tmp_path_factory.mktemp("lab"), _new_database(request)) as shared:
        yield shared


@pytest.fixture
def new_lab(tmp_path, database_url):
    """`with new_lab(**settings) as lab` gives an installation that no other test uses."""
    return lambda **settings: in_process(tmp_path, database_url, **settings)


@pytest.fixture
def service(tmp_path, database_url):
    """An installation on each database, with no process started yet."""
    with Service(tmp_path, database_url) as installation:
        yield installation


@pytest.fixture(scope="session")
def live(tmp_path_factory):
    """A `Lab` on a real `pixelguess serve`, with its worker."""
    with Service(tmp_path_factory.mktemp("live")) as installation:
        installation.serve()
        yield installation.lab()
