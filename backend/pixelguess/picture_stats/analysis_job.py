"""Computing a stored analysis. Each picture is read when its turn comes, in a brief transaction."""

import io
from collections.abc import Iterator

from PIL import Image
from sqlalchemy import Engine

from pixelguess.database.engine import transaction
from pixelguess.database.tables import Analysis, Picture
from pixelguess.errors import Invalid
from pixelguess.picture_stats.options import PairSettings, PictureSettings
from pixelguess.picture_stats.pairs import analyse_pair
from pixelguess.picture_stats.reading import Named, Upload
from pixelguess.picture_stats.sets import Progress, analyse_pictures
from pixelguess.picture_stats.stored_analyses import pictures_of
from pixelguess.pictures import library


def analyse(engine: Engine, id: int, progress: Progress) -> str:
    """The result as JSON. `Invalid` refuses the input; any other error is a fault of ours."""
    with transaction(engine) as session:
        analysis = session.get_one(Analysis, id)
        originals = _Originals(engine, pictures_of(session, id))
    progress("Reading pictures", 0, len(originals))
    if analysis.kind == "pair":
        first, second = originals
        pair = analyse_pair(first, second, PairSettings(**analysis.settings), progress)
        if not pair.fusion.joint_first_order:
            raise Invalid(
                f"Nothing could be measured: both pictures are flat at {pair.levels} levels."
            )
        return pair.model_dump_json()
    result = analyse_pictures(originals, PictureSettings(**analysis.settings), progress)
    if not result.pictures:
        raise Invalid(result.refused[0].error)
    if not result.figures:
        first_row = result.pictures[0]
        raise Invalid(
            f"Nothing could be measured: {first_row.name} is flat at {first_row.levels} levels. "
            f"{first_row.notes[-1]}"
        )
    return result.model_dump_json()


class _Originals:
    def __init__(self, engine: Engine, ids: list[int]) -> None:
        self._engine, self._ids = engine, ids

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Named]:
        return map(self._read, self._ids)

    def _read(self, id: int) -> Named:
        with transaction(self._engine) as session:
            picture = session.get_one(Picture, id)
        if not library.shows_original(picture):
            Image.fromarray(library.greys_of(picture)).save(png := io.BytesIO(), "PNG")
            return picture.name, png.getvalue()
        content, made = b"".join(library.original_of(self._engine, picture)), picture.preparation
        return picture.name, Upload(content, made["linear"], made["crop"])
