"""The results that the worker has stored, and whether they are current."""

import zlib
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json
from sqlmodel import Session, func, select

from pixelguess.database.tables import Result, Study
from pixelguess.play import tallies
from pixelguess.results import predictions
from pixelguess.results.contrasts import contrast_result
from pixelguess.results.loading import answers_to
from pixelguess.results.refutation import picture_bounds, refute
from pixelguess.results.result_schema import ContrastAnswer, Freshness, Results
from pixelguess.results.study_trials import KINDS, StudyTrials
from pixelguess.results.sums import Sums, unpacked
from pixelguess.studies.contrast import Contrast
from pixelguess.studies.deleting import EXISTS
from pixelguess.studies.edition import LoadedStudy, load

# Raise it whenever a formula or a rule changes. The worker then redoes every study's results.
METHODS = 4


def version() -> str:
    """Names all that results are worked out by."""
    columns = (f"{name} {number}" for name, number in predictions.versions().items())
    return ", ".join([f"methods {METHODS}", f"tallies {tallies.VERSION}", *columns])


def stale_studies(session: Session, *where: Any) -> Sequence[int]:
    current = select(func.count()).where(
        Result.study_id == Study.id,
        Result.revision == Study.revision,
        Result.version == version(),
        Result.complete,
    )
    behind = current.scalar_subquery() < len(KINDS)
    return session.exec(select(Study.id).where(Study.revision > 0, EXISTS, behind, *where)).all()


def stored_results(session: Session, study: Study, simulated: bool) -> Results:
    (body, facts), loaded = _stored(session, study, simulated, Result.body), load(session, study)
    if not body:
        return Results(**dict(StudyTrials(loaded).summary(KINDS[simulated])), **dict(facts))
    results = Results(**from_json(zlib.decompress(body)), **dict(facts))
    refute(results, loaded, picture_bounds(session, loaded))
    return results


def stored_sums(session: Session, study: Study, simulated: bool) -> tuple[Sums, Freshness]:
    content, facts = _stored(session, study, simulated, Result.sums)
    return unpacked(content) if content else {}, facts


def stored_contrast(
    session: Session, study: Study, contrast: Contrast, simulated: bool
) -> ContrastAnswer:
    """Any contrast, planned or not, by the pictures' present tags."""
    return answer(session, load(session, study), contrast, *stored_sums(session, study, simulated))


def answer(
    session: Session, study: LoadedStudy, contrast: Contrast, sums: Sums, facts: Freshness
) -> ContrastAnswer:
    found = contrast_result(study, sums, contrast, answers_to(session, study, [contrast]))
    return ContrastAnswer(**dict(found), **dict(facts))


def _stored(session: Session, study: Study, simulated: bool, column: Any) -> tuple[Any, Freshness]:
    """Results of another version may be wrong, so there are none until the worker has been."""
    query = select(column, Result.complete, Result.revision, Result.computed_at)
    query = query.filter_by(study_id=study.id, kind=KINDS[simulated], version=version())
    content, complete, revision, computed_at = session.exec(query).first() or (None, True, 0, None)
    current = complete and revision >= study.revision
    return content, Freshness(up_to_date=current, computed_at=computed_at, simulated=simulated)
