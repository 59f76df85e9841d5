"""What people add to a model: a code that uses its probabilities and their answers together.

The order in which a person tries levels depends on what they see, and not on the truth, so a
decoder who had the same person to ask could use it. At guess j the model alone says that level g_j
is right with log-odds

    z_j = ln p(g_j) − ln Σ p(levels not among g_1 … g_j)

and the person's choice shifts that to z_j + a_j + b_j·z_j. A bet q is pooled with the model as
p^α·q^β. With no shift a trial costs what it costs the model, and what the shift saves is what
people add. The method is ours.

The model is first tempered, and then takes the person's place and shifts its own odds. Otherwise
someone who only repeated its order of guesses would get the credit for curing its calibration.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from pixelguess.science.entropy import Counts, Floats

# No level's probability is less, since a model may give zeros. A trial costs at most 20 bits.
FLOOR = 2.0**-20
# Before tempering it is lower, or an overconfident model would lose its order of unlikely levels.
RAW_FLOOR = 2.0**-126
FOLDS = 5
NOT_TRIED = -1
# Where a model's cost is measured, to be interpolated between. Near 0 it can bend sharply.
POWERS = 4 * np.linspace(0, 1, 49) ** 3
# In nats. While there are few trials, they hold the model as it is and the person's shifts near 0.
MODEL_RIDGE, PERSON_RIDGE = 4, 1
# In bits. A code fitted to n trials can miss a gain of about this over n.
MISSED = 10
# Of the six shifts of a guess, its a and its b. Later guesses share the last.
_A, _B = np.minimum(np.arange(256), 3), 4 + np.minimum(np.arange(256), 1)
LN2 = float(np.log(2))


@dataclass(frozen=True)
class Trials:
    """One row for each trial, and in `probabilities` and `answers` one column for each level.

    Trials with the same `pixel` may share their truth, so none is fitted to the others.
    """

    probabilities: Floats
    answers: NDArray[np.int16]
    truth: Counts
    pixel: Counts

    def __len__(self) -> int:
        return len(self.truth)

    def where(self, chosen: NDArray[np.bool_]) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def folds(self) -> Counts:
        """By a hash, since targets can lie on a lattice."""
        return np.asarray((self.pixel.astype(np.int64) * 2654435761 >> 16) % FOLDS)

    def choices(self) -> "Choices":
        raise NotImplementedError


class Guesses(Trials):
    """`answers` has the levels that the person tried, in order, and then `NOT_TRIED`.

    If they stopped short of the truth, the model pays for the levels that are left.
    """

    @classmethod
    def of_the_model(cls, trials: Trials) -> Self:
        """Most probable first, up to the truth."""
        order = np.argsort(-trials.probabilities, kind="stable").astype(np.int16)
        hit = order == trials.truth[:, None]
        order[hit.cumsum(axis=1) > hit] = NOT_TRIED
        return cls(trials.probabilities, order, trials.truth, trials.pixel)

    def choices(self) -> "Choices":
        """Each guess is right or wrong, but for that of the last level left, which is free."""
        tried = self.answers[:, :-1]
        given = np.take_along_axis(self.probabilities, tried, axis=1)
        trial, before = np.nonzero(tried != NOT_TRIED)
        odds = np.log(given[trial, before] / (1 - given.cumsum(axis=1)[trial, before]))
        shift = np.arange(6)[:, None]
        features = (shift == _A[before]) + (shift == _B[before]) * odds
        return _Hits(trial, odds, features, tried[trial, before] == self.truth[trial])


class Bets(Trials):
    """`answers` has the stakes, all above zero. A row of zeros stands for a bet never made."""

    def choices(self) -> "Choices":
        trial = np.flatnonzero(self.answers[:, 0])
        logs = np.log(np.stack([self.probabilities[trial], self.answers[trial]]))
        return _Levels(trial, logs[0], logs, self.truth[trial])


@dataclass(frozen=True)
class Choices:
    """What is coded: outcomes whose log-odds are `offset` plus `shifts` times the `features`."""

    trial: Counts
    offset: Floats
    features: Floats
    outcome: NDArray[Any]

    def odds(self, shifts: Floats) -> Floats:
        return np.asarray(self.offset + np.tensordot(shifts, self.features, 1))

    def nats(self, odds: Floats) -> Floats:
        raise NotImplementedError

    def derivatives(self, odds: Floats) -> tuple[Floats, Floats]:
        """The first and second, of the sum of `nats` by the shifts."""
        raise NotImplementedError


class _Hits(Choices):
    def nats(self, odds: Floats) -> Floats:
        return np.asarray(np.log1p(np.exp(-abs(odds))) + odds * ((odds > 0) * 1.0 - self.outcome))

    def derivatives(self, odds: Floats) -> tuple[Floats, Floats]:
        chance, features = expit(odds), self.features
        return features @ (chance - self.outcome), features * (chance - chance**2) @ features.T


class _Levels(Choices):
    def nats(self, odds: Floats) -> Floats:
        return np.asarray(-log_softmax(odds, axis=1)[np.arange(len(odds)), self.outcome])

    def derivatives(self, odds: Floats) -> tuple[Floats, Floats]:
        chances = np.exp(log_softmax(odds, axis=1))
        centred = self.features - np.vecdot(self.features, chances)[..., None]
        slope = -centred[:, np.arange(len(odds)), self.outcome].sum(axis=1)
        return slope, np.tensordot(centred * chances, centred, ((1, 2), (1, 2)))


class Costs(NamedTuple):
    """In bits, for each trial. With the person it costs `alone` less `saved`."""

    tempered: Floats
    alone: Floats
    saved: Floats


@dataclass(frozen=True)
class Code:
    """The model's probabilities are raised to `power`, then shifted by `own` and by the `person`.

    A guesser's shifts are a_1, a_2, a_3, a_later, b_1 and b_later. A bettor's are α − 1 and β.
    """

    power: float
    own: list[float]
    person: list[float]

    def costs(self, trials: Trials) -> Costs:
        first = tempered(trials.probabilities, self.power)
        second, truth = calibrated(first, self.own), (np.arange(len(trials)), trials.truth)
        made = replace(trials, probabilities=second).choices()
        saved = made.nats(made.offset) - made.nats(made.odds(np.array(self.person)))
        by_trial = np.bincount(made.trial, saved, len(trials)) / LN2
        return Costs(-np.log2(first[truth]), -np.log2(second[truth]), by_trial)


def fit(trials: Trials) -> list[Code]:
    """A code for each fold, fitted to the others. So none is flattered by the truths it codes."""
    by_power, folds = costs_by_power(trials.probabilities, trials.truth), trials.folds
    outside = folds != np.arange(FOLDS)[:, None]
    return [_code(trials.where(others), _best_power(by_power @ others)) for others in outside]


def _code(trials: Trials, power: float) -> Code:
    first = replace(trials, probabilities=tempered(trials.probabilities, power))
    own = _best_shifts(Guesses.of_the_model(first).choices(), MODEL_RIDGE)
    second = replace(trials, probabilities=calibrated(first.probabilities, own))
    return Code(power, own, _best_shifts(second.choices(), PERSON_RIDGE))


def costs(codes: list[Code], trials: Trials) -> Costs:
    """Each trial by the code of its fold."""
    found, folds = np.empty((len(Costs._fields), len(trials))), trials.folds
    for fold, code in enumerate(codes):
        found[:, folds == fold] = code.costs(trials.where(folds == fold))
    return Costs(*found)


def floored(probabilities: ArrayLike, floor: float = FLOOR) -> Floats:
    """Each row as shares of its sum, with the floor."""
    given = np.asarray(probabilities, float)
    raised = np.maximum(given, floor * given.sum(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def tempered(probabilities: ArrayLike, power: float) -> Floats:
    return floored(floored(probabilities, RAW_FLOOR) ** power)


def calibrated(probabilities: Floats, shifts: list[float]) -> Floats:
    """What the probabilities become when the model's own guesses have these shifts."""
    order, before = np.argsort(-probabilities, kind="stable"), slice(probabilities.shape[1] - 1)
    given = np.take_along_axis(probabilities, order, axis=1)
    odds = np.log(given / (1 - given.cumsum(axis=1)).clip(FLOOR / 2))[:, before]
    hit = np.ones_like(given)
    hit[:, before] = expit(np.take(shifts, _A[before]) + (1 + np.take(shifts, _B[before])) * odds)
    hit[:, 1:] *= (1 - hit[:, before]).cumprod(axis=1)
    np.put_along_axis(given, order, hit, axis=1)
    return floored(given)


