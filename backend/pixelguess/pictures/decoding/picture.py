"""A decoded picture, and its grey averaged over a grid of cells."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from pixelguess.pictures.decoding.colour import LAB, LUMA, Curves, Floats, Samples, Space, fractions
from pixelguess.pictures.decoding.limits import MAX_SIDE, Unreadable

Alpha = Literal["straight", "premultiplied"] | None

# For each EXIF orientation: the step along stored rows and columns, and whether they then swap.
_TURNS = {
    1: (1, 1, False),
    2: (1, -1, False),
    3: (-1, -1, False),
    4: (-1, 1, False),
    5: (1, 1, True),
    6: (-1, 1, True),
    7: (-1, -1, True),
    8: (1, -1, True),
}
_NOISE = 0.01  # Of the brightest sample: how far noise or resampling may take black below 0.
_ROUNDING = 1e-6
_STRIP_PIXELS = 1 << 16  # Small enough for a strip to stay in the processor's cache.
_STRIP_ROWS = 16  # More would mostly multiply by weights of zero.


@dataclass(frozen=True, eq=False)
class DecodedPicture:
    """One frame at its full depth.

    `samples` is (rows, columns, channels) as stored, with any `alpha` last, and `white` is their
    full scale. `space` says what colours they stand for; None is sRGB. `frames` counts the file's
    frames or pages, and `orientation` is its EXIF tag. `stated_white` is the file's own full
    scale, if `narrowed` has replaced it. An array states none, and has a `guessed_white`.
    """

    samples: Samples
    white: float
    space: Space | None = None
    alpha: Alpha = None
    orientation: int = 1
    frames: int = 1
    stated_white: float | None = None
    guessed_white: bool = False

    @property
    def upright(self) -> Samples:
        """The samples the right way up, without a copy."""
        return self._turn(self.samples)

    @property
    def channels(self) -> int:
        """1 for grey, 3 for colour and 4 for CMYK."""
        return int(self.samples.shape[2]) - bool(self.alpha)

    @cached_property
    def transparent(self) -> bool:
        return bool(self.alpha and self.samples[..., -1].min() < self._opaque)

    @property
    def unbounded(self) -> bool:
        """Linear and HDR pictures have no white, so their brightest sample is taken for it."""
        return isinstance(self.space, Curves) and self.space.unbounded

    @cached_property
    def extremes(self) -> tuple[float, float]:
        colours = self.samples[..., : self.channels]
        return float(colours.min()), float(colours.max())

    @property
    def signed(self) -> bool:
        """Samples that run well below 0, as z-scores do, are no amounts of light."""
        return self.samples.dtype.kind != "u" and self.extremes[0] < -_NOISE * self.extremes[1]

    def narrowed(self) -> "DecodedPicture":
        """With the white of the depth that is in use, as when a 16-bit file holds 12 bits."""
        floats = self.samples.dtype.kind == "f"
        curved = self.space is None or isinstance(self.space, Curves)
        if self.unbounded or self.signed or not curved or not (floats or self.white >= 32767):
            return self
        kept = self.channels + (self.transparent and not floats)
        samples = self.samples if self.transparent else self.samples[..., :kept]
        white = full_scale(samples[..., :kept])
        if white == self.white or (white > self.white and not floats) or self._widened:
            return self
        alpha = self.alpha if self.transparent else None
        return replace(self, samples=samples, alpha=alpha, white=white, stated_white=self.white)

    @property
    def _widened(self) -> bool:
        """8-bit greys that were spread over the file's range are truly dark if they seem so."""
        codes = self.samples[::7, :, : self.channels] * (255 / self.white)
        return bool(codes.max() > 0.5 and np.abs(codes - np.rint(codes)).max() < 1e-3)

    def unscaled(self) -> "DecodedPicture":
        """With a white that does not depend on the brightest sample."""
        white = 1 if self.samples.dtype.kind == "f" else self.white
        if self.guessed_white and white > 255:
            white = np.iinfo(self.samples.dtype).max
        low, high = self.extremes
        if low < -_ROUNDING or high > white + _ROUNDING:
            raise Unreadable(
                f"without stretching, values must lie between 0 (black) and {white} (white), "
                f"but they run from {low:g} to {high:g}"
            )
        curves = isinstance(self.space, Curves) and replace(self.space, unbounded=False)
        return replace(self, white=white, space=curves or self.space)

    def cropped(self, left: int, top: int, side: int) -> "DecodedPicture":
        square = self.upright[top : top + side, left : left + side]
        return replace(self, samples=square, orientation=1)

    def planes(self) -> list[Samples]:
        """The upright samples as they are: one plane if they are grey, or red, green and blue."""
        if self.transparent:
            raise Unreadable("the picture has transparent pixels, which have no value to measure")
        if self.channels == 4 or self.space is LAB:
            raise Unreadable("the picture is CMYK or Lab: convert it to RGB or grey")
        first, *others = planes = list(np.moveaxis(self.upright[..., : self.channels], 2, 0))
        return [first] if all(np.array_equal(first, other) for other in others) else planes

    def average(self, box: tuple[int, int, int, int], width: int, height: int) -> Floats:
        """Mean grey, from 0 to 1, in each cell of a height × width grid.

        The grid covers the upright `box`: left, top, right, bottom. A pixel counts by the area
        of it that lies in the cell.
        """
        left, top, right, bottom = box
        # Memory is read fastest in stored order, so only the small result is turned upright.
        down, across, swap = self._steps
        region = self.upright[top:bottom, left:right]
        if swap:
            region, width, height = region.swapaxes(0, 1), height, width
        rows = _add_rows(region[::down, ::across], height, self._averageable)
        grey = (rows.reshape(-1, 3) @ LUMA if rows.shape[2] == 3 else rows).reshape(height, -1)
        area = len(region) * region.shape[1]
        return self._turn(_add_rows(grey.T, width, np.asarray).T / (area * self._scale))

    @property
    def _steps(self) -> tuple[int, int, bool]:
        return _TURNS.get(self.orientation, _TURNS[1])

    def _turn(self, stored: Samples) -> Samples:
        down, across, swap = self._steps
        flipped = stored[::down, ::across]
        return flipped.swapaxes(0, 1) if swap else flipped

    @cached_property
    def _plain(self) -> bool:
        """Grey is then a weighted sum of the samples, which can wait until they are averaged."""
        return self.space is None and not self.transparent and self.samples.dtype.kind != "f"

    @property
    def _scale(self) -> float:
        return self.white if self._plain else 1

    @property
    def _opaque(self) -> float:
        return 1 if self.samples.dtype.kind == "f" else self.white

    def colours_and_opacity(self, strip: Samples) -> tuple[Samples, Floats]:
        """Of a transparent picture, with any premultiplying undone."""
        colours = strip[..., : self.channels]
        opacity = fractions(strip[..., -1], self._opaque).clip(0, 1)
        if self.alpha == "premultiplied":
            colours = colours / np.maximum(opacity, 1e-9)[..., None]
        return colours, opacity

    def _averageable(self, strip: Samples) -> Samples:
        colours = strip[..., : self.channels]
        if self._plain:
            return colours
        if not self.transparent:
            return np.atleast_3d(self._grey(colours))
        colours, opacity = self.colours_and_opacity(strip)
        return np.atleast_3d(0.5 + opacity * (self._grey(colours) - 0.5))

    def _grey(self, colours: Samples) -> Floats:
        if self._exposed:
            return self._exposed.grey(colours, self.white)
        values = fractions(colours, self.white)
        return values @ LUMA if self.channels == 3 else values[..., 0]

    @cached_property
    def _exposed(self) -> Space | None:
        if not (isinstance(self.space, Curves) and self.unbounded):
            return self.space
        visible = self.samples[..., -1:] > 0 if self.transparent else True
        brightest = self.samples[..., : self.channels].max(initial=0, where=visible)
        return self.space.exposed_for(float(brightest) / self.white)


