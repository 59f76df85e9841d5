"""Every measure of one picture or of a set, a picture at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sized
from contextlib import ExitStack, closing
from functools import partial

from pixelguess.errors import Invalid
from pixelguess.picture_stats import cautions, findings
from pixelguess.picture_stats.analysis_results import (
    VERSION,
    Experiments,
    PictureMeasures,
    PictureSetAnalysis,
    Receptors,
    Refused,
    Section,
)
from pixelguess.picture_stats.options import PictureSettings
from pixelguess.picture_stats.reading import Named, gain_for, grey_of, levels_of, opened, scene_of
from pixelguess.picture_stats.thumbnails import scene_views
from pixelguess.pictures.decoding import DecodedPicture
from pixelguess.science.entropy import Floats
from pixelguess.science.scenes.contrast import central
from pixelguess.science.scenes.pooling import Spool
from pixelguess.science.scenes.receptors import independent_information, receptor_information
from pixelguess.science.scenes.scaling import nu
from pixelguess.science.scenes.spectrum import power_spectrum, ring_spectrum
from pixelguess.science.scenes.statistics import SceneStatistics, pooled
from pixelguess.science.spatial.comparison import Measures, spatial_measures
from pixelguess.science.spatial.ise import supported_bits
from pixelguess.science.spatial.mutual import exposures, fusion
from pixelguess.science.spatial.shuffling import shuffling_experiment

Progress = Callable[[str, int, int | None], object]

SMALLEST_SIDE = 8
SHUFFLED_SIDE = 256


def analyse_pictures(
    sources: Iterable[Named],
    settings: PictureSettings = PictureSettings(),  # noqa: B008 (it is frozen)
    progress: Progress = lambda stage, done, total: None,
) -> PictureSetAnalysis:
    """Measure each (name, picture), and pool their scene statistics.

    A file that cannot be read is listed in `refused` and spoils nothing. `progress` is told the
    stage, how much of it is done, and the total if that is known. It may raise, to stop the work.
    """
    total = len(sources) if isinstance(sources, Sized) else None
    with ExitStack() as spools:
        batch = _Batch(settings, lambda: spools.enter_context(closing(Spool())))
        for done, named in enumerate(sources, 1):
            batch.add(named)
            progress("Reading pictures", done, total)
        if not batch.pictures and not batch.refused:
            raise Invalid("there are no pictures to measure")
        return batch.analysis(partial(progress, "Pooling statistics"))


class _Batch:
    """What is kept of each picture: a row of numbers, and its log-contrast on disk.

    Squares are kept apart by side and the largest are pooled, so that a thumbnail spoils nothing.
    """

    def __init__(self, settings: PictureSettings, new_spool: Callable[[], Spool]) -> None:
        self.settings = settings
        self.pictures: list[PictureMeasures] = []
        self.refused: list[Refused] = []
        self.experiments: Experiments | None = None
        self.squares: dict[int, Spool] = defaultdict(new_spool)
        self.uncalibrated: set[int] = set()

    def add(self, named: Named) -> None:
        (name, source), settings = named, self.settings
        try:
            picture = opened(source, settings.linear, name, SMALLEST_SIDE * settings.reduce)
        except Invalid as error:
            self.refused.append(Refused(name=name, error=str(error)))
            return
        self.pictures.append(self._with_scene(self._spatial(name, picture), picture))

    def _spatial(self, name: str, picture: DecodedPicture) -> PictureMeasures:
        grey = grey_of(picture, self.settings.reduce)
        grey *= (gain := gain_for(grey))
        bits = self.settings.bits or supported_bits(grey.size)
        spatial = spatial_measures(levels_of(grey, bits), bits)
        if self.experiments is None and spatial.mme:
            self.experiments = _experiments(name, grey, spatial, self.settings.bits)
        notes = [
            *cautions.on_picture(picture, self.settings.reduce),
            *cautions.on_levels(grey, bits, gain),
            *cautions.on_measures(spatial),
        ]
        height, width = grey.shape
        return PictureMeasures(
            name=name, width=width, height=height, levels=2**bits, spatial=spatial, notes=notes
        )

    def _with_scene(self, row: PictureMeasures, picture: DecodedPicture) -> PictureMeasures:
        settings = self.settings
        try:
            scene = scene_of(picture, settings.reduce, settings.side, settings.floor)
            spectrum = ring_spectrum(power_spectrum([scene.phi]), settings.fit_range)
        except Invalid as error:
            return row.model_copy(update={"notes": [*row.notes, f"No scene statistics; {error}."]})
        side = len(scene.phi)
        self.squares[side].append(scene.phi)
        if not picture.unbounded:
            self.uncalibrated.add(side)
        found = {"side": side, "eta": spectrum.eta, "nu": nu([scene.phi])}
        clipped = {"saturated": scene.saturated, "floored": scene.floored}
        return row.model_copy(
            update=found | clipped | {"notes": [*row.notes, *cautions.on_scene(scene)]}
        )

    def analysis(self, progress: Callable[[int, int], object]) -> PictureSetAnalysis:
        settings, side = self.settings, max(self.squares, default=0)
        degrees = settings.degrees_per_pixel
        spacing = degrees * settings.reduce if degrees else 1
        scenes = pooled(self.squares[side], settings.fit_range, spacing, progress) if side else None
        receptors = _receptors(scenes.eta) if scenes else None
        calibrated = bool(scenes) and side not in self.uncalibrated
        return PictureSetAnalysis(
            version=VERSION,
            missing=cautions.unmeasured(len(self.refused), scenes),
            settings=settings,
            sections=self._sections(scenes, receptors, calibrated),
            notes=list(cautions.on_set(self.pictures, scenes)),
            pictures=self.pictures,
            refused=self.refused,
            calibrated=calibrated,
            scenes=scenes,
            receptors=receptors,
            experiments=self.experiments,
            viewed=next((each.name for each in self.pictures if each.side == side), None),
            views=scene_views(next(iter(self.squares[side]))) if side else {},
        )

    def _sections(
        self, scenes: SceneStatistics | None, receptors: Receptors | None, calibrated: bool
    ) -> list[Section]:
        sections = []
        if scenes and receptors:
            used = findings.scene_settings(scenes, self.settings, calibrated)
            sections.append(findings.scene_section(scenes, receptors, used))
        for levels in sorted({each.levels for each in self.pictures}, reverse=True):
            alike = [each for each in self.pictures if each.levels == levels]
            sections.append(findings.spatial_section(alike, self.settings))
        if self.experiments:
            sections.append(findings.exposures_section(self.experiments))
        return sections


def _experiments(name: str, grey: Floats, original: Measures, bits: int | None) -> Experiments:
    middle = central(grey, SHUFFLED_SIDE, SHUFFLED_SIDE)
    bits = bits or supported_bits(middle.size)
    dark, bright = exposures(levels_of(grey, original.bits), original.bits)
    return Experiments(
        name=name,
        shuffled_size=(middle.shape[1], len(middle)),
        shuffling=shuffling_experiment(levels_of(middle, bits), bits),
        original=original,
        fusion=fusion(dark, bright),
    )


def _receptors(eta: float | None) -> Receptors:
    ratios = [10 ** (quarter / 4) for quarter in range(13)]
    return Receptors(
        snr=ratios,
        independent=[independent_information(snr) for snr in ratios],
        at_paper_eta=[receptor_information(snr, findings.PAPER_ETA) for snr in ratios],
        at_fitted_eta=[receptor_information(snr, eta) for snr in ratios]
        if eta and eta > 0
        else None,
    )
