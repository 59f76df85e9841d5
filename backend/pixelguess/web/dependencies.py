"""What a route can ask for: the database, the site's address, a page of a list."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Path, Query, Request
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from pydantic import BaseModel
from sqlalchemy import Engine, func
from sqlmodel import Session, select

from pixelguess.database.engine import transaction
from pixelguess.fields import LARGEST_INTEGER
from pixelguess.web.read_log import set_events_aside

T = TypeVar("T")

Id = Annotated[int, Path(ge=1, le=LARGEST_INTEGER)]
Simulated = Annotated[bool, Query(description="Simulated participants instead of people")]


async def _session(request: Request) -> AsyncIterator[Session]:
    # Waiting here, not in the pool, keeps threads free for the requests that hold a connection.
    async with request.app.state.researcher_slots:
        async with contextmanager_in_threadpool(transaction(request.app.state.engine)) as session:
            events = set_events_aside(session) if request.method == "GET" else []
            yield session
        await request.app.state.read_log.write(events)
        for work in session.info.get(after_commit, ()):
            await run_in_threadpool(work, request.app.state.engine)


def after_commit(session: Session, work: Callable[[Engine], None]) -> None:
    """If `session` is a route's, `work` is done between its commit and the reply."""
    session.info.setdefault(after_commit, []).append(work)


# The function scope commits before the reply is sent.
Database = Annotated[Session, Depends(_session, scope="function")]


async def in_transaction(request: Request, work: Callable[[Session], T], crowd: bool = True) -> T:
    """Do `work` in one trip to a thread, on a participants' connection or a researchers'."""

    def transact() -> T:
        with transaction(request.app.state.engine) as session:
            return work(session)

    async with request.app.state.crowd_slots if crowd else request.app.state.researcher_slots:
        return await run_in_threadpool(transact)


def site_url(request: Request) -> str:
    """The address that links begin with, without a final slash."""
    return str(request.app.state.settings.public_url or request.base_url).rstrip("/")


async def public() -> None:
    """Marks a route that anyone may call. Every route declares who may."""


PUBLIC = [Depends(public)]


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int
    offset: int
    limit: int


class _Paging:
    def __init__(
        self,
        offset: Annotated[int, Query(ge=0, le=LARGEST_INTEGER)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    ) -> None:
        self.offset, self.limit = offset, limit

    def of(self, session: Session, query: Any, describe: Callable[[Any], T]) -> Page[T]:
        everything = query.order_by(None).subquery()
        total = session.exec(select(func.count()).select_from(everything)).one()
        rows = session.exec(query.offset(self.offset).limit(self.limit)).all()
        items = [describe(row) for row in rows]
        return Page(items=items, total=total, offset=self.offset, limit=self.limit)


Paging = Annotated[_Paging, Depends()]
