"""What stands beside a sweep's entropy rate: the model's own bound, and why any rate is missing."""

from statistics import fmean

from pydantic import BaseModel, Field
from sqlmodel import Session

from pixelguess.picture_stats import stored_measures
from pixelguess.results.result_schema import Summary
from pixelguess.results.summary import FEWEST_TRIALS_IN_A_SWEEP, is_a_sweep
from pixelguess.studies.edition import LoadedStudy
from pixelguess.wording import counted


class Sweep(BaseModel):
    machine_rates: dict[int, float] = Field(
        description="By picture, once measured: the length of the model's lossless code"
    )
    machine_means: dict[int, float] = Field(description="By bit depth, once all are measured")
    missing: str = Field(description="Why some pictures have no entropy rate; empty if all have")


def sweep_of(session: Session, study: LoadedStudy, results: Summary) -> Sweep | None:
    if not is_a_sweep(study):
        return None
    rated = [each.picture for each in results.entropy_rate.pictures] if results.entropy_rate else []
    stored = stored_measures.stored(session, rated)
    rates = {id: each.measures.entropy_rate_bound for id, each in stored.items() if each.measures}
    by_depth: dict[int, list[int]] = {}
    for picture in study.pictures:
        if picture.id in rated:
            by_depth.setdefault(picture.bits, []).append(picture.id)
    means = {
        bits: fmean(rates[id] for id in ids)
        for bits, ids in by_depth.items()
        if rates.keys() >= set(ids)
    }
    missing = _why_missing(len(study.pictures) - len(rated))
    return Sweep(machine_rates=rates, machine_means=means, missing=missing)


def _why_missing(pictures: int) -> str:
    if not pictures:
        return ""
    return (
        f"There is no entropy rate yet for {counted(pictures, 'picture')}. A picture needs "
        f"{FEWEST_TRIALS_IN_A_SWEEP} trials at each of two fractions deleted, since fewer give a "
        "bound that is too low."
    )
