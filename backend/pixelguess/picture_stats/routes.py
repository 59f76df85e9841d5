"""REST routes for analyses."""

from typing import Annotated

from fastapi import APIRouter, Depends
from sqlalchemy.orm import defer
from sqlmodel import col, select

from pixelguess.accounts import audit
from pixelguess.accounts.access import Researcher
from pixelguess.database.tables import Analysis
from pixelguess.picture_stats import stored_analyses
from pixelguess.picture_stats.analysis_schema import (
    AnalysisDetail,
    AnalysisInfo,
    NewAnalysis,
    NewPair,
)
from pixelguess.web.dependencies import Database, Id, Page, Paging

router = APIRouter(prefix="/analyses", tags=["analyses"])


def analysis_owner(account: Researcher, session: Database, analysis_id: Id) -> Analysis:
    return stored_analyses.get(session, account, analysis_id)


OwnedAnalysis = Annotated[Analysis, Depends(analysis_owner)]


@router.get("")
def list_analyses(account: Researcher, session: Database, paging: Paging) -> Page[AnalysisInfo]:
    own = (
        select(Analysis)
        .where(stored_analyses.visible_to(account))
        .order_by(col(Analysis.id).desc())
    )
    brief = own.options(defer(Analysis.result))  # type: ignore[arg-type]
    return paging.of(session, brief, lambda analysis: stored_analyses.describe(session, analysis))


@router.post("", status_code=202)
def analyse_pictures(account: Researcher, session: Database, new: NewAnalysis) -> AnalysisInfo:
    """Queue the scene statistics and spatial entropy of one picture's crop, or of a set's."""
    return stored_analyses.describe(session, stored_analyses.add_set(session, account, new))


@router.post("/pairs", status_code=202)
def compare_pair(account: Researcher, session: Database, new: NewPair) -> AnalysisInfo:
    """Queue the comparison of two crops: what they share, and the shift that aligns them."""
    return stored_analyses.describe(session, stored_analyses.add_pair(session, account, new))


@router.get("/{analysis_id}")
def get_analysis(session: Database, analysis: OwnedAnalysis) -> AnalysisDetail:
    return stored_analyses.detail(session, analysis)


@router.delete("/{analysis_id}", status_code=204)
def delete_analysis(account: Researcher, session: Database, analysis: OwnedAnalysis) -> None:
    """This also stops one that is running."""
    session.delete(analysis)
    audit.record(session, account, "deleted", f"analysis {analysis.id}, {analysis.title}")
