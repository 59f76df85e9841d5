"""What a researcher should know before quoting a number."""

from collections.abc import Iterator

from pixelguess.picture_stats.analysis_results import PictureMeasures
from pixelguess.picture_stats.reading import LARGEST_SIDE, Scene
from pixelguess.pictures.decoding import DecodedPicture
from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.statistics import SceneStatistics
from pixelguess.science.spatial.comparison import Measures
from pixelguess.science.spatial.ise import supported_bits
from pixelguess.science.spatial.mutual import Fusion
from pixelguess.science.spatial.registration import Curves, Search

MUCH_CLIPPED = 0.01  # The paper dropped a picture with more saturated pixels than this.


def on_picture(picture: DecodedPicture, reduce: int) -> Iterator[str]:
    if max(picture.upright.shape[:2]) // reduce > LARGEST_SIDE:
        yield f"Spatial entropy is of the central {LARGEST_SIDE} pixels; reduce it to cover all."
    if picture.frames > 1:
        yield f"The first of {picture.frames} frames was used."
    if picture.transparent:
        yield "Transparency was laid on mid-grey."
    if picture.stated_white and picture.stated_white > picture.white:
        yield (f"The file’s range is only partly used, so {picture.white:g} was taken as white.")
    if picture.signed:
        yield "The picture has negative values, so its lowest is black for spatial entropy."
    elif picture.samples.dtype.kind != "u" and picture.extremes[0] < 0:
        yield "Values just below 0 were taken as black."


def on_levels(grey: Floats, bits: int, gain: int) -> Iterator[str]:
    if bits > (most := supported_bits(grey.size)):
        yield (
            f"Image spatial entropy (ISE) comes out too low at {2**bits} levels: "
            f"{grey.size:,} pixels support {2**most}."
        )
    if gain > 1:
        yield f"The picture is dark, so its greys were multiplied by {gain} for spatial entropy."


def on_measures(measures: Measures) -> Iterator[str]:
    if measures.ise > measures.mme + 1e-3:
        yield "Diagonal structure makes image spatial entropy (ISE) exceed the histogram’s entropy."


def on_scene(scene: Scene) -> Iterator[str]:
    if scene.saturated > MUCH_CLIPPED:
        yield f"{scene.saturated:.1%} is saturated."
    if scene.floored > MUCH_CLIPPED:
        yield f"{scene.floored:.1%} is darker than the floor."


def unmeasured(refused: int, scenes: SceneStatistics | None) -> str | None:
    if scenes is None:
        return "No picture gave scene statistics. The note on each picture says why."
    return f"{refused:,} of the pictures could not be measured." if refused else None


def on_set(pictures: list[PictureMeasures], scenes: SceneStatistics | None) -> Iterator[str]:
    if len({each.width * each.height for each in pictures}) > 1:
        yield (
            "The pictures differ in size. Compare image spatial entropy (ISE) only at one size "
            "and number of levels."
        )
    if scenes is None:
        return
    if smaller := [each.side for each in pictures if each.side and each.side < scenes.side]:
        yield (
            f"Scene statistics leave out {len(smaller)} of the pictures as too small for a square "
            f"of {scenes.side}. A side of {min(smaller)} would take them in."
        )
    if scenes.eta is not None and scenes.eta <= 0:
        yield (
            "Information per receptor needs η above 0, or the scene’s variance is infinite. "
            "It is given only at the paper’s η."
        )


def unaligned(search: Search) -> str | None:
    flat = max(map(max, search.information)) < 1e-9
    return "A picture is flat, so there is nothing to align." if flat else None


def on_pair(pair: Fusion, search: Search, radius: int, *axes: Curves) -> Iterator[str]:
    if flat := unaligned(search):
        yield flat
        return
    if search.down or search.right:
        yield (
            "The pictures are out of line, so their spatial mutual information (ISMI) as given "
            "is too low, and may be negative."
        )
    if radius in (abs(search.down), abs(search.right)):
        yield "The best shift is at the edge of the search. Try a larger radius."
    if not all(map(_confirms, axes)):
        yield (
            "Spatial mutual information (ISMI) has no clear peak at the best shift, "
            "so the pictures may not match."
        )
    if pair.gap < -1e-9:
        yield "The average exceeds the ceiling, which holds only for true entropies."


def _confirms(curves: Curves) -> bool:
    """Within half a pixel of the best shift, ISMI should be far above its level further out."""
    points = list(zip(curves.shifts, curves.ismi.values, strict=True))
    peak = max(value for shift, value in points if abs(shift) <= 0.5)
    return peak > 3 * max(abs(value) for shift, value in points if abs(shift) >= 3)
