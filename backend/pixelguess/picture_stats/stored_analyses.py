"""Stored analyses. One shows its originals, so only its maker and administrators see it."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakSet

from pydantic_core import from_json
from sqlalchemy import ColumnElement, true
from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select, update

from pixelguess.database import bulk, jobs
from pixelguess.database.engine import table_of
from pixelguess.database.tables import Account, AnalysedPicture, Analysis, Picture
from pixelguess.errors import Conflict, Invalid, NotFound
from pixelguess.picture_stats.analysis_results import VERSION, PairAnalysis, PictureSetAnalysis
from pixelguess.picture_stats.analysis_schema import (
    AnalysisDetail,
    AnalysisInfo,
    NewAnalysis,
    NewPair,
)
from pixelguess.picture_stats.options import PairSettings, PictureSettings
from pixelguess.pictures import library

MOST_UNFINISHED = 20

# A result is large. Its first characters hold its version and what is missing from it.
_OPENING = func.substr(Analysis.result, 1, 200)
# Looking for outdated results reads them all, so a worker stops once it finds none.
_up_to_date: WeakSet[object] = WeakSet()


def due(session: Session) -> list[int]:
    """Also queues those that earlier methods gave. Each keeps its result until it has a new one."""
    if session.get_bind() not in _up_to_date:
        rows = session.exec(select(Analysis.id, _OPENING).filter_by(status="done"))
        if outdated := [id for id, opening in rows if _is_outdated(opening)]:
            again = update(Analysis).filter_by(status="done").where(col(Analysis.id).in_(outdated))
            session.exec(again.values(status="queued", due_at=0, attempts=0))
        else:
            _up_to_date.add(session.get_bind())
    return jobs.due(session, Analysis)


def _fields_in(opening: str | None) -> dict[str, Any]:
    return dict(from_json(opening or "{}", allow_partial=True))


def _is_outdated(opening: str | None) -> bool:
    return opening is not None and _fields_in(opening).get("version") != VERSION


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


def measured_size(picture: Picture) -> str:
    """Of its crop in the original, or of its grid if it was generated or transformed."""
    side = picture.preparation["crop"][2] if library.shows_original(picture) else picture.size
    return f"{side}×{side}"


def add_set(session: Session, account: Account, new: NewAnalysis) -> Analysis:
    distinct: dict[object, Picture] = {}
    for picture in _chosen(session, account, new.pictures):
        crop = picture.original_digest, library.preparation_of(picture).crop
        distinct.setdefault(crop if library.shows_original(picture) else picture.id, picture)
    first, *others = pictures = list(distinct.values())
    title = f"{first.name} and {len(others):,} more" if others else first.name
    return _add(session, account, "set" if others else "picture", title, new, pictures)


def add_pair(session: Session, account: Account, new: NewPair) -> Analysis:
    a, b = pictures = _chosen(session, account, [new.first, new.second])
    if measured_size(a) != measured_size(b):
        raise Invalid(
            f"The crops differ in size: {a.name} is {measured_size(a)} "
            f"and {b.name} is {measured_size(b)}. Crop them to one size."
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
    asked_for = select(func.count()).where(*unfinished, col(Analysis.result).is_(None))
    if session.exec(asked_for).one() >= MOST_UNFINISHED:
        raise Conflict(
            f"You have {MOST_UNFINISHED} unfinished analyses, which is the limit. "
            "Wait for one to end, or delete one."
        )
    settings = new.settings.model_dump(mode="json")
    analysis = Analysis(owner_id=account.id, kind=kind, title=new.title or title, settings=settings)
    session.add(analysis)
    session.flush()
    places = [(analysis.id, place, picture.id) for place, picture in enumerate(pictures)]
    columns = "analysis_id", "place", "picture_id"
    bulk.add(session.connection(), table_of(AnalysedPicture), columns, places)
    return analysis


def pictures_of(session: Session, analysis_id: int) -> list[int]:
    its = select(AnalysedPicture.picture_id).filter_by(analysis_id=analysis_id)
    return list(session.exec(its.order_by(col(AnalysedPicture.place))))


def describe(session: Session, analysis: Analysis) -> AnalysisInfo:
    settings = PairSettings if analysis.kind == "pair" else PictureSettings
    opening = session.exec(select(_OPENING).where(Analysis.id == analysis.id)).first()
    derived = {
        "missing": _fields_in(opening).get("missing"),
        "outdated": _is_outdated(opening),
        "pictures": pictures_of(session, analysis.id),
        "settings": settings(**analysis.settings),
    }
    return AnalysisInfo.model_validate(vars(analysis) | jobs.state_of(analysis) | derived)


def result_of(analysis: Analysis) -> PictureSetAnalysis | PairAnalysis | None:
    model = PairAnalysis if analysis.kind == "pair" else PictureSetAnalysis
    return model.model_validate_json(analysis.result) if analysis.result else None


def detail(session: Session, analysis: Analysis) -> AnalysisDetail:
    result = result_of(analysis)
    figures = result.figures if result else []
    return AnalysisDetail(**dict(describe(session, analysis)), figures=figures, result=result)
