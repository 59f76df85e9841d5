"""The application inside the test's own process, with no server or worker."""

from contextlib import contextmanager

from fastapi.testclient import TestClient

from pixelguess.accounts import accounts, credentials
from pixelguess.app import create_app
from pixelguess.database.engine import transaction
from pixelguess.database.migrate import migrate
from pixelguess.results.refresh import refresh, stale_studies
from pixelguess.settings import Settings
from tests.support.lab import Lab


class InProcessLab(Lab):
    """Runs the worker's job itself whenever results are asked for."""

    @property
    def engine(self):
        return self.http.app.state.engine

    def work(self):
        while True:
            with transaction(self.engine) as session:
                stale = stale_studies(session)
            if not stale:
                return
            for study in stale:
                refresh(self.engine, study)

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
