"""What two pictures of one size share, and the shift that aligns them."""

from dataclasses import replace

import numpy as np

from pixelguess.errors import Invalid
from pixelguess.picture_stats import cautions, findings
from pixelguess.picture_stats.analysis_results import VERSION, PairAnalysis
from pixelguess.picture_stats.options import PairSettings
from pixelguess.picture_stats.reading import Named, gain_for, grey_of, levels_of, opened
from pixelguess.picture_stats.sets import Progress
from pixelguess.picture_stats.thumbnails import packed
from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.contrast import central
from pixelguess.science.spatial.ise import supported_bits
from pixelguess.science.spatial.mutual import fuse, fusion, mutual_information
from pixelguess.science.spatial.pairs import overlap
from pixelguess.science.spatial.registration import MARGIN, Curves, best_shift, registration_curves

SMALLEST_SIDE = 32
CURVE_SIDE = 512 + 2 * MARGIN


def analyse_pair(
    a: Named,
    b: Named,
    settings: PairSettings = PairSettings(),  # noqa: B008 (it is frozen)
    progress: Progress = lambda stage, done, total: None,
) -> PairAnalysis:
    """Compare two (name, picture). `Invalid` names a bad file, or both unequal sizes."""
    greys, notes = _read(a, b, settings)
    greys *= (gain := gain_for(greys))
    height, width = greys[0].shape
    bits = settings.bits or supported_bits(width * height)
    x, y = levels_of(greys, bits)
    progress("Comparing", 1, 3)
    pair, information = fusion(x, y), mutual_information(x, y)
    search = best_shift(x, y, settings.radius)
    progress("Comparing", 2, 3)
    aligned = overlap(greys[0], greys[1], (search.down, search.right))
    middles = [central(grey, CURVE_SIDE, CURVE_SIDE) for grey in aligned]
    curve_bits = settings.bits or supported_bits(middles[0].size)
    first, second = (levels_of(middle, curve_bits) for middle in middles)
    vertical, horizontal = (registration_curves(first, second, axis) for axis in (0, 1))
    progress("Comparing", 3, 3)
    step = settings.reduce
    shift = replace(search, down=search.down * step, right=search.right * step)
    used = findings.pair_settings(width, height, 2**bits, settings)
    return PairAnalysis(
        version=VERSION,
        missing=cautions.unaligned(search),
        settings=settings,
        sections=[
            findings.pair_section(pair, information, used),
            findings.registration_section(shift, horizontal, 2**curve_bits, settings),
        ],
        notes=[
            *notes,
            *cautions.on_levels(greys[0], bits, gain),
            *cautions.on_pair(pair, search, settings.radius, horizontal, vertical),
        ],
        names=(a[0], b[0]),
        width=width,
        height=height,
        levels=2**bits,
        mutual_information=information,
        fusion=pair,
        search=shift,
        shift_step=step,
        curve_levels=2**curve_bits,
        horizontal=_widened(horizontal, step),
        vertical=_widened(vertical, step),
        views=_views(greys),
    )


def _widened(curves: Curves, step: int) -> Curves:
    return replace(curves, shifts=[round(shift * step, 1) for shift in curves.shifts])


def _read(a: Named, b: Named, settings: PairSettings) -> tuple[Floats, list[str]]:
    """One at a time, so that two large pictures are never in memory together."""
    greys, sizes, notes, whites, stated = [], [], [], [], set()
    for name, source in (a, b):
        picture = opened(source, settings.linear, name, SMALLEST_SIDE * settings.reduce)
        sizes.append("{1}×{0}".format(*picture.upright.shape))
        if sizes[0] != sizes[-1]:
            raise Invalid(
                f"the pictures differ in size: {a[0]} is {sizes[0]} and {b[0]} is {sizes[1]}"
            )
        greys.append(grey_of(picture, settings.reduce))
        notes += [f"{name}: {note}" for note in cautions.on_picture(picture, settings.reduce)]
        whites.append(picture.white)
        stated.add(picture.stated_white or picture.white)
        del picture
    if len(stated) == 1:  # Files of one depth share a white, so exposures keep their difference.
        greys = [grey * (white / max(whites)) for grey, white in zip(greys, whites, strict=True)]
    return np.array(greys), notes


def _views(greys: Floats) -> dict[str, str]:
    first, second = levels_of(greys)
    return {"first": packed(first), "second": packed(second), "fused": packed(fuse(first, second))}
