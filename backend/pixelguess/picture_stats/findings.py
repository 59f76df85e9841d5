"""The headline numbers of an analysis, each beside the paper's."""

from statistics import fmean

from pixelguess.picture_stats.analysis_results import (
    Experiments,
    Finding,
    PictureMeasures,
    Receptors,
    Section,
)
from pixelguess.picture_stats.options import PairSettings, PictureSettings
from pixelguess.science.scenes.statistics import SceneStatistics
from pixelguess.science.spatial.mutual import Fusion
from pixelguess.science.spatial.registration import Curves, Search

PAPER_ETA, PAPER_AMPLITUDE, PAPER_NU = 0.19, 6.47e-3, 0.2
PAPER_SLOPE, PAPER_FIDELITY = -0.31, -0.72
PAPER_ROBUSTNESS = {"mutual_information": 7.8, "ismi": 197.2}

Row = tuple[str, str, float | None, object]


def _section(title: str, settings: str, rows: list[Row]) -> Section:
    findings = [
        Finding(key=key, label=label, value=value, paper=str(paper).replace("-", "−"))
        for key, label, value, paper in rows
    ]
    return Section(title=title, settings=settings, findings=findings)


def scene_settings(s: SceneStatistics, settings: PictureSettings, calibrated: bool) -> str:
    return (
        f"{s.pictures} picture{'s' * (s.pictures > 1)}, reduced by {settings.reduce}, "
        f"central {s.side}×{s.side}, {'linear in light' if calibrated else 'uncalibrated'}, "
        f"floor {settings.floor:g} of white"
    )


def scene_section(s: SceneStatistics, receptors: Receptors, settings: str) -> Section:
    low, high = s.spectrum.fit_range
    finest, near, first, second = s.scales[0], s.predictors[8], *_stages(s)
    slope, fidelity = s.estimator.slope_law, s.estimator.fidelity_law
    ten, fitted = receptors.snr.index(10), receptors.at_fitted_eta
    rows: list[Row] = [
        ("eta", f"η, over {low} to {high} cycles per picture", s.eta, f"{PAPER_ETA} ± 0.01"),
        ("nu", "ν, over blocks of 1 to 32", s.nu, f"about {PAPER_NU}"),
        ("kurtosis", "Kurtosis of φ (Gaussian: 3)", _of(finest.values, "kurtosis"), "long tails"),
        (
            "gradient_std",
            "Spread of gradients (Gaussian: 0.523)",
            _of(finest.gradients, "std"),
            "long tail",
        ),
        (
            "redundancy",
            "Redundancy of a vertical neighbour, 64 bins",
            s.information.redundancy,
            "about 0.1",
        ),
        (
            "alpha_vertical",
            "α of mutual information, vertical",
            s.information.at(90).alpha,
            "smallest",
        ),
        ("alpha_horizontal", "α of mutual information, horizontal", s.information.at(0).alpha, ""),
        (
            "correlation",
            "Correlation of vertical neighbours",
            s.estimator.estimates[0].correlation,
            "",
        ),
        (
            "slope_exponent",
            "Exponent of the estimator’s slope",
            _of(slope, "exponent"),
            PAPER_SLOPE,
        ),
        (
            "fidelity_exponent",
            "Exponent of its fidelity",
            _of(fidelity, "exponent"),
            PAPER_FIDELITY,
        ),
        ("error_1", "Relative error from 1 neighbour", s.estimator.error, "nearly 0.7"),
        ("error_8", "Relative error from 8 neighbours", near.error, 0.5),
        ("error_24", "Relative error from 24 neighbours", s.predictors[24].error, 0.45),
        ("weight_axes", "Weight on the axes, of 8", near.around((0, 1), (1, 0)), "about 0.3"),
        (
            "weight_diagonals",
            "Weight on the diagonals",
            near.around((1, 1), (1, -1)),
            "just below 0",
        ),
        (
            "band_pass",
            "Band-pass kurtosis (exponential: 6)",
            _of(s.band_pass, "kurtosis"),
            "exponential",
        ),
        ("psi_kurtosis", "Kurtosis of ψ, window 5", first, "about 3"),
        ("zeta_kurtosis", "Kurtosis of ζ, window 11", second, "about 3"),
        (
            "xi_eta",
            "η of the variance picture, over 2 to 16",
            s.normalisation.spectrum.eta,
            "like φ’s",
        ),
        ("wiener", "Wiener’s squared error at SNR 1, of the variance", _wiener(s), ""),
        (
            "receptor",
            "Bits per receptor at SNR 10, at the fitted η",
            fitted[ten] if fitted else None,
            "",
        ),
        ("receptor_paper_eta", "The same at the paper’s η", receptors.at_paper_eta[ten], ""),
    ]
    return _section("Scene statistics, after Ruderman (1994)", settings, rows)


