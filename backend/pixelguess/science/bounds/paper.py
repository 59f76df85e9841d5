"""Table 1 of Kersten, "Predictability and redundancy of natural images", JOSA A 4(12), 1987.

Upper bounds in bits per pixel, on 128×128 pictures of 4 bits with 1 % deleted. They come from the
raw formula at 100 trials, so the figure of ours to set beside them is `upper_plugin`.
"""

from dataclasses import dataclass

CITATION = "Kersten (1987), J. Opt. Soc. Am. A 4(12)"
PICTURES = ("leaves", "woods", "city", "face", "half-dome", "elders", "hbb", "fractal")


@dataclass(frozen=True)
class Row:
    """One guesser's bound on each of `PICTURES`, and their mean as printed."""

    label: str
    upper: tuple[float, ...]
    mean: float


TABLE = {
    "DJK": Row("observer DJK (noise)", (2.06, 1.34, 1.70, 0.96, 1.30, 1.05, 0.89, 1.27), 1.32),
    "DCK": Row("observer DCK (black)", (2.23, 1.66, 1.00, 1.20, 1.47, 1.61, 1.20, 1.38), 1.47),
    # The printed mean is kept, although this row averages 2.10.
    "serial": Row("third-order serial", (2.59, 2.38, 2.44, 1.64, 2.24, 2.19, 1.55, 1.79), 2.15),
    "mode": Row("mode", (2.70, 1.97, 2.52, 1.36, 2.20, 2.04, 1.27, 1.83), 1.99),
    "average": Row("average", (2.14, 1.73, 2.00, 1.55, 1.90, 1.69, 1.16, 1.53), 1.71),
    "median": Row("median", (2.14, 1.45, 1.15, 1.05, 1.68, 1.47, 1.03, 1.38), 1.42),
}
MEAN_LOWER = {"DJK": 0.78, "DCK": 0.95}
