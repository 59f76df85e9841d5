"""The REST route that makes the versions of a selection."""

from typing import get_args

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from sqlalchemy import Engine

from pixelguess.accounts.access import Researcher
from pixelguess.pictures import version_sets
from pixelguess.pictures.families import Selection
from pixelguess.pictures.turns import InTurn
from pixelguess.science.stimuli.versions import Transform
from pixelguess.web.dependencies import Database

router = APIRouter(tags=["pictures"])


class WantedVersions(Selection):
    transforms: list[Transform] = Field(list(get_args(Transform)), min_length=1)


class Versions(BaseModel):
    versions: list[int] = Field(description="Picture ids, by photograph and then by transform")


@router.post("/versions", status_code=201, response_model=Versions)
def add_versions(account: Researcher, session: Database, asked: WantedVersions) -> InTurn:
    """Transform each photograph, by default in all five ways. No version is made twice."""
    wanted = version_sets.wanted(session, account, asked.pictures, asked.transforms)

    def add(engine: Engine) -> Response:
        ids = version_sets.add(engine, account, wanted)
        return JSONResponse({"versions": list(ids)}, 201)

    return InTurn(account, add)
