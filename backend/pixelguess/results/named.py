"""Stored results as they are shown, with the pictures' present names."""

from sqlmodel import Session

from pixelguess.database.tables import Study
from pixelguess.results.labels import picture_names
from pixelguess.results.result_schema import Results
from pixelguess.results.stored import stored_results
from pixelguess.studies.edition import load


def named_results(session: Session, study: Study, simulated: bool) -> Results:
    results = stored_results(session, study, simulated)
    results.picture_names = picture_names(load(session, study))
    return results
