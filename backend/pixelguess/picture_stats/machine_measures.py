"""What machines make of every pixel of a prepared picture, in bits per pixel."""

from pydantic import Field

from pixelguess.picture_stats.options import Model
from pixelguess.science.entropy import first_order_entropy, serial_entropy
from pixelguess.science.predictors import MODEL, PREDICTORS
from pixelguess.science.predictors.rate import entropy_rate_bound
from pixelguess.science.predictors.scoring import score
from pixelguess.science.spatial.ise import spatial_entropy, supported_bits
from pixelguess.science.stimuli.masks import Levels

# Raise this whenever a measure changes, and the worker will measure every picture again.
METHOD = 1


class MachineMeasures(Model):
    """The first two bound the erasure entropy, and the other four the entropy rate."""

    predictors: dict[str, float] = Field(description="Upper bounds, with nothing else deleted")
    cross_entropy: float = Field(description="Of the best predictor that gives probabilities")
    entropy_rate_bound: float = Field(description="The length of a real lossless code")
    spatial_entropy: float = Field(description="ISE at the picture's own levels")
    serial_entropy: float
    first_order_entropy: float
    reads_low: list[str] = Field(description="Those for which the picture has too few pixels")


def version() -> str:
    predictors = sorted(f"{each.name}:{each.version}" for each in PREDICTORS.values())
    return " ".join([str(METHOD), *predictors])


def machine_measures(levels: Levels, bits: int) -> MachineMeasures:
    scores = {name: score(levels, name, bits) for name in PREDICTORS}
    too_few = {
        "spatial_entropy": bits > supported_bits(levels.size),
        "serial_entropy": levels.size < 8**bits,
    }
    return MachineMeasures.model_validate(
        {
            "predictors": {name: found.upper.estimate for name, found in scores.items()},
            "cross_entropy": scores[MODEL.name].cross_entropy,
            "entropy_rate_bound": entropy_rate_bound(levels, bits),
            "spatial_entropy": max(spatial_entropy(levels), 0),
            "serial_entropy": serial_entropy(levels),
            "first_order_entropy": first_order_entropy(levels),
            "reads_low": [name for name, low in too_few.items() if low],
        }
    )
