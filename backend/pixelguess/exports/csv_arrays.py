"""CSV text made a column at a time, which is several times quicker than a row at a time.

A column is an array of byte strings, padded with zero bytes. No text of a user's holds one.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Texts = NDArray[np.bytes_]
_THOUSANDTHS = np.array([b".%03d" % number for number in range(1000)])


def texts(values: NDArray[Any], show: Callable[[Any], object]) -> Texts:
    """`show` is asked once about each distinct value. NaN is left blank."""
    distinct = np.unique(values, sorted=True)
    shown = [str(show(value)).encode() if value == value else b"" for value in distinct.tolist()]
    return np.array(shown, np.bytes_).take(np.searchsorted(distinct, values))


def to_the_millisecond(seconds: NDArray[np.float64]) -> Texts:
    """As `f"{seconds:.3f}"` for a time since 1970, whose fraction times 1,000 is exact."""
    whole, fraction = np.divmod(seconds, 1)
    carried, thousandths = np.divmod(np.rint(1000 * fraction).astype(int), 1000)
    return joined([texts(whole + carried, int), _THOUSANDTHS.take(thousandths)], between=b"")


def joined(columns: Sequence[Texts], between: bytes = b",", end: bytes = b"") -> Texts:
    """The columns side by side, as one. Each keeps its padding."""
    gaps = [between] * (len(columns) - 1) + [end]
    blank = b"".join(bytes(it.itemsize) + gap for it, gap in zip(columns, gaps, strict=True))
    rows, start = np.full(len(columns[0]), blank, f"S{len(blank)}"), 0
    for column in columns:
        rows.getfield(column.dtype, start)[:] = column
        start += column.itemsize + len(between)
    return rows


def lines(columns: Sequence[Texts]) -> bytes:
    return joined(columns, end=b"\n").tobytes().translate(None, b"\0")
