"""Which figures a design has, with their captions, and what is drawn in each."""

from dataclasses import dataclass

from pixelguess.figures import bases, study_series
from pixelguess.figures.study_series import FigureName
from pixelguess.games import descriptions
from pixelguess.results.result_schema import Results
from pixelguess.studies.edition import LoadedStudy, StudyPicture
from pixelguess.studies.protocol import Protocol
from pixelguess.wording import guessers


@dataclass(frozen=True)
class Subject:
    """`picture` is the one whose tiles are shown, and `names` are all the pictures' own."""

    study: LoadedStudy
    results: Results
    picture: StudyPicture
    names: dict[int, str]


def captions(design: Protocol, results: Results) -> dict[FigureName, str]:
    """The paper's three figures keep to its game. The other games have figures of their own."""
    classic, found = _classic(design), dict[FigureName, str]()
    others = len(design.conditions) - len(classic.conditions)
    if classic.conditions:
        only = " Only the game of Kersten (1987) is shown." * bool(others)
        for name, caption in study_series.captions(classic, results.simulated).items():
            found[name] = caption + only
    if others:
        which = "some conditions" if others > study_series.MOST_PANELS else "each condition"
        found["tiles"] = (
            "One picture as a participant would see it halfway through a block, under "
            f"{which} whose game is not that of Kersten (1987)."
        )
    if comparison := bases.compare(design, results):
        found["bases"] = (
            f"Bounds on the redundancy that {guessers(results.simulated)} found in each basis and "
            "band, from the plain upper and the provisional lower entropy bound. A band’s levels "
            "are equally likely, so zero is chance; pixels also owe redundancy to their uneven "
            f"histogram. Bars are {comparison.bars}."
        )
    return found


def content(name: FigureName, of: Subject) -> tuple[str, object]:
    """The name of the function in `drawing` that makes a figure, and what to give it."""
    design, classic = of.study.protocol, _classic(of.study.protocol)
    match name:
        case "deletion":
            return "tiles", study_series.tiles(of.picture, classic.conditions)
        case "guesses":
            return name, study_series.histograms(classic, of.results)
        case "bounds":
            return name, study_series.bounds(classic, of.names, of.results)
        case "tiles":
            cells = of.study.pictures[of.picture]
            return name, study_series.halfway(
                [c for c in cells if not descriptions.is_the_papers(c.condition)]
            )
        case "bases":
            return name, bases.compare(design, of.results)


def _classic(design: Protocol) -> Protocol:
    conditions = list(filter(descriptions.is_the_papers, design.conditions))
    return design.model_copy(update={"conditions": conditions})
