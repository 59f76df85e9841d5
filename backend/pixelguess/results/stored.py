"""The results that the worker has stored, and whether they are current."""

from collections.abc import Sequence

from pydantic_core import from_json
from sqlmodel import Session, func, select

from pixelguess.database.tables import Result, Study
from pixelguess.play import tallies
from pixelguess.results import predictions
from pixelguess.results.refutation import picture_bounds, refute
from pixelguess.results.result_schema import Results
from pixelguess.results.study_trials import KINDS, StudyTrials
from pixelguess.studies.edition import load

# Raise it whenever a formula or a rule changes. The worker then redoes every study's results.
METHODS = 2


def version() -> str:
    """Names all that results are worked out by."""
    columns = (f"{name} {number}" for name, number in predictions.versions().items())
    return ", ".join([f"methods {METHODS}", f"tallies {tallies.VERSION}", *columns])


def stale_studies(session: Session) -> Sequence[int]:
    current = select(func.count()).where(
        Result.study_id == Study.id,
        Result.revision == Study.revision,
        Result.version == version(),
        Result.complete,
    )
    behind = current.scalar_subquery() < len(KINDS)
    return session.exec(select(Study.id).where(Study.revision > 0, behind)).all()


def stored_results(session: Session, study: Study, simulated: bool) -> Results:
    """Results of another version may be wrong, so there are none until the worker has been."""
    row, loaded = session.get(Result, (study.id, KINDS[simulated])), load(session, study)
    if row and row.version == version():
        current = row.complete and row.revision >= study.revision
        facts = {"up_to_date": current, "computed_at": row.computed_at}
        results = Results(**from_json(row.body), **facts, simulated=simulated)
        refute(results, loaded, picture_bounds(session, loaded))
        return results
    empty = dict(StudyTrials(loaded).summary(KINDS[simulated]))
    return Results(**empty, up_to_date=study.revision == 0, computed_at=None, simulated=simulated)
