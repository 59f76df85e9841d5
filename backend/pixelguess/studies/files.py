"""A study as a file. Ids mean nothing elsewhere, so it also names its pictures by content."""

from typing import Annotated, Any

from pydantic import Field, ValidationError, model_validator
from sqlmodel import Session, col, select

from pixelguess.database.tables import Account, Edition, Picture
from pixelguess.errors import Invalid
from pixelguess.pictures import library, version_sets
from pixelguess.science.stimuli.versions import Transform
from pixelguess.studies.protocol import BEFORE_THEY_EXISTED, Protocol
from pixelguess.web.refusals import invalid

MOST_PICTURES = Protocol.model_json_schema()["properties"]["pictures"]["maxItems"]


class StudyFile(Protocol):
    picture_checksums: list[Annotated[str, Field(pattern="^[0-9a-f]{64}$")]] | None = Field(
        None, max_length=500, description="In a saved file: they, not the ids, pick the pictures"
    )
    versions: list[Transform] = Field(
        [],
        max_length=5,
        exclude=True,
        description="Add these versions of each photograph to `pictures`, and make any missing",
    )

    @model_validator(mode="before")
    @classmethod
    def _as_it_was_saved(cls, fields: Any) -> Any:
        """A saved file has every field of its release, so one that it lacks was added later."""
        was_saved = isinstance(fields, dict) and fields.get("picture_checksums")
        return BEFORE_THEY_EXISTED | fields if was_saved else fields


def saved(session: Session, protocol: Protocol) -> StudyFile:
    query = select(Picture.id, Picture.checksum).where(col(Picture.id).in_(protocol.pictures))
    checksums = dict(session.exec(query).all())
    return StudyFile(**dict(protocol), picture_checksums=[checksums[i] for i in protocol.pictures])


def localised(session: Session, account: Account, file: StudyFile) -> Protocol:
    fields = dict(file)
    if checksums := fields.pop("picture_checksums"):
        usable = select(Picture.id, Picture.checksum).where(library.visible_to(account, "owner"))
        found = session.exec(usable.where(col(Picture.checksum).in_(checksums))).all()
        unused = sorted(found, key=lambda row: row[0] not in file.pictures)
        fields["pictures"] = [_take(unused, it, place) for place, it in enumerate(checksums, 1)]
    if transforms := fields.pop("versions"):
        fields["pictures"] = _with_versions(session, account, fields["pictures"], transforms)
    try:
        return Protocol.model_validate(fields)
    except ValidationError as error:
        raise invalid(error.errors()) from error


def _with_versions(
    session: Session, account: Account, ids: list[int], transforms: list[Transform]
) -> list[int]:
    wanted = version_sets.wanted(session, account, ids, transforms)
    total = len(ids) + sum(id not in ids for id in wanted.values())
    if total > MOST_PICTURES:
        raise Invalid(
            f"With their versions that is {total} pictures. A study has at most {MOST_PICTURES}."
        )
    # Not in the study's transaction, for which every guess would wait. They stay if it is refused.
    versions = version_sets.add(session.get_bind().engine, account, wanted)
    return list(dict.fromkeys([*ids, *versions]))


def copies_a_code(session: Session, file: StudyFile) -> bool:
    """Files saved by release 0.1.0 hold their study's codes."""
    finished = file.recruiter.exits.get("finished")
    if not (file.picture_checksums and finished and finished.code):
        return False
    code = col(Edition.protocol)["recruiter", "exits", "finished", "code"].as_string()
    return session.exec(select(Edition.number).where(code == finished.code)).first() is not None


def _take(unused: list[tuple[int, str]], checksum: str, place: int) -> int:
    for row in unused:
        if row[1] == checksum:
            unused.remove(row)
            return row[0]
    raise Invalid(
        f"Picture {place} of the file is not in your library. "
        "Upload it with the same size, bits and crop, and try again."
    )
