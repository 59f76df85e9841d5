"""The transformed versions of many photographs at once."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Engine
from sqlmodel import Session

from pixelguess.database.pacing import paced
from pixelguess.database.tables import Account, Picture
from pixelguess.pictures import library
from pixelguess.pictures.families import Families
from pixelguess.pictures.library import preparation_of
from pixelguess.pictures.versions import add_transformed
from pixelguess.science.stimuli.versions import Transform

# A photograph's id and a transform, and the id of that version if the library has it.
Wanted = dict[tuple[int, Transform], int | None]


def wanted(
    session: Session, account: Account, ids: Sequence[int], transforms: Sequence[Transform]
) -> Wanted:
    """Pictures that are transformed already are passed over, so all of a library can be given."""
    families = Families.owned_by(session, account, ids)

    def known(photograph: Picture, transform: Transform) -> int | None:
        found = (
            version.id
            for version in families.versions_of(photograph)
            if preparation_of(version).transforms == [transform]
            and (version.size, version.bits) == (photograph.size, photograph.bits)
        )
        return min(found, key=lambda id: id not in ids, default=None)

    return {
        (id, transform): known(picture, transform)
        for id in ids
        if not preparation_of(picture := families.pictures[id]).transforms
        for transform in transforms
    }


def add(engine: Engine, account: Account, wanted: Wanted) -> Iterator[int]:
    """The id of each version. Missing ones are stored one by one, with guesses in between."""
    for (photograph, transform), id in wanted.items():
        if id is None:
            with paced(engine) as session:
                source = library.get(session, account, photograph)
                id = add_transformed(session, account, source, transform).id
        yield id
