"""The figures of picture sets and pairs. A caption's first sentence is its heading."""

from pixelguess.figures.analysis import encoding, histograms, neighbours, spatial
from pixelguess.figures.declaring import declared_in

FIGURES = declared_in(encoding, histograms, neighbours, spatial)
