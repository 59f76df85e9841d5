"""REST routes that show what a design would give, before it is saved."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pixelguess.accounts.access import Researcher
from pixelguess.errors import Invalid
from pixelguess.games.condition import Condition
from pixelguess.pictures.access import ViewedPicture
from pixelguess.pictures.preparing import to_png
from pixelguess.pictures.routes import Png
from pixelguess.studies import lifecycle
from pixelguess.studies.access import study_owner, viewable
from pixelguess.studies.edition import StudyCell
from pixelguess.studies.objections import Strict
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture
from pixelguess.web.dependencies import Database

router = APIRouter(tags=["studies"])


class DesignFacts(BaseModel):
    cells: int
    scenes: int = Field(description="A participant meets each once")
    trials: int = Field(description="In one run, catch trials included")
    minutes: int = Field(description="A run's expected length")
    blocks_per_picture: int = Field(description="How many times a participant meets one picture")
    pixel_size: str | None = Field(description="What a stated display will really show, in words")


class Sample(Condition):
    trials: int = Field(1, ge=1, le=5000, description="A small band loses all of a block's targets")


@router.post("/design-checks")
def check_design(
    account: Researcher,
    session: Database,
    protocol: Protocol,
    strict: Strict = False,
    replacing: Annotated[str | None, Query(description="The slug of a study being edited")] = None,
) -> DesignFacts:
    """Say why a protocol could not be played, or what it amounts to. Nothing is stored."""
    row = (
        study_owner(account, session, viewable(account, session, replacing)) if replacing else None
    )
    study = lifecycle.checked(session, account, protocol, strict, row)
    return DesignFacts(
        cells=len(study.cells),
        scenes=len(set(study.scenes.values())),
        trials=protocol.trials,
        minutes=study.minutes,
        blocks_per_picture=study.blocks_per_picture,
        pixel_size=protocol.display.pixel_size(protocol.pixel_mm),
    )


@router.get("/pictures/{picture_id}/tile.png", response_class=Png)
def get_example_tile(picture: ViewedPicture, sample: Annotated[Sample, Query()]) -> Png:
    """The tile that a participant could see under a condition."""
    grid = StudyPicture.of(picture)
    deleted = StudyCell.of(0, grid, sample, sample.trials).board.viewing.deleted
    trials = sample.trials if sample.hole else 1  # every hole of a block shows from its start
    board = StudyCell.of(0, grid, sample.model_copy(update={"deleted": deleted}), trials).board
    if not board.most_trials():
        raise Invalid(f"Deleting {sample.deleted:g} of {picture.name} deletes no pixel.")
    return Png(to_png(board.tile(board.mask(b"example"), 0).greys(), 8))