def full_scale(samples: Samples) -> float:
    """The white of samples that do not state one.

    For whole numbers it is that of the least depth, of 8, 10, 12 or more bits, that holds them.
    For fractions it is 1, or likewise 1/4, 1/16 and so on. Otherwise it is the largest value.
    """
    top = max(float(samples.max()), -float(samples.min()))
    if samples.dtype.kind == "f" and top <= 1:
        return 4.0 ** math.ceil(math.log2(top) / 2) if top else 1
    if samples.dtype.kind == "f" and (samples % 1).any():
        return top
    bits = max(int(top).bit_length(), 8)
    return int(top) if top == 2**bits - 1 else (1 << (bits + bits % 2)) - 1


def _add_rows(source: Samples, cells: int, convert: Callable[[Samples], Samples]) -> Floats:
    """Reduce the first axis to `cells` equal parts, converting one strip at a time.

    Each part is its mean times the number of rows. For bytes that is a whole number under 2^24,
    which the quicker 32-bit floats hold exactly.
    """
    first = convert(source[:1])
    exact = np.float32 if first.dtype == np.uint8 and len(source) <= MAX_SIDE else np.float64
    sums = np.zeros((cells, first.size), exact)
    step = min(max(4, _STRIP_PIXELS // source.shape[1]), _STRIP_ROWS)
    for rows, touched, weights in _strips(len(source), cells, step, exact):
        strip: Floats = convert(source[rows]).astype(exact, order="C")
        sums[touched] += weights @ strip.reshape(len(strip), -1)
    return sums.reshape(cells, *first.shape[1:])


@lru_cache(maxsize=16)
def _strips(count: int, cells: int, step: int, dtype: type) -> list[tuple[slice, slice, Floats]]:
    """Each strip's rows, the cells that they touch, and the overlap of each cell with each row."""
    strips: list[tuple[slice, slice, Floats]] = []
    for start in range(0, count, step):
        stop = min(start + step, count)
        first, last = start * cells // count, -(-stop * cells // count)
        # In units of 1/cells of a row every edge is a whole number, so the overlaps are exact.
        edges = np.arange(first, last + 1)[:, None] * count - np.arange(start, stop) * cells
        weights: Floats = np.diff(edges.clip(0, cells), axis=0).astype(dtype)
        strips.append((slice(start, stop), slice(first, last), weights))
    return strips
