"""The figures of each kind of result: `FIGURES[type(result)][name](result)`.

`result.figures` lists the names that a result can fill. `pixelguess.figures.save` makes the file.
"""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from pixelguess.figures import encoding, histograms, neighbours, spatial
from pixelguess.picture_stats.analysis_results import PairAnalysis, PictureSetAnalysis

FIGURES: dict[type, dict[str, Callable[[Any], Figure]]] = {
    PictureSetAnalysis: {
        "spectrum": encoding.spectrum,
        "scaling": histograms.scaling,
        "gradients": histograms.gradients,
        "information": neighbours.information,
        "correlation": neighbours.correlation,
        "estimator": neighbours.estimator,
        "predictor": neighbours.predictor,
        "band-pass": histograms.band_pass,
        "normalised-pictures": histograms.normalised_pictures,
        "normalisation": histograms.normalisation,
        "variance": histograms.variance,
        "wiener": encoding.wiener,
        "receptors": encoding.receptors,
        "shuffling": spatial.shuffling,
        "exposures": spatial.exposures,
    },
    PairAnalysis: {
        "pair": spatial.pair,
        "fusion": spatial.fusion,
        "search": spatial.search,
        "registration": spatial.registration,
    },
}
