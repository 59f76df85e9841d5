"""A methods section, from a study's real design and counts.

Each paragraph is a generator of sentences. The paper is credited with only what is in it.
"""

from collections.abc import Sequence
from importlib.metadata import version

from pixelguess.games import descriptions
from pixelguess.participants.counts import Progress
from pixelguess.pictures.library import PictureInfo
from pixelguess.reports import amendments, display
from pixelguess.reports.methods import analysis, participants, procedure, questions, stimuli
from pixelguess.reports.methods.sentences import EarlyRuns
from pixelguess.results.result_schema import Results
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.history import PastEdition
from pixelguess.studies.protocol import Protocol

KERSTEN = (
    "Kersten, D. (1987). Predictability and redundancy of natural images. "
    "Journal of the Optical Society of America A, 4(12), 2395–2400."
)
_REFERENCES = [
    "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust inference with multiway "
    "clustering. Journal of Business & Economic Statistics, 29(2), 238–249.",
    KERSTEN,
    "Shannon, C. E. (1951). Prediction and entropy of printed English. "
    "Bell System Technical Journal, 30(1), 50–64.",
    "Zahl, S. (1977). Jackknifing an index of diversity. Ecology, 58(4), 907–913.",
]


def describe(
    study: LoadedStudy,
    pictures: Sequence[PictureInfo],
    progress: Progress,
    results: Results,
    spread_out: int,
    history: Sequence[PastEdition],
    sizes: display.Sizes,
) -> str:
    """`spread_out` counts the runs from release 0.1.0, whose catch trials did not come first."""
    design = amendments.planned(history)
    played, early = (
        descriptions.played(design.conditions),
        EarlyRuns(spread_out, progress.consented),
    )
    paragraphs = [
        [*participants.sample(design, progress, results)],
        [
            *stimuli.describe(study, pictures),
            *display.sentences(design, study.pictures, results.simulated, sizes, progress.invited),
        ],
        [*procedure.task(design), *questions.asked(design)],
        [
            *procedure.blocks(study, pictures, early, sum(progress.assigned.values())),
            *procedure.quality(design, early),
            *procedure.stopping(design),
        ],
        [*amendments.sentences(history)],
        [
            *analysis.bounds(),
            *analysis.assisted(),
            *(game.bound for game in played),
            *analysis.panels(design),
            *analysis.by_observer(design, progress.invited),
        ],
        [*analysis.intervals(design, results), *analysis.contrasts(results)],
        [*analysis.predictors(design, results)],
        [*analysis.people_add(design, results)],
        [*(game.scope for game in played), *analysis.sweep(results), _software(early)],
    ]
    return "\n\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs if sentences)


def references(design: Protocol) -> list[str]:
    cited = (
        reference
        for game in descriptions.played(design.conditions)
        for reference in game.references
    )
    return sorted([*_REFERENCES, *cited])


def _software(early: EarlyRuns) -> str:
    present = version("pixelguess")
    return early.sentence(
        f"The study was run and analysed with pixelguess {present}",
        f"Play began under pixelguess 0.1.0, and the analysis used {present}",
    )
