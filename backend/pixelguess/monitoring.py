"""`/metrics`, for any account's token. It names no study, so a scraper needs no rights."""

import time

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest
from sqlmodel import Session, col, func, select

from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Job, Result
from pixelguess.results.stored import stale_studies
from pixelguess.web.dependencies import Database

router = APIRouter()


@router.get("/metrics")
def metrics(_: Researcher, session: Database, request: Request) -> Response:
    stale, now = stale_studies(session), CollectorRegistry()
    written = select(func.min(Result.computed_at)).where(col(Result.study_id).in_(stale))
    age = time.time() - (session.exec(written).one() or time.time())
    for name, meaning, value in [
        ("stale_studies", "Studies whose results the worker has yet to update", len(stale)),
        ("stale_results_age_seconds", "The age of the oldest of those results", age),
        ("guesses_waiting", "Guesses waiting for a commit", request.app.state.play.guesses.waiting),
    ]:
        Gauge(f"pixelguess_{name}", meaning, registry=now).set(value)
    _count_jobs(session, now)
    return Response(generate_latest() + generate_latest(now), media_type=CONTENT_TYPE_LATEST)


def _count_jobs(session: Session, registry: CollectorRegistry) -> None:
    meaning = "Jobs that are unfinished; that will be tried again after a fault; or that gave up"
    gauge = Gauge("pixelguess_jobs", meaning, ["kind", "state"], registry=registry)
    for table in Job.__subclasses__():
        unfinished, fault = col(table.due_at).is_not(None), col(table.server_fault)
        states = {
            "unfinished": unfinished,
            "failing": unfinished & fault,
            "failed": ~unfinished & fault,
        }
        for state, holds in states.items():
            count = session.exec(select(func.count()).select_from(table).where(holds)).one()
            gauge.labels(table.__tablename__, state).set(count)
