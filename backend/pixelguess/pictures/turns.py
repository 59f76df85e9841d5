"""Slow work on pictures takes turns. While it waits, it holds no thread and no connection."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Engine
from starlette.types import Receive, Scope, Send

from pixelguess.database.tables import Account
from pixelguess.pictures.decoders import AT_ONCE


@asynccontextmanager
async def taking_turns(app: FastAPI) -> AsyncIterator[None]:
    app.state.picture_slots = asyncio.Semaphore(AT_ONCE)
    # One at a time for each researcher, so that nobody waits behind another's whole folder.
    app.state.own_picture_turns = defaultdict(asyncio.Lock)
    yield


class InTurn(Response):
    """The reply of `work`, which begins only after the route has given back its connection."""

    def __init__(self, account: Account, work: Callable[[Engine], Response]) -> None:
        super().__init__()
        self._account_id, self._work = account.id, work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        state = request.app.state
        async with state.own_picture_turns[self._account_id], state.picture_slots:
            # Dragging a crop asks for many previews, and waits only for the last.
            unwanted = request.method == "GET" and await request.is_disconnected()
            reply = Response() if unwanted else await run_in_threadpool(self._work, state.engine)
        await reply(scope, receive, send)
