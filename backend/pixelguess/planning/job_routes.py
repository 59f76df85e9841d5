"""How a study's jobs stand, in REST and on its Live page."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from pixelguess.database.engine import transaction
from pixelguess.database.jobs import JobState, state_of
from pixelguess.database.tables import Refresh, Rehearsal, Study
from pixelguess.results.stored import stale_studies
from pixelguess.studies.access import ViewedStudy
from pixelguess.web.dependencies import Database
from pixelguess.web.templates import environment

router = APIRouter(tags=["results"])


class RehearsalState(JobState):
    participants: int


class StudyJobs(BaseModel):
    results: JobState = Field(description="Bringing the results up to date. It never gives up")
    rehearsals: list[RehearsalState] = Field(description="Oldest first")


@router.get("/studies/{slug}/jobs")
def get_jobs(session: Database, study: ViewedStudy) -> StudyJobs:
    """Whether the worker's jobs for this study are queued, running, done or failing, and why."""
    return StudyJobs(results=_results(session, study.id), rehearsals=_rehearsals(session, study.id))


def _results(session: Session, study_id: int) -> JobState:
    if (failing := session.get(Refresh, study_id)) and failing.error:
        return JobState(**state_of(failing))
    return JobState(status="queued" if study_id in stale_studies(session) else "done")


def _rehearsals(session: Session, study_id: int) -> list[RehearsalState]:
    rows = session.exec(select(Rehearsal).filter_by(study_id=study_id).order_by(col(Rehearsal.id)))
    return [RehearsalState(participants=len(row.players), **state_of(row)) for row in rows]


def _jobs_on_page(request: Request, slug: str) -> StudyJobs:
    with transaction(request.app.state.engine) as session:
        return get_jobs(session, session.exec(select(Study).filter_by(slug=slug)).one())


environment.globals["jobs_of"] = _jobs_on_page
