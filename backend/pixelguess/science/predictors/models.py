"""A researcher's own model: what it is handed, and what becomes of its answers.

    def model(tile, visible, y, x, bits):
        return probabilities  # 2**bits of them

Every array that it gets is made for that one call, so it can neither reach the truth through one,
nor spoil another trial by writing to it.
"""

import importlib
import inspect
import os
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.bounds.joint import floored
from pixelguess.science.entropy import Floats
from pixelguess.science.predictors.view import Numbers, by_probability
from pixelguess.science.stimuli.masks import Levels

Model = Callable[..., Any]
Probabilities = NDArray[np.float32]
CHECKED_AT_A_TIME = 16
# More than rounding moves a probability, even in half precision.
MOVED_BY = 0.01
SQUEEZED_BELOW = 2.0**-100
_NOT_THE_MODELS = "<frozen", importlib.__file__, f"{Path(__file__).parents[2]}{os.sep}"


@dataclass(frozen=True, eq=False)
class Shown:
    """One trial as it is seen. `visible` marks where the `tile` is true; `y`, `x` is the target.

    Where a coefficient is guessed, the tile is in screen greys, and `candidates` has the patch that
    each level would put at the target. `band` is then the same trial on the grid of coefficients.
    """

    tile: Levels = field(repr=False)
    visible: NDArray[np.bool_] = field(repr=False)
    y: int
    x: int
    bits: int
    candidates: Levels | None = field(default=None, kw_only=True, repr=False)
    band: "Shown | None" = field(default=None, kw_only=True, repr=False)

    @property
    def name(self) -> str:
        return f"the pixel at y={self.y}, x={self.x}"


S = TypeVar("S", bound=Shown)


@dataclass(frozen=True)
class Batched:
    """It can still be called with one trial, as any model can."""

    function: Model
    size: int

    def __call__(self, tile: Levels, visible: Any, y: int, x: int, bits: int, **more: Any) -> Any:
        alone = {name: None if value is None else value[None] for name, value in more.items()}
        planes = tile[None], visible[None]
        return self.function(*planes, np.array([y]), np.array([x]), bits, **alone)[0]


def batched(function: Model, size: int = 64) -> Batched:
    """A model from `function(tiles, visible, y, x, bits)`, which plays up to `size` trials at once.

    `tiles` and `visible` have shape (trials, side, side), `y` and `x` have shape (trials,), and
    `bits` is one number. It gives shape (trials, 2**bits). A few batches are played again in
    other company, to check that each trial is treated by itself.
    """
    if not isinstance(size, int) or size < 1:
        raise ValueError(f"size must be a whole number of at least 1, not {size!r}")
    return Batched(function, size)


def answers(model: Model, trials: Iterable[S]) -> Iterator[tuple[list[S], Probabilities]]:
    """A few trials at a time, in order, with a row of `normalised` probabilities for each."""
    if not callable(model):
        raise ValueError(f"a model is a function of (tile, visible, y, x, bits), not {model!r}")
    function = model.function if isinstance(model, Batched) else model
    size = model.size if isinstance(model, Batched) else CHECKED_AT_A_TIME
    on_screen = _takes_candidates(function)

    def handed(trial: Shown) -> Shown:
        return trial if on_screen else trial.band or trial

    def played(some: Sequence[Shown]) -> Probabilities:
        views = list(map(handed, some))
        if isinstance(model, Batched):
            given = _ask(function, _stacked(views), on_screen, some, (len(some),))
        else:
            pairs = zip(views, some, strict=True)
            given = np.array([_ask(function, vars(v), on_screen, [t], ()) for v, t in pairs])
        return normalised(given, [trial.name for trial in some].__getitem__)

    batches = count(1)
    for _, alike in groupby(trials, lambda trial: _form(handed(trial))):
        while some := list(islice(alike, size)):
            rows = played(some)
            # The 1st, 2nd, 4th and so on: one batch may not show it, and all would double the work.
            if isinstance(model, Batched) and len(some) > 1 and next(batches).bit_count() == 1:
                _check_apart(played, some, rows)
            yield some, rows


