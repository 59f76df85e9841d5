"""REST routes for researchers' own models, and for the ranked table."""

from datetime import datetime
from functools import partial

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlmodel import select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import UploadedModel
from pixelguess.errors import Invalid
from pixelguess.fields import Line
from pixelguess.models import uploads
from pixelguess.models.loading import model_cells, model_contrast, stored_ranking
from pixelguess.models.plays import MOST_PLAYS_IN_A_PART, Play
from pixelguess.models.ranking_schema import ModelCells, Ranking
from pixelguess.results.result_schema import ContrastAnswer
from pixelguess.results.routes import Asked
from pixelguess.studies.access import OwnedStudy, ViewedStudy
from pixelguess.studies.contrast import PEOPLE_ADD
from pixelguess.web.dependencies import Database, Id, Page, Paging, Simulated, after_commit

router = APIRouter(prefix="/studies/{slug}", tags=["models"])


class NewModel(BaseModel, extra="forbid"):
    name: Line = Field(min_length=1)


class ModelInfo(BaseModel, from_attributes=True):
    id: int
    name: str
    added_at: datetime


class Plays(BaseModel, extra="forbid"):
    plays: list[Play] = Field(max_length=MOST_PLAYS_IN_A_PART)


class PlaysStored(BaseModel):
    unknown_participants: list[int] = Field(
        description="The study has no run of theirs, perhaps since they withdrew. Nothing is kept"
    )


@router.get("/ranking")
def get_ranking(session: Database, study: ViewedStudy, simulated: Simulated = False) -> Ranking:
    """People, the built-in predictors and the uploaded models, ranked in each condition."""
    return stored_ranking(session, study, simulated)


@router.get("/models")
def list_models(session: Database, study: ViewedStudy, paging: Paging) -> Page[ModelInfo]:
    own = select(UploadedModel).filter_by(study_id=study.id).order_by("id")
    return paging.of(session, own, ModelInfo.model_validate)


@router.post("/models", status_code=201)
def create_model(
    account: Researcher, session: Database, study: OwnedStudy, body: NewModel
) -> ModelInfo:
    """A name for probabilities to be uploaded under. `client.add_model` does both steps."""
    model = uploads.create(session, study, body.name)
    audit.record(session, account, "added a model", model.name, study.id)
    return ModelInfo.model_validate(model)


@router.post("/models/{model_id}/plays")
def upload_plays(session: Database, study: OwnedStudy, model_id: Id, body: Plays) -> PlaysStored:
    """Some of a model's probabilities. Sending a part again changes nothing."""
    return PlaysStored(unknown_participants=uploads.store(session, study, model_id, body.plays))


@router.get("/models/{model_id}/cells")
def get_model_cells(
    session: Database, study: ViewedStudy, model_id: Id, simulated: Simulated = False
) -> ModelCells:
    """What people add to this model on each picture, in each condition."""
    return model_cells(session, study, model_id, simulated)


@router.get("/models/{model_id}/contrast")
def get_model_contrast(
    session: Database,
    study: ViewedStudy,
    model_id: Id,
    contrast: Asked,
    simulated: Simulated = False,
) -> ContrastAnswer:
    """What people add to this model in two groups, and the difference."""
    if contrast.measure != PEOPLE_ADD:
        raise Invalid.about("measure", f"With a model, the measure has to be “{PEOPLE_ADD}”.")
    return model_contrast(session, study, model_id, contrast, simulated)


@router.delete("/models/{model_id}", status_code=204)
def delete_model(account: Researcher, session: Database, study: OwnedStudy, model_id: Id) -> None:
    model = uploads.get(session, study, model_id)
    audit.record(session, account, "deleted a model", model.name, study.id)
    after_commit(session, partial(uploads.remove, study_id=study.id, id=model_id))
