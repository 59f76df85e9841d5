"""One zip file, in Psych-DS layout, with all that is needed to check a study's numbers."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import IO, Any

from imagecodecs import png_encode
from pydantic_core import to_json
from sqlmodel import Session, col, select

from pixelguess.database.tables import Participant, Picture, Study
from pixelguess.exports import columns, csv_text, tables
from pixelguess.exports.models import model_files
from pixelguess.pictures.library import origin_of
from pixelguess.pictures.preparing import to_png
from pixelguess.results.refutation import picture_bounds
from pixelguess.results.stored import METHODS
from pixelguess.studies.edition import LoadedStudy, load
from pixelguess.studies.history import PastEdition, editions

FORMAT = 4
CHECKSUMS, PICTURE_FACTS = "SHA256SUMS", "pictures/tags_and_crops.json"
# Archives get published, and the codes and links are what recruiters pay on.
_EXITS = {"recruiter": {"exits"}}
File = tuple[str, Iterable[str | bytes]]


def table_path(slug: str, table: str) -> str:
    return f"data/study-{re.sub('[_-]', '', slug)}_table-{table}_data.csv"


def write_archive(session: Session, row: Study, target: IO[bytes], free_text: bool = False) -> None:
    """`session` has to be a snapshot, so that all the files agree."""
    checksums = []
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, pieces in _files(session, row, free_text):
            checksum = hashlib.sha256()
            with archive.open(path, "w", force_zip64=True) as file:
                for piece in pieces:
                    content = piece.encode() if isinstance(piece, str) else piece
                    file.write(content)
                    checksum.update(content)
            checksums.append(f"{checksum.hexdigest()}  {path}\n")
        archive.writestr(CHECKSUMS, "".join(checksums))


def _files(session: Session, row: Study, free_text: bool) -> Iterator[File]:
    study, history = load(session, row), editions(session, row)

    def table(name: str, body: Iterable[bytes]) -> File:
        return table_path(study.protocol.slug, name), chain([csv_text.header(study, name)], body)

    yield "dataset_description.json", [to_json(_description(study), indent=2)]
    yield (
        "data_dictionary.csv",
        [csv_text.lines([("column", "meaning"), *columns.dictionary(study).items()])],
    )
    yield "protocol.json", [study.protocol.model_dump_json(indent=2, exclude=_EXITS)]
    yield "editions.json", [to_json(list(map(_edition, history)), indent=2)]
    for name, text in _consent_texts(session, study, history).items():
        yield f"consent/{name}.md", [text]
    yield from _picture_files(study)
    yield table("pictures", [csv_text.records(study, "pictures", _picture_rows(session, study))])
    parts = tables.parts(session, study)
    people = {"participants": partial(tables.participants, free_text=free_text)}
    for name, rows_of in (tables.BY_PARTICIPANT | people).items():
        yield table(name, (rows_of(session, study, part) for part in parts))
    yield "picture_bounds.json", [to_json(picture_bounds(session, study))]
    summaries = tables.summaries(session, row)
    yield table("results", [tables.results(study, *summaries.values())])
    yield "results.json", [to_json(summaries)]
    yield from model_files(session, row, summaries)


def _picture_files(study: LoadedStudy) -> Iterator[File]:
    for picture in study.pictures:
        yield f"pictures/{picture.id}.png", [to_png(picture.levels, picture.bits)]
        yield f"pictures/{picture.id}-unquantised.png", [bytes(png_encode(picture.greys))]
        if picture.region is not None:
            yield f"pictures/{picture.id}-region.png", [to_png(picture.region.astype("u1"), 1)]
    # A table has to alter a tag that looks like a formula. Scenes follow from tags and crops.
    exact = {each.id: {"tags": each.tags, "crop": each.crop} for each in study.pictures}
    yield PICTURE_FACTS, [to_json(exact, indent=2)]


def _description(study: LoadedStudy) -> dict[str, Any]:
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": study.protocol.title,
        "description": "Guesses at the grey levels of deleted pixels, and the entropy bounds that "
        "follow. `pixelguess recompute` checks the results against the guesses.",
        "dateCreated": datetime.now(UTC).isoformat(timespec="seconds"),
        "schemaVersion": f"pixelguess archive {FORMAT}",
        "producer": {
            "@type": "SoftwareApplication",
            "name": "pixelguess",
            "softwareVersion": version("pixelguess"),
            "methods": METHODS,
        },
        "variableMeasured": [
            {"@type": "PropertyValue", "name": name, "description": meaning}
            for name, meaning in columns.dictionary(study).items()
        ],
    }


def _edition(edition: PastEdition) -> dict[str, Any]:
    return {
        "edition": edition.number,
        "made_at": edition.made_at,
        "after_opening": edition.after_opening,
        "reopened": edition.reopened,
        "changes": list(map(str, edition.changes)),
        "participants": edition.participants,
        "protocol": edition.protocol.model_dump(exclude=_EXITS),
    }


def _consent_texts(
    session: Session, study: LoadedStudy, history: list[PastEdition]
) -> dict[str, str]:
    """Every version that a participant agreed to."""
    agreed = select(Participant.consent_version).filter_by(study_id=study.id).distinct()
    versions = set(session.exec(agreed))
    texts = [LoadedStudy(study.id, edition.protocol, {}).texts for edition in history]
    forms = (each.consent(invited) for each in texts for invited in (False, True))
    return {form.version: form.text for form in forms if form.version in versions}


def _picture_rows(session: Session, study: LoadedStudy) -> Iterator[dict[str, Any]]:
    for picture in session.exec(
        select(Picture).where(col(Picture.id).in_(study.protocol.pictures))
    ):
        yield dict(picture) | {"picture": picture.id, "origin": origin_of(picture)}
