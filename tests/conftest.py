import os

# One BLAS thread each: the tests run side by side, and their matrices are small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gc
import random
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis
from pwdlib import PasswordHash
from pwdlib.hashers.argon2 import Argon2Hasher
from sqlalchemy import event

from tests.support import missing
from tests.support.in_process import in_process
from tests.support.postgres import Postgres, postgres_binaries
from tests.support.prolific import NOWHERE, StandIn
from tests.support.service import Service

hypothesis.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis.load_profile("seeded")
os.environ["PIXELGUESS_PROLIFIC_URL"] = NOWHERE
ENGINES = ["sqlite", "postgres"]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption(
        "--prolific-openapi",
        metavar="FILE",
        help="also check all that goes to and from the stand-in for Prolific against this file",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs only with --slow, or when its file is named")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(session, config, items):
    def wanted(item):
        asked_for = config.getoption("slow") or session.isinitpath(item.path)
        return asked_for or not item.get_closest_marker("slow")

    def turn(item):
        """Long files first, so that the workers end together. Each starts its browser only once."""
        return item.path.parent.name != "browser", item.path not in long_files, item.path

    long_files = {item.path for item in items if item.get_closest_marker("slow")}
    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = sorted(filter(wanted, items), key=turn)


def pytest_collection_finish():
    """Spare the garbage collector from going through every imported library again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Each test has its own pictures and, in this process, masks, whatever ran before it."""
    random.seed(item.nodeid)
    draw = random.Random(f"secrets {item.nodeid}").randbytes
    with patch("secrets.token_bytes", lambda count=None: draw(count or 32)):
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def _cheap_passwords():
    """In this process only. Servers hash as they would anywhere."""
    cheap = PasswordHash([Argon2Hasher(time_cost=1, memory_cost=8, parallelism=1)])
    with patch("pixelguess.accounts.accounts._hasher", cheap):
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_wait_for_a_worker():
    """The application in this process has none, so its checks would each wait in vain."""
    with patch("pixelguess.readiness.inside.WORKER_SECONDS", 0):
        yield


@pytest.fixture(scope="session")
def postgres():
    if not postgres_binaries():
        missing("Postgres")
    # Without fsync, a commit still outlives a killed server. It would only be lost in a power cut.
    with Postgres("-c fsync=off") as server:
        yield server


@pytest.fixture(params=ENGINES)
def database_url(request):
    """An empty database of each kind. None means the embedded one."""
    if request.param == "sqlite":
        yield None
        return
    postgres = request.getfixturevalue("postgres")
    yield (url := postgres.new_database())
    # Files are quickest to delete before they have reached the disk.
    postgres.drop(url)


@contextmanager
def _lab(folder, database_url, **settings):
    """An installation in this process that does not wait for the disk."""
    with in_process(folder, database_url, **settings) as lab:
        if not database_url:
            event.listen(lab.engine, "connect", lambda db, _: db.execute("PRAGMA synchronous=OFF"))
            lab.engine.dispose()
        yield lab


@pytest.fixture(scope="session")
def sqlite_lab(tmp_path_factory):
    with _lab(tmp_path_factory.mktemp("lab"), None) as shared:
        yield shared


@pytest.fixture(scope="session")
def postgres_lab(tmp_path_factory, postgres):
    with _lab(tmp_path_factory.mktemp("lab"), postgres.new_database()) as shared:
        yield shared


@pytest.fixture(scope="session", params=ENGINES)
def lab(request):
    """The application in this process, on each database. Tests make their own studies in it."""
    # Made here, a lab would be thrown away at every change of database.
    return request.getfixturevalue(f"{request.param}_lab")


@pytest.fixture
def new_lab(tmp_path, database_url):
    """`with new_lab(**settings) as lab` gives an installation that no other test uses."""
    return lambda **settings: _lab(tmp_path, database_url, **settings)


@pytest.fixture(scope="session")
def _stand_in():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def prolific(_stand_in, request):
    """A stand-in for Prolific, on loopback. An installation uses it if `prolific_url` says so."""
    _stand_in.reset()
    yield _stand_in
    _stand_in.release.set()
    if path := request.config.getoption("prolific_openapi"):
        from tests.support.prolific_openapi import check_exchanges

        check_exchanges(path, _stand_in.exchanges)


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