def _stages(s: SceneStatistics) -> list[float | None]:
    stages = s.normalisation.first, s.normalisation.second
    return [stage.kurtosis[stage.window] for stage in stages]


def _wiener(s: SceneStatistics) -> float:
    return next(each.wiener for each in s.decodings if each.snr == 1)


def _of(part: object, name: str) -> float | None:
    """None for a part that the pictures leave undefined."""
    return None if part is None else float(getattr(part, name))


def spatial_section(pictures: list[PictureMeasures], settings: PictureSettings) -> Section:
    """For pictures of one number of levels."""
    labels = {
        "ise": "Image spatial entropy (ISE), bits per pixel",
        "ise_normalised": "ISE, normalised",
        "ise_free_boundary": "ISE with a free boundary, bits per pixel",
        "mme": "Histogram entropy (MME), bits per pixel",
        "ame": "Aura matrix entropy (AME), bits per pixel",
        "potts": "Potts entropy, bits per pixel",
        "sde": "Spatial disorder entropy (SDE), 0 to 1",
    }
    rows: list[Row] = [
        (key, label, fmean(getattr(each.spatial, key) for each in pictures), "")
        for key, label in labels.items()
    ]
    which = f"mean of {len(pictures)} pictures" if len(pictures) > 1 else "1 picture"
    used = f"{which}, reduced by {settings.reduce}, {pictures[0].levels} levels"
    return _section("Spatial entropy, after Razlighi and others (2009)", used, rows)


def exposures_section(found: Experiments) -> Section:
    bits, pair = found.original.bits, found.fusion
    beyond = (pair.joint - found.original.ise) / bits
    rows: list[Row] = [
        ("original", "ISE of the original", found.original.ise / bits, ""),
        ("fused", "ISE of the average of two exposures", pair.fused / bits, "below the ceiling"),
        ("joint", "Its ceiling, the joint spatial entropy", pair.joint / bits, ""),
        ("beyond", "Ceiling minus original", beyond, "within 0.0046"),
        ("joint_first_order", "Joint histogram entropy", pair.joint_first_order / bits, 1.0346),
    ]
    used = f"{found.name} times 0.6 and 1.6, {2**bits} levels, normalised"
    return _section("Fusing two exposures", used, rows)


def pair_settings(width: int, height: int, levels: int, settings: PairSettings) -> str:
    return f"reduced by {settings.reduce}, {width}×{height}, {levels} levels"


def pair_section(pair: Fusion, information: float, settings: str) -> Section:
    rows: list[Row] = [
        ("first", "Image spatial entropy (ISE) of the first", pair.first, ""),
        ("second", "ISE of the second", pair.second, ""),
        ("ismi", "Spatial mutual information (ISMI)", pair.ismi, ""),
        ("mutual_information", "Ordinary mutual information", information, ""),
        ("joint", "Joint spatial entropy, the fusion ceiling", pair.joint, ""),
        ("fused", "ISE of their average", pair.fused, "below the ceiling"),
        ("gap", "Ceiling minus average", pair.gap, ""),
        ("joint_first_order", "Joint histogram entropy", pair.joint_first_order, ""),
    ]
    return _section("The pair as given", f"{settings}, in bits per pixel", rows)


def registration_section(
    search: Search, curves: Curves, levels: int, settings: PairSettings
) -> Section:
    """`search` is in the original's pixels."""
    steps = f" in steps of {settings.reduce}" if settings.reduce > 1 else ""
    rows: list[Row] = [
        ("right", "Best shift to the right, pixels", search.right, ""),
        ("down", "Best shift down, pixels", search.down, ""),
        ("correlation_robustness", "Robustness of correlation", curves.correlation.robustness, ""),
        (
            "mi_robustness",
            "Robustness of mutual information",
            curves.mutual_information.robustness,
            PAPER_ROBUSTNESS["mutual_information"],
        ),
        ("ismi_robustness", "Robustness of ISMI", curves.ismi.robustness, PAPER_ROBUSTNESS["ismi"]),
    ]
    used = (
        f"the second picture’s shift from the first, in the original’s pixels, searched up to "
        f"{settings.radius * settings.reduce}{steps}; robustness is horizontal, at {levels} levels"
    )
    return _section("Registration", used, rows)
