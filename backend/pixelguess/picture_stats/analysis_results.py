"""What an analysis gives. It survives JSON unchanged, and holds all that its figures need.

A picture for display is a JPEG in base64, under its name in `views`.
"""

from pydantic import Field

from pixelguess.picture_stats.options import Model, PairSettings, PictureSettings
from pixelguess.science.scenes.statistics import SceneStatistics
from pixelguess.science.spatial.comparison import Measures
from pixelguess.science.spatial.mutual import Fusion
from pixelguess.science.spatial.registration import Curves, Search

# Raise this whenever a figure can change, and the worker will redo every stored analysis.
VERSION = 2

SCENE_FIGURES = [
    *("spectrum", "scaling", "gradients", "information", "correlation", "estimator", "predictor"),
    *("band-pass", "normalised-pictures", "normalisation", "variance", "wiener", "receptors"),
]


class Finding(Model):
    """One headline number, with what the paper reports if it does."""

    key: str
    label: str
    value: int | float | None
    paper: str

    @property
    def text(self) -> str:
        return shown(self.value)


def shown(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "–"
    return (str(value) if isinstance(value, int) else f"{value:z.{digits}f}").replace("-", "−")


class Section(Model):
    """Findings, and in one sentence the settings that gave them."""

    title: str
    settings: str
    findings: list[Finding]


class Refused(Model):
    name: str
    error: str


class PictureMeasures(Model):
    """One picture alone. `width` and `height` are of the part whose spatial entropy was taken.

    `side` is that of its square for scene statistics. It is None, like the four fields after it,
    for a picture that is flat or too small.
    """

    name: str
    width: int
    height: int
    levels: int
    spatial: Measures
    side: int | None = None
    eta: float | None = None
    nu: float | None = None
    saturated: float | None = None
    floored: float | None = None
    notes: list[str]

    @property
    def texts(self) -> dict[str, str]:
        """The main numbers by heading. An ISE that edges pushed below 0 is shown as 0."""
        m = self.spatial
        numbers = {"ISE": max(m.ise, 0.0), "MME": m.mme, "AME": m.ame, "SDE": m.sde}
        numbers_and_laws = numbers | {"η": self.eta, "ν": self.nu}
        return {heading: shown(value) for heading, value in numbers_and_laws.items()}


class Receptors(Model):
    """Bits per receptor at each signal-to-noise ratio. `at_fitted_eta` needs η above 0."""

    snr: list[float]
    independent: list[float]
    at_paper_eta: list[float]
    at_fitted_eta: list[float] | None


class Experiments(Model):
    """On the first picture that is not flat: its middle shuffled, and two exposures of it fused."""

    name: str
    shuffled_size: tuple[int, int]
    shuffling: list[Measures]
    original: Measures
    fusion: Fusion


class Outcome(Model):
    """The first fields of every result, so that they can be read without the rest."""

    version: int = Field(1, description="Of the methods that gave the result")
    missing: str | None = Field(None, description="What could not be measured")


class PictureSetAnalysis(Outcome):
    """`scenes` pools the pictures whose `side` is its own. `views` are of the first of them."""

    settings: PictureSettings
    sections: list[Section]
    notes: list[str]
    pictures: list[PictureMeasures]
    refused: list[Refused]
    calibrated: bool
    scenes: SceneStatistics | None
    receptors: Receptors | None
    experiments: Experiments | None
    viewed: str | None
    views: dict[str, str]

    @property
    def figures(self) -> list[str]:
        """The names of the figures that this result can fill."""
        return SCENE_FIGURES * bool(self.scenes) + ["shuffling", "exposures"] * bool(
            self.experiments
        )


class PairAnalysis(Outcome):
    """`fusion` and `mutual_information` are of the pair as given. The curves are about `search`'s
    best shift, on a middle part that is cut into `curve_levels`.

    Shifts are in the original's pixels, and those that were searched are `shift_step` apart.
    """

    settings: PairSettings
    sections: list[Section]
    notes: list[str]
    names: tuple[str, str]
    width: int
    height: int
    levels: int
    mutual_information: float
    fusion: Fusion
    search: Search
    shift_step: int = 1
    curve_levels: int
    horizontal: Curves
    vertical: Curves
    views: dict[str, str]

    @property
    def figures(self) -> list[str]:
        return ["pair", "fusion", "search", "registration"]


Analysis = PictureSetAnalysis | PairAnalysis
