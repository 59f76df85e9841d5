"""People, the built-in predictors and researchers' models, ranked on the trials that count."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from pixelguess.models.plays import Lookup, Play
from pixelguess.models.pooled import Numbers, Pooled
from pixelguess.models.ranking_schema import ConditionRanking, Standing
from pixelguess.results.added import Added, added
from pixelguess.results.coding import FreshPlayer, no_fresh_trials
from pixelguess.results.predictions import cost_to, guesses_by
from pixelguess.results.result_schema import GroupResult, JointBounds, Summary
from pixelguess.results.study_trials import StudyTrials
from pixelguess.results.trial_table import Chosen
from pixelguess.science.predictors import MODEL, PREDICTORS
from pixelguess.science.predictors.models import guesses_and_costs
from pixelguess.studies.contrast import CONDITION
from pixelguess.studies.edition import StudyCell

PEOPLE = "people"


@dataclass(frozen=True)
class Uploaded:
    id: int
    name: str
    plays: Sequence[Play]


@dataclass(frozen=True)
class Contest:
    """`sample` has the counted trials of one condition and bit depth, which `cell` is one of."""

    trials: StudyTrials
    cell: StudyCell
    sample: Pooled

    def ranked(self, summary: Summary, models: Sequence[Uploaded]) -> ConditionRanking:
        rows = [
            self.people(),
            *(self.built_in(name, summary.groups) for name in PREDICTORS),
            *map(self.uploaded, models),
        ]
        return ConditionRanking(
            condition=self.cell.condition.name,
            quantity=self.cell.board.quantity,
            bits=self.sample.bits,
            trials=len(self.sample.table),
            participants=len(self.sample.table.participants()),
            speaks_for=self.sample.speaks_for,
            rows=sorted(rows, key=_place),
        )

    def people(self) -> Standing:
        table, bets = self.sample.table, self.cell.move.gives_probabilities
        return Standing(
            name=PEOPLE,
            kind="people",
            trials=len(table),
            unplayed_trials=0,
            speaks_for=self.sample.speaks_for,
            upper=self.sample.upper(table["guess_count"]),
            cross_entropy=self.sample.mean_cost(table["bet_cost"]) if bets else None,
        )

    def built_in(self, name: str, groups: Sequence[GroupResult]) -> Standing:
        """What people add to the learned predictor is taken from the results' `groups`."""
        played = self.sample.table[guesses_by(name)] > 0
        fields = _counts(played)
        if played.any():
            own = self.sample.where(played)
            fields |= _as_a_guesser(own, own.table[guesses_by(name)])
            if PREDICTORS[name].gives_probabilities:
                fields["cross_entropy"] = own.mean_cost(own.table[cost_to(name)])
        this = MODEL.name, CONDITION, self.cell.condition.name, self.sample.bits
        for group in groups:
            if (name, group.by, group.value, group.bits) == this:
                fields |= {field: getattr(group, field) for field in JointBounds.model_fields}
        return Standing(name=name, kind="built-in", **fields)

    def uploaded(self, model: Uploaded, fresh: FreshPlayer = no_fresh_trials) -> Standing:
        played, given = Lookup(model.plays, self.sample.bits).find(self.sample.table)
        fields = _counts(played)
        if played.any():
            own = self.sample.where(played)
            guess_numbers, costs = guesses_and_costs(given, own.table["truth"])
            fields |= _as_a_guesser(own, guess_numbers)
            fields["cross_entropy"] = own.mean_cost(costs)
            fields |= added(self.trials, own.table, given.astype(float), fresh).bounds
        return Standing(name=model.name, kind="uploaded", model=model.id, **fields)

    def added_to(self, model: Uploaded) -> Added:
        played, given = Lookup(model.plays, self.sample.bits).find(self.sample.table)
        if not played.any():
            return Added(JointBounds(), {})
        return added(self.trials, self.sample.table.where(played), given.astype(float))


def contests(trials: StudyTrials, kind: str) -> Iterator[Contest]:
    """Those in which a trial counts, in the order of the conditions."""
    study, table = trials.study, trials.table()
    table = table.where(table.counts & (table["simulated"] == (kind == "simulated")))
    places = {condition.name: at for at, condition in enumerate(study.protocol.conditions)}

    def group(cell: StudyCell) -> tuple[int, int]:
        return places[cell.condition.name], cell.board.bits

    for (_, bits), alike in groupby(sorted(study.cells.values(), key=group), group):
        cells = list(alike)
        if own := table.where(np.isin(table["cell"], [cell.id for cell in cells])):
            yield Contest(trials, cells[0], Pooled(own, bits))


def rank(
    trials: StudyTrials, kind: str, summary: Summary, models: Sequence[Uploaded]
) -> list[ConditionRanking]:
    """`summary` is the study's results for this kind of participant."""
    return [contest.ranked(summary, models) for contest in contests(trials, kind)]


def _place(row: Standing) -> tuple[bool, float]:
    """By the paired difference, which is fair also to one that has played only some trials."""
    return not row.trials, -row.difference.estimate if row.difference else 0


def _counts(played: Chosen) -> dict[str, Any]:
    return {"trials": int(played.sum()), "unplayed_trials": int((~played).sum())}


def _as_a_guesser(sample: Pooled, guess_numbers: Numbers) -> dict[str, Any]:
    return {
        "upper": sample.upper(guess_numbers),
        "difference": sample.people_minus(guess_numbers),
        "speaks_for": sample.speaks_for,
    }
