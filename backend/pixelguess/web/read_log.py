"""Logging what a request has read. A full disk must not keep anyone from rescuing the data."""

import asyncio
import logging

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Engine, event
from sqlalchemy.exc import OperationalError
from sqlmodel import Session

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Event

RETRY_SECONDS = 1
log = logging.getLogger(__name__)


def set_events_aside(session: Session) -> list[Event]:
    """The list fills with the events that are added to `session`, which stores none of them."""
    events: list[Event] = []

    @event.listens_for(session, "before_flush")
    def take(*_: object) -> None:
        for row in [row for row in session.new if isinstance(row, Event)]:
            session.expunge(row)
            events.append(row)

    return events


class ReadLog:
    """What the database refuses goes to the server's log, and to the database when it has room."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._retries: set[asyncio.Task[None]] = set()

    async def write(self, events: list[Event]) -> None:
        if events and not await run_in_threadpool(self._stored, events):
            for each in events:
                what = each.actor, each.action, each.subject, each.study_id
                log.warning("The database could not log this yet: %s %s %s, study %s", *what)
            retry = asyncio.create_task(self._retry(events))
            self._retries.add(retry)
            retry.add_done_callback(self._retries.discard)

    async def _retry(self, events: list[Event]) -> None:
        while not await run_in_threadpool(self._stored, events):
            await asyncio.sleep(RETRY_SECONDS)

    def _stored(self, events: list[Event]) -> bool:
        try:
            with transaction(self._engine) as session:
                session.add_all(Event(**each.model_dump()) for each in events)
        except OperationalError:
            return False
        return True
