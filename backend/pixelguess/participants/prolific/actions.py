"""What an action on Prolific works with. It holds no transaction while it waits for Prolific."""

import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass

from fastapi import Request
from pydantic import BaseModel, Field, SecretStr, field_validator
from sqlalchemy import Engine
from sqlmodel import Session, col, select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.engine import transaction
from pixelguess.database.tables import Account, ProlificStudy
from pixelguess.errors import Conflict, TooOften
from pixelguess.participants.prolific.service import Prolific, Submission
from pixelguess.studies.access import OwnedStudy
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.web.dependencies import Database, site_url

# Half of the researchers' places, so that a slow Prolific cannot stall the dashboard.
MOST_AT_ONCE = 4
_places = threading.Semaphore(MOST_AT_ONCE)


class WithToken(BaseModel, extra="forbid", hide_input_in_errors=True):
    token: SecretStr = Field(description="A Prolific API token. It is never stored or logged")

    @field_validator("token")
    @classmethod
    def _fit_for_a_header(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[\w.~+/=-]{8,1000}", text := token.get_secret_value().strip(), re.A):
            raise ValueError("this is not a Prolific token. Paste it alone, with no word before it")
        return SecretStr(text)


def linked(session: Session, study_id: int) -> list[ProlificStudy]:
    rows = select(ProlificStudy).filter_by(study_id=study_id)
    return list(session.exec(rows.order_by(col(ProlificStudy.linked_at))))


@dataclass(frozen=True)
class Action:
    """`address` is the study's own, and `linked` has the ids of its studies on Prolific."""

    prolific: Prolific
    engine: Engine
    account: Account
    study: LoadedStudy
    address: str
    linked: list[str]

    def transaction(self) -> AbstractContextManager[Session]:
        return transaction(self.engine)

    def log(self, session: Session, action: str, subject: str) -> None:
        audit.record(session, self.account, action, subject, self.study.id)

    def submissions(self) -> dict[str, list[Submission]]:
        """By study on Prolific."""
        if not self.linked:
            raise Conflict("No study on Prolific is linked to this one. Create or link one first.")
        return {id: self.prolific.submissions(id) for id in self.linked}


@dataclass(frozen=True)
class Owner:
    """A route's dependency: a study's owner, who may `act` once they have given a token."""

    request: Request
    account: Researcher
    session: Database
    study: OwnedStudy

    @contextmanager
    def act(self, given: WithToken) -> Iterator[Action]:
        """This ends the request's own transaction."""
        state, study = self.request.app.state, load(self.session, self.study)
        address = f"{site_url(self.request)}/s/{self.study.slug}"
        ids = [row.prolific_id for row in linked(self.session, study.id)]
        self.session.commit()
        if not _places.acquire(blocking=False):
            raise TooOften(f"{MOST_AT_ONCE} actions are waiting for Prolific already. Try again.")
        try:
            with closing(Prolific(state.settings.prolific_url, given.token)) as prolific:
                yield Action(prolific, state.engine, self.account, study, address, ids)
        finally:
            _places.release()
