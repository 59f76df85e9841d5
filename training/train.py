"""Train the learned predictor: `python -m training.train FOLDER WEIGHTS.npz`.

FOLDER holds photographs. Every twelfth is kept out of training, to report on.
"""

import math
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from pixelguess.pictures.preparing import picture_files
from pixelguess.science.predictors.network import LOGISTICS
from training.examples import Batch, Examples

WIDTH = 256
LAYERS = 4
# Examples cost as much to make as to learn from, so a step mixes fresh batches with earlier ones.
BATCH, FRESH, REPEATED, REMEMBERED = 512, 3, 5, 4000
CROPS = 80
LEARNING_RATE = 3e-3
# The weight of a second task, used only in training: to estimate the grey before it was rounded.
# That says more about each example than its level does. It fades with the learning rate.
UNROUNDED = 0.5
REPORTS = 14


class Network(nn.Module):
    """The twin of `network.network`, with trials along the first axis."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, WIDTH)
        self.up = nn.ModuleList(nn.Linear(WIDTH, 2 * WIDTH, bias=False) for _ in range(LAYERS))
        self.down = nn.ModuleList(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(LAYERS))
        self.last = nn.Linear(WIDTH, 2 * (3 * LOGISTICS + 2))
        nn.init.zeros_(self.last.weight)
        logits, log_scales = [0] * LOGISTICS + [-2, -4], np.linspace(-2.5, -0.5, LOGISTICS)
        start = [*logits, *[0] * LOGISTICS, *log_scales]
        self.last.bias.data = torch.tensor(2 * start, dtype=torch.float32)

    def forward(self, inputs: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            state = self.first(inputs)
            for up, down in zip(self.up, self.down, strict=True):
                gate, value = up(functional.rms_norm(state, [WIDTH], eps=1e-3)).chunk(2, dim=1)
                state = state + down(gate.relu() * value)
        return self.last(state.float())

    def save(self, path: Path) -> None:
        weights = {
            "first": self.first.weight,
            "first_bias": self.first.bias,
            "up": torch.stack([layer.weight for layer in self.up]),
            "down": torch.stack([layer.weight for layer in self.down]),
            "last": self.last.weight.chunk(2)[0],
            "last_bias": self.last.bias.chunk(2)[0],
        }
        np.savez(path, **{name: array.detach().half().numpy() for name, array in weights.items()})


def tensors(batch: Batch) -> list[Tensor]:
    context = batch.context
    arrays = context.base, context.unit, batch.truth, batch.exact, batch.top, batch.copied
    return [torch.from_numpy(context.inputs).bfloat16(), *map(torch.from_numpy, arrays)]


def steps_of(examples: Examples, rng: Generator) -> Iterator[list[Tensor]]:
    remembered: deque[list[Tensor]] = deque(maxlen=REMEMBERED)
    while True:
        fresh = [tensors(examples.batch(BATCH)) for _ in range(FRESH)]
        remembered += fresh
        repeated = [remembered[at] for at in rng.integers(len(remembered), size=REPEATED)]
        yield [torch.cat(parts, dim=-1) for parts in zip(*fresh, *repeated, strict=True)]


def costs(model: nn.Module, batch: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The mean of −ln p of the level, under the mixture that `network` reads, and of the grey."""
    inputs, base, unit, truth, exact, top, copied = batch
    for_level, for_grey = model(inputs.T).T.contiguous().chunk(2)
    between = (truth > 0) & (truth < top)

    def cost(output: Tensor, value: Tensor, width: float) -> Tensor:
        logits, means, log_scales = output.split([LOGISTICS + 2, LOGISTICS, LOGISTICS])
        steepness = torch.exp(-log_scales.clamp(-6, 6)) / unit
        middle, half = (value - base - means * unit) * steepness, steepness * width / 2
        logistics = (
            functional.logsigmoid(middle + half) * (truth < top)
            + functional.logsigmoid(half - middle) * (truth > 0)
            + torch.log(-torch.expm1(-2 * half)) * between
        )
        others = torch.log(width * torch.stack([copied, 1 / (top + 1)]) + 1e-12)
        return -(logits.log_softmax(0) + torch.cat([logistics, others])).logsumexp(0)

    return cost(for_level, truth, 1).mean(), (cost(for_grey, exact, 0.25) * between).mean()


def optimisers(model: Network) -> list[torch.optim.Optimizer]:
    matrices = [model.first.weight, *model.up.parameters(), *model.down.parameters()]
    others = [model.first.bias, *model.last.parameters()]
    return [
        torch.optim.Muon(matrices, LEARNING_RATE, 0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, LEARNING_RATE / 4),
    ]


def pace(step: int, steps: int) -> float:
    """The learning rate's factor: a short rise, a plateau, and a fall over the last two thirds."""
    return min((step + 1) / 50, 1, 1.5 - 1.5 * step / steps)


def fit(supply: Iterator[list[Tensor]], validation: list[Tensor], steps: int) -> Network:
    model, fast = Network(len(validation[0])), torch.compile(costs)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: pace(step, steps))
        for each in optimisers(model)
    ]
    for step in range(1, steps + 1):
        model.zero_grad()
        of_level, of_grey = fast(model, next(supply))
        (of_level + UNROUNDED * pace(step, steps) * of_grey).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.step()
        if step % math.ceil(steps / REPORTS) == 0:
            with torch.no_grad():
                bits = costs(model, validation)[0] / math.log(2)
            print(f"step {step}: {bits:.4f} bits", flush=True)
    return model


def main(folder: Path, weights: Path, steps: int = 24_000, seed: int = 0) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    files = list(picture_files([folder]))
    if len(files) < 2:
        raise typer.BadParameter(f"{folder} must hold at least two photographs")
    validation = tensors(Examples(files[::12], CROPS, rng).batch(20_000))
    del files[::12]
    fit(steps_of(Examples(files, CROPS, rng), rng), validation, steps).save(weights)


if __name__ == "__main__":
    typer.run(main)
