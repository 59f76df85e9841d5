"""The guess path: judge from a cached run, commit with others, and only then reply."""

import asyncio
from functools import partial

from cachetools import LRUCache
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Engine

from pixelguess.database.group_commit import GroupCommit, Item, Outcome, Store
from pixelguess.play import answers, enrolment, sittings, states, visits
from pixelguess.play.answers import NewAnswer, Unanswered
from pixelguess.play.checks import Check, PendingCheck, store_checks
from pixelguess.play.enrolment import Admission, Application, store_applications
from pixelguess.play.guesses import GuessStore, NewGuess, judge
from pixelguess.play.run import Run, Trial
from pixelguess.play.states import Onboarding, State, TokenHolder, Verdict
from pixelguess.web.dependencies import in_transaction

# Up to this size, masking a tile takes less time than handing it to a thread.
LARGEST_QUICK_TILE = 128
# A batch of arrivals is answered in one go, while guesses wait. And however few they are, a batch
# takes the interpreter for about as long as twenty guesses.
MOST_ARRIVALS, ARRIVALS_REST = 16, 4


def _for_arrivals(store: Store[Item, Outcome]) -> GroupCommit[Item, Outcome]:
    return GroupCommit(store, largest=MOST_ARRIVALS, rest=ARRIVALS_REST)


class PlayService:
    """One web process's writers and cache. Any process can serve any request."""

    def __init__(self, engine: Engine) -> None:
        # A visit writes nothing, but a crowd that opens one link can share its queries.
        self.visits = _for_arrivals(partial(visits.look_up, engine))
        self.applications = _for_arrivals(partial(store_applications, engine))
        self.checks = _for_arrivals(partial(store_checks, engine))
        self.guesses = GroupCommit(GuessStore(engine))
        self._answering = asyncio.Lock()
        self._runs: LRUCache[str, Run] = LRUCache(20_000)

    @property
    def refusing(self) -> bool:
        return any(writer.refusing for writer in (self.applications, self.checks, self.guesses))

    async def close(self) -> None:
        for batches in (self.visits, self.applications, self.checks, self.guesses):
            await batches.drain()

    async def join(
        self, request: Request, slug: str, application: Application
    ) -> tuple[Admission, State]:
        admission = await self.applications.submit((slug, application))
        return admission, await self._start(request, admission.token, admission.start)

    async def check(self, request: Request, token: str, check: Check) -> State:
        return await self._start(request, token, await self.checks.submit((token, check)))

    async def _start(self, request: Request, token: str, new: Run | PendingCheck | None) -> State:
        if new is None:
            return await self.state(request, token)
        if isinstance(new, PendingCheck):
            return Onboarding(state="onboarding", check=new.name, attempt=new.attempt)
        self._runs[token] = new
        return await _with_tile(new, new.trial(1))

    async def state(self, request: Request, token: str) -> State:
        return await in_transaction(request, lambda session: TokenHolder(session, token).state())

    async def next_sitting(self, request: Request, token: str) -> State:
        await in_transaction(request, lambda session: sittings.start_own(session, token))
        return await self.state(request, token)

    async def answer(self, request: Request, token: str, new: NewAnswer) -> Unanswered:
        """One at a time, or a rush would take the connections that a run's last guess needs."""
        async with self._answering:
            return await in_transaction(request, lambda session: answers.store(session, token, new))

    async def withdraw(self, request: Request, token: str) -> None:
        await in_transaction(request, lambda session: enrolment.withdraw(session, token))

    async def guess(self, request: Request, token: str, guess: NewGuess) -> Verdict:
        if (run := self._runs.get(token)) is None:
            run = self._runs[token] = await in_transaction(
                request, lambda s: TokenHolder(s, token).run()
            )
        judged = judge(run, guess)
        tried = await self.guesses.submit(judged)
        if tried is None:
            return await in_transaction(request, lambda s: TokenHolder(s, token).replay(judged))
        if not judged.ends_trial:
            return states.verdict(judged, states.playing(judged.trial, tried))
        if guess.trial in run.sitting_ends:
            return states.verdict(judged, await self.state(request, token))
        following = run.trial(guess.trial + 1)
        if run.keeps_tile(judged.trial, following):
            return states.verdict(judged, states.playing(following, []))
        return states.verdict(judged, await _with_tile(run, following))


async def _with_tile(run: Run, trial: Trial) -> State:
    if run.blocks[trial.block - 1].cell.picture.size <= LARGEST_QUICK_TILE:
        return states.with_tile(run, trial, [])
    return await run_in_threadpool(states.with_tile, run, trial, [])
