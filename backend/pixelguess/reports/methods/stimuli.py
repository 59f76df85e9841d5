"""The pictures: how they were prepared, their versions, and the scenes that they form."""

from collections import Counter
from collections.abc import Sequence

from pixelguess.pictures.library import PictureInfo
from pixelguess.pictures.tags import VERSION
from pixelguess.reports.methods.sentences import Sentences
from pixelguess.science.stimuli.bands import BLOCK
from pixelguess.science.stimuli.versions import Transform
from pixelguess.studies.edition import LoadedStudy
from pixelguess.wording import counted, listed, were

_MADE: dict[Transform, str] = {
    "inverted": "inverted (turned by 180°)",
    "mirrored": "mirrored (left to right)",
    "negative": "made negative (the order of the levels reversed)",
    "phase_scrambled": "phase-scrambled (the amplitude spectrum given random phases, and the "
    "histogram then restored by rank)",
    "block_scrambled": f"block-scrambled (blocks of {BLOCK} × {BLOCK} pixels shuffled)",
}


def describe(study: LoadedStudy, pictures: Sequence[PictureInfo]) -> Sentences:
    sizes = listed((f"{n} × {n}" for n in sorted({picture.size for picture in pictures})), "or")
    depths = sorted({picture.bits for picture in pictures})
    levels = listed((f"{2**bits} grey levels ({counted(bits, 'bit')})" for bits in depths), "or")
    yield f"We used {counted(len(pictures), 'picture')} of {sizes} pixels and {levels}."
    yield from _sources(pictures)
    yield _stretching(pictures)
    yield from _versions(study, pictures)
    if (scenes := len(set(study.scenes.values()))) < len(pictures):
        yield f"The pictures formed {counted(scenes, 'scene')}, a scene being all the pictures"
        yield "made from one photograph or declared to show the same thing."


def _sources(pictures: Sequence[PictureInfo]) -> Sentences:
    fractals = sum(picture.preparation.fractal_seed is not None for picture in pictures)
    if fractals:
        yield f"Of these, {were(fractals)} generated as a Gaussian fractal, a control whose"
        yield "entropy can be calculated (Kersten, 1987)."
    if fractals < len(pictures):
        yield f"Each {'other ' if fractals else ''}picture was converted to grey"
        yield "(0.299 R + 0.587 G + 0.114 B, on sRGB-encoded values), cropped to a square and"
        yield "reduced to size by area averaging."
    if linear := sum(picture.preparation.linear for picture in pictures):
        yield f"Of the sources, {were(linear)} marked as linear in light and sRGB-encoded first."


def _stretching(pictures: Sequence[PictureInfo]) -> str:
    kept = sum(not picture.preparation.stretch for picture in pictures)
    if kept == len(pictures):
        return "Grey values were not stretched: black to white was cut into equal steps."
    but = f", except in {counted(kept, 'picture')}," * bool(kept)
    return f"Grey values were stretched to the full range{but} and cut into equal steps."


def _versions(study: LoadedStudy, pictures: Sequence[PictureInfo]) -> Sentences:
    steps = {picture.id: tuple(picture.preparation.transforms) for picture in pictures}
    made = [
        f"{were(count)} {' and then '.join(_MADE[step] for step in transforms)}"
        for transforms, count in Counter(filter(None, steps.values())).items()
    ]
    if made:
        yield f"Of the pictures so prepared, {listed(made)}."
    named = Counter(p.tags.get(VERSION) for p in study.pictures if not steps[p.id])
    if own := [f"{were(n)} “{name}”" for name, n in named.items() if name != "original"]:
        yield f"Of the versions that we supplied as files, {listed(own)}."
