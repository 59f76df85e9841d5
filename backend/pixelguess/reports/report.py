"""A study's report, for the page and the API alike."""

from sqlmodel import Session

from pixelguess.database.tables import Study
from pixelguess.figures.study import bases, captions
from pixelguess.figures.study.subject import Subject
from pixelguess.games import descriptions
from pixelguess.pictures.library import pictures_by_id
from pixelguess.reports import methods, turnout
from pixelguess.reports.report_schema import Report
from pixelguess.reports.tables import table_one
from pixelguess.results.refresh import stored_results
from pixelguess.studies.edition import load


def compile_report(session: Session, row: Study, simulated: bool) -> Report:
    study, results = load(session, row), stored_results(session, row, simulated)
    design, pictures = study.protocol, pictures_by_id(session, study.protocol.pictures)
    return Report(
        **dict(results),
        title=design.title,
        methods=methods.describe(study, pictures, turnout.count(session, row, simulated), results),
        references=methods.references(design),
        captions=captions(Subject(study, results, pictures)),
        settings={
            condition.name: descriptions.setting(condition) for condition in design.conditions
        },
        pictures=pictures,
        tables=[
            table_one(each, results)
            for each in design.conditions
            if descriptions.is_the_papers(each)
        ],
        bases=bases.compare(design, results),
    )
