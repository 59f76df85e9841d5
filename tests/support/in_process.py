"""The application inside the test's own process, with no server or worker."""

from contextlib import contextmanager

from fastapi.testclient import TestClient

from pixelguess.accounts import accounts, credentials
from pixelguess.app import create_app
from pixelguess.database.engine import transaction
from pixelguess.database.migrate import migrate
from pixelguess.database.tables import Refresh, Rehearsal
from pixelguess.settings import Settings
from tests.support.jobs import work
from tests.support.lab import Lab


class InProcessLab(Lab):
    """Runs the worker's jobs itself: results when they are asked for, and a rehearsal at once."""

    @property
    def engine(self):
        return self.http.app.state.engine

    def request(self, method, path, **options):
        reply = super().request(method, path, **options)
        if method == "POST" and path.endswith("/rehearsals"):
            work(self.engine, Rehearsal)
        return reply

    def work(self):
        work(self.engine, Refresh)

    def results(self, slug, **params):
        self.work()
        return super().results(slug, **params)


@contextmanager
def in_process(folder, database_url, **settings):
    app = create_app(Settings(data_dir=folder, database_url=database_url, **settings))
    with TestClient(app) as http:
        migrate(app.state.engine)
        with transaction(app.state.engine) as session:
            token, _ = credentials.issue(session, accounts.first_administrator(session), "token")
        yield InProcessLab(http, token)