def costs_by_power(probabilities: ArrayLike, truth: Counts) -> Floats:
    """Each trial's cost in bits to the tempered model, with a row for each of the `POWERS`."""
    logs = np.log(floored(probabilities, RAW_FLOOR).T, dtype=np.float32, order="C")
    own = logs[truth, np.arange(len(truth))]
    nats = [np.log(np.exp(p * logs).sum(axis=0)) - p * own for p in POWERS.tolist()]
    return np.asarray(np.minimum(nats, -np.log(FLOOR)) / LN2, float)


def _best_power(bits: Floats) -> float:
    curve = CubicSpline(POWERS, LN2 * bits + MODEL_RIDGE * (POWERS - 1) ** 2)
    candidates = np.append(curve.derivative().roots(extrapolate=False), POWERS[[0, -1]])
    return float(candidates[curve(candidates).argmin()])


def _best_shifts(made: Choices, penalty: float) -> list[float]:
    ridge = penalty * np.eye(len(made.features))
    found = minimize(  # type: ignore[call-overload]
        lambda shifts: made.nats(made.odds(shifts)).sum() + shifts @ ridge @ shifts,
        np.zeros(len(ridge)),
        method="trust-exact",
        jac=lambda shifts: made.derivatives(made.odds(shifts))[0] + 2 * ridge @ shifts,
        hess=lambda shifts: made.derivatives(made.odds(shifts))[1] + 2 * ridge,
    )
    return list((found.x * _trust(made, made.odds(found.x), ridge)).tolist())


def _trust(made: Choices, odds: Floats, ridge: Floats) -> float:
    """James and Stein's factor, which is 0 for a fit that gains no more than chance would."""
    curvature = made.derivatives(odds)[1]
    by_chance = np.trace(np.linalg.solve(curvature + 2 * ridge, curvature)) / 2
    gain = made.nats(made.offset).sum() - made.nats(odds).sum()
    return float(1 - by_chance / gain) if gain > by_chance else 0
