"""Train the learned predictor: `python -m training.train FOLDER WEIGHTS.npz`.

FOLDER holds photographs. Every twelfth is kept out of training, to report on.
"""

import math
from pathlib import Path

import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.nn import functional

from pixelguess.pictures.preparing import picture_files
from training.examples import Batch, Examples

WIDTH = 160
LAYERS = 4
COMPONENTS = 3
BATCH = 2048
CROPS = 40
LEARNING_RATE = 2.5e-3
REPORTS = 10


class Network(nn.Module):
    """The twin of `network.network`, with trials along the first axis."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, WIDTH)
        self.up = nn.ModuleList(nn.Linear(WIDTH, 2 * WIDTH, bias=False) for _ in range(LAYERS))
        self.down = nn.ModuleList(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(LAYERS))
        self.last = nn.Linear(WIDTH, 3 * COMPONENTS)
        nn.init.zeros_(self.last.weight)
        self.last.bias.data[-COMPONENTS:] = torch.linspace(-2.5, -0.5, COMPONENTS)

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
            "last": self.last.weight,
            "last_bias": self.last.bias,
        }
        np.savez(path, **{name: array.detach().half().numpy() for name, array in weights.items()})


def cross_entropy(model: nn.Module, batch: Batch) -> Tensor:
    """The mean of −log2 p(truth), in bits, under the mixture that `network` reads."""
    context = batch.context
    inputs, base, unit, truth, top = map(
        torch.from_numpy, (context.inputs, context.base, context.unit, batch.truth, batch.top)
    )
    logits, means, log_scales = model(inputs.T).T.contiguous().chunk(3)
    steepness = torch.exp(-log_scales.clamp(-6, 6)) / unit
    middle = (truth - base - means * unit) * steepness
    log_masses = (
        functional.logsigmoid(middle + steepness / 2) * (truth < top)
        + functional.logsigmoid(steepness / 2 - middle) * (truth > 0)
        + torch.log(-torch.expm1(-steepness)) * ((truth > 0) & (truth < top))
    )
    return -(logits.log_softmax(0) + log_masses).logsumexp(0).mean() / math.log(2)


def optimisers(model: Network) -> list[torch.optim.Optimizer]:
    matrices = [model.first.weight, *model.up.parameters(), *model.down.parameters()]
    others = [model.first.bias, *model.last.parameters()]
    return [
        torch.optim.Muon(matrices, LEARNING_RATE, 0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, LEARNING_RATE / 4),
    ]


def pace(step: int, steps: int) -> float:
    """The learning rate's factor: a short rise, a plateau, and a fall over the second half."""
    return min((step + 1) / 50, 1, 2 - 2 * step / steps)


def fit(examples: Examples, validation: Batch, steps: int) -> Network:
    model = Network(len(validation.context.inputs))
    fast = torch.compile(model)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: pace(step, steps))
        for each in optimisers(model)
    ]
    for step in range(1, steps + 1):
        model.zero_grad()
        cross_entropy(fast, examples.batch(BATCH)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.step()
        if step % math.ceil(steps / REPORTS) == 0:
            with torch.no_grad():
                print(f"step {step}: {cross_entropy(model, validation):.4f} bits", flush=True)
    return model


def main(folder: Path, weights: Path, steps: int = 31_500, seed: int = 0) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    files = list(picture_files([folder]))
    if len(files) < 2:
        raise typer.BadParameter(f"{folder} must hold at least two photographs")
    validation = Examples(files[::12], CROPS, rng).batch(50_000)
    del files[::12]
    fit(Examples(files, CROPS, rng), validation, steps).save(weights)


if __name__ == "__main__":
    typer.run(main)
