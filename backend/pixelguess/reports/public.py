"""The page on which anyone can read a published study's results."""

from datetime import UTC, datetime
from importlib.metadata import version

from fastapi import APIRouter, Request, Response

from pixelguess.database.tables import Study
from pixelguess.figures.study.subject import Subject
from pixelguess.games import descriptions
from pixelguess.reports.answer import of_contrast
from pixelguess.reports.methods import KERSTEN
from pixelguess.results.cautions import public_cautions
from pixelguess.results.published import HELD_SECONDS, published_results, published_study
from pixelguess.results.quoted import condition_groups
from pixelguess.studies.edition import load
from pixelguess.studies.protocol import Protocol
from pixelguess.web.dependencies import PUBLIC, Database, site_url
from pixelguess.web.templates import render

router = APIRouter(dependencies=PUBLIC)


def _citation(row: Study, protocol: Protocol, address: str) -> str:
    """In APA's form for data that can still change. With no authors, the title leads."""
    now, work = datetime.now(UTC), f"{protocol.title} [Data set]."
    year = f"({datetime.fromtimestamp(row.opened_at or row.created_at, UTC).year})."
    start = f"{protocol.authors} {year} {work}" if protocol.authors else f"{work} {year}"
    retrieved = f"Retrieved {now:%B} {now.day}, {now.year}, from {address}"
    return f"{start} pixelguess {version('pixelguess')}. {retrieved}"


@router.get("/published/{slug}")
def public_page(request: Request, session: Database, slug: str) -> Response:
    """It shows only what the published JSON has, and the study's title and conditions."""
    row = published_study(session, slug)
    study, results = load(session, row), published_results(session, row)
    protocol, subject = study.protocol, Subject(study, results)
    numbered = {id: f"Picture {place}" for place, id in enumerate(protocol.pictures, 1)}
    return render(
        request,
        "results/public.html",
        protocol=protocol,
        stage=row.status,
        results=results,
        names=numbered | results.picture_names,
        labels=descriptions.labels(protocol.conditions),
        groups=condition_groups(results),
        contrasts=[of_contrast(subject, it).sentence for it in results.contrasts if it.difference],
        cautions=public_cautions(results),
        held_minutes=HELD_SECONDS // 60,
        citation=_citation(row, protocol, f"{site_url(request)}/published/{slug}"),
        method=KERSTEN,
    )
