"""A study's report, for the page and the API alike."""

from sqlmodel import Session, func, select

from pixelguess.database.tables import Participant, Study
from pixelguess.figures.study import bases, captions
from pixelguess.figures.study.subject import Subject
from pixelguess.games import descriptions
from pixelguess.participants.counts import progress
from pixelguess.pictures.library import pictures_by_id
from pixelguess.reports import display, methods
from pixelguess.reports.answer import answer_of, what_people_add
from pixelguess.reports.observer_table import observer_tables
from pixelguess.reports.rate import sweep_of
from pixelguess.reports.report_schema import Report
from pixelguess.reports.tables import table_one
from pixelguess.results import observers
from pixelguess.results.cautions import cautions
from pixelguess.results.named import named_results
from pixelguess.results.observers import ObserverResult
from pixelguess.results.stored import stored_sums
from pixelguess.results.study_trials import KINDS
from pixelguess.studies.edition import load
from pixelguess.studies.history import editions

MOST_OBSERVER_ROWS = 24


def _few_observers(session: Session, row: Study, simulated: bool) -> list[ObserverResult]:
    """A crowd's rows would swamp a report. The page of observers has them."""
    study = load(session, row)
    rows = observers.rows(study, stored_sums(session, row, simulated)[0])
    found = observers.observed(session, study, rows if len(rows) <= MOST_OBSERVER_ROWS else [])
    return [observers.result(study, each) for each in found]


def compile_report(session: Session, row: Study, simulated: bool) -> Report:
    study, results = load(session, row), named_results(session, row, simulated)
    design, pictures = study.protocol, pictures_by_id(session, study.protocol.pictures)
    kind = KINDS[simulated]
    ours = select(func.count()).select_from(Participant).filter_by(study_id=row.id, kind=kind)
    spread_out = session.exec(ours.filter_by(catch_first=False)).one()
    return Report(
        **dict(results),
        title=design.title,
        answer=answer_of(Subject(study, results)),
        added=what_people_add(Subject(study, results)),
        methods=methods.describe(
            study,
            pictures,
            progress(session, row, kind),
            results,
            spread_out,
            editions(session, row, kind),
            display.recorded_sizes(session, row.id),
        ),
        references=methods.references(design),
        cautions=cautions(results),
        captions=captions(Subject(study, results)),
        settings={
            condition.name: descriptions.setting(condition) for condition in design.conditions
        },
        pictures=pictures,
        tables=[
            table
            for each in design.conditions
            if descriptions.is_the_papers(each)
            for table in table_one(each, results)
        ],
        observer_tables=observer_tables(design, results, _few_observers(session, row, simulated)),
        bases=bases.compare(design, results),
        sweep=sweep_of(session, study, results),
    )
