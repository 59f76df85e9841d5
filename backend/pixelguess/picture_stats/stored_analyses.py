"""Stored analyses. One shows its originals, so only its maker and administrators see it."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, true
from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select

from pixelguess.database.jobs import state_of
from pixelguess.database.tables import Account, AnalysedPicture, Analysis, Picture
from pixelguess.errors import Conflict, Invalid, NotFound
from pixelguess.picture_stats.analysis_results import PairAnalysis, PictureSetAnalysis
from pixelguess.picture_stats.analysis_schema import (
    AnalysisDetail,
    AnalysisInfo,
    NewAnalysis,
    NewPair,
)
from pixelguess.picture_stats.options import PairSettings, PictureSettings
from pixelguess.pictures import library

MOST_UNFINISHED = 20


def visible_to(account: Account) -> ColumnElement[bool]:
    return true() if account.administrator else col(Analysis.owner_id) == account.id


def get(session: Session, account: Account, id: int) -> Analysis:
    if analysis := session.exec(
        select(Analysis).filter_by(id=id).where(visible_to(account))
    ).first():
        return analysis
    raise NotFound(f"There is no analysis {id}.")


def usable_pictures(session: Session, account: Account, *where: Any) -> list[Picture]:
    """An account's own, newest first and without their grids."""
    own = true() if account.administrator else col(Picture.owner_id) == account.id
    query = select(Picture).options(*map(defer, (Picture.levels, Picture.greys)))  # type: ignore[arg-type]
    return list(session.exec(query.where(own, *where).order_by(col(Picture.id).desc())))


def original_size(picture: Picture) -> str:
    made = library.Preparation(**picture.preparation)
    return f"{made.width or picture.size}×{made.height or picture.size}"


def add_set(session: Session, account: Account, new: NewAnalysis) -> Analysis:
    distinct: dict[str | int, Picture] = {}
    for picture in _chosen(session, account, new.pictures):
        distinct.setdefault(picture.original_digest or picture.id, picture)
    first, *others = pictures = list(distinct.values())
    title = f"{first.name} and {len(others):,} more" if others else first.name
    return _add(session, account, "set" if others else "picture", title, new, pictures)


def add_pair(session: Session, account: Account, new: NewPair) -> Analysis:
    a, b = pictures = _chosen(session, account, [new.first, new.second])
    if original_size(a) != original_size(b):
        raise Invalid(
            f"The originals differ in size: {a.name} is {original_size(a)} "
            f"and {b.name} is {original_size(b)}."
        )
    return _add(session, account, "pair", f"{a.name} and {b.name}", new, pictures)


def _chosen(session: Session, account: Account, ids: Sequence[int]) -> list[Picture]:
    found = {each.id: each for each in usable_pictures(session, account, col(Picture.id).in_(ids))}
    if missing := [id for id in ids if id not in found]:
        raise Invalid(f"You have no picture {missing[0]}. An analysis takes your own pictures.")
    return [found[id] for id in ids]


def _add(
    session: Session,
    account: Account,
    kind: str,
    title: str,
    new: NewAnalysis | NewPair,
    pictures: list[Picture],
) -> Analysis:
    unfinished = Analysis.owner_id == account.id, col(Analysis.due_at).is_not(None)
    if session.exec(select(func.count()).where(*unfinished)).one() >= MOST_UNFINISHED:
        raise Conflict(
            f"You have {MOST_UNFINISHED} unfinished analyses, which is the limit. "
            "Wait for one to end, or delete one."
        )
    settings = new.settings.model_dump(mode="json")
    analysis = Analysis(owner_id=account.id, kind=kind, title=new.title or title, settings=settings)
    session.add(analysis)
    session.flush()
    session.add_all(
        AnalysedPicture(analysis_id=analysis.id, place=place, picture_id=picture.id)
        for place, picture in enumerate(pictures)
    )
    return analysis


def pictures_of(session: Session, analysis_id: int) -> list[int]:
    its = select(AnalysedPicture.picture_id).filter_by(analysis_id=analysis_id)
    return list(session.exec(its.order_by(col(AnalysedPicture.place))))


def describe(session: Session, analysis: Analysis) -> AnalysisInfo:
    settings = PairSettings if analysis.kind == "pair" else PictureSettings
    derived = {
        "pictures": pictures_of(session, analysis.id),
        "settings": settings(**analysis.settings),
    }
    return AnalysisInfo.model_validate(vars(analysis) | state_of(analysis) | derived)


def result_of(analysis: Analysis) -> PictureSetAnalysis | PairAnalysis | None:
    model = PairAnalysis if analysis.kind == "pair" else PictureSetAnalysis
    return model.model_validate_json(analysis.result) if analysis.result else None


def detail(session: Session, analysis: Analysis) -> AnalysisDetail:
    result = result_of(analysis)
    figures = result.figures if result else []
    return AnalysisDetail(**dict(describe(session, analysis)), figures=figures, result=result)