def _check_apart(
    played: Callable[[Sequence[Shown]], Probabilities], batch: Sequence[Shown], rows: Probabilities
) -> None:
    """A batch's tiles show each other's answers, so no row may depend on the other trials.

    The batch keeps its shape, so a processor rounds alike. A model that draws at random is let be.
    """
    every_other = [batch[at - at % 2] for at in range(len(batch))]
    moved = np.abs(played(every_other) - rows)[::2].max() > MOVED_BY
    if moved and np.abs(played(batch) - rows).max() < MOVED_BY / 10:
        raise ValueError(
            f"the model's answers for {_named(batch)} depend on the other trials in it, whose "
            "tiles show the truth. It must treat each tile by itself: keep filters and softmaxes "
            "off the first axis, and put a network in evaluation mode"
        )


def _takes_candidates(function: Model) -> bool:
    try:
        return "candidates" in inspect.signature(function).parameters
    except ValueError:  # a compiled function may have no signature
        return False


def _form(view: Shown) -> object:
    return view.tile.shape, view.bits, view.candidates is None or view.candidates.shape


def _stacked(views: Sequence[Shown]) -> dict[str, Any]:
    names = ["tile", "visible", "y", "x", *["candidates"] * (views[0].candidates is not None)]
    stacks = {name: np.array([getattr(view, name) for view in views]) for name in names}
    return {"bits": views[0].bits, "candidates": None} | stacks


def _ask(
    function: Model,
    view: dict[str, Any],
    on_screen: bool,
    trials: Sequence[Shown],
    rows: tuple[int, ...],
) -> Floats:
    more = {"candidates": view["candidates"]} if on_screen else {}
    try:
        given = numbers(
            function(view["tile"], view["visible"], view["y"], view["x"], view["bits"], **more)
        )
    except Exception as error:
        raise ValueError(f"the model failed on {_named(trials)} with {located(error)}") from error
    if given.shape != (wanted := (*rows, 2 ** view["bits"])):
        estimate = given.shape in (rows, view["tile"].shape)
        hint = "; pixelguess.from_estimate turns an estimate into them" * estimate
        raise ValueError(
            f"the model gave shape {given.shape} for {_named(trials)}, but its probabilities must "
            f"have shape {wanted}{hint}"
        )
    return given


def located(error: Exception) -> str:
    """With the line of the researcher's own code that it came through."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_NOT_THE_MODELS)]
    line = f" ({own[0].filename}, line {own[0].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{line}"


def _named(trials: Sequence[Shown]) -> str:
    return "the batch that begins with " * (len(trials) > 1) + trials[0].name


def numbers(given: Any) -> Floats:
    """A copy. `tolist` fetches a tensor from any device, and leaves its gradients behind."""
    plain = given.tolist() if hasattr(given, "detach") else given
    if (array := np.asarray(plain)).dtype.kind not in "biuf":
        raise TypeError(f"it must return real numbers, not {given!r:.60}")
    return array.astype(float)


def normalised(given: NDArray[np.floating], name: Callable[[int], str]) -> Probabilities:
    """Each row is scaled to add up to 1. `name` names a row's trial, for an error."""
    faults = {
        "NaN or infinity": ~np.isfinite(given).all(axis=1),
        "a negative number, as logits have before a softmax,": (given < 0).any(axis=1),
        "zero to every level": ~given.any(axis=1),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise ValueError(f"the model gave {fault} for {name(int(rows.argmax()))}")
    scaled = given / given.max(axis=1, keepdims=True).astype(float)
    shares = scaled / scaled.sum(axis=1, keepdims=True)
    # 32 bits would make zeros of the least, and people would get the credit for ordering those.
    least = shares < SQUEEZED_BELOW
    shares[least] = SQUEEZED_BELOW * (shares[least] / SQUEEZED_BELOW) ** (1 / 40)
    return np.asarray(shares, np.float32)


def guesses_and_costs(given: Probabilities, truth: NDArray[np.integer]) -> tuple[Numbers, Floats]:
    """The floor is only for the costs. In the order of guesses it would tie all unlikely levels."""
    costs = -np.log2(floored(given)[np.arange(len(truth)), truth])
    with np.errstate(divide="ignore"):
        return by_probability(given, truth.astype(np.int16)).guess_numbers, costs
