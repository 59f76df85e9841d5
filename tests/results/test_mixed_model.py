"""The manual's mixed model, fitted by R's lme4 to an export."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from pixelguess.database import bulk
from pixelguess.database.engine import table_of, transaction
from pixelguess.database.tables import Guess
from pixelguess.play import balancing
from pixelguess.play.run import load_runs
from pixelguess.studies import lifecycle
from pixelguess.studies.edition import load
from tests.support import missing
from tests.support.lab import photograph

PEOPLE, SCENES = 16, 12
COLUMNS = "participant_id", "trial", "attempt", "level", "correct", "ends_trial", "stored_at"


def guesses(study, runs):
    """Inversion lowers the odds of a hit, by an amount that varies by person and by scene."""
    rng, scenes = np.random.default_rng(0), sorted(set(study.scenes.values()))
    by_scene = dict(zip(scenes, rng.normal(0, 0.6, (SCENES, 2)), strict=True))
    for run, by_person in zip(runs, rng.normal(0, 0.6, (PEOPLE, 2)), strict=True):
        for trial in map(run.trial, range(1, run.length + 1)):
            picture = run.blocks[trial.block - 1].cell.picture
            inverted = int(picture.tags["version"] == "inverted")
            odds = np.exp(1 - inverted + (by_person + by_scene[study.scenes[picture]])[inverted])
            count = min(rng.geometric(odds / (1 + odds)), 16)
            for attempt in range(1, count + 1):
                level, right = (trial.truth + count - attempt) % 16, bool(attempt == count)
                yield run.participant, trial.number, attempt, int(level), right, right, 1.8e9


@pytest.mark.slow
def test_a_contrast_agrees_with_the_mixed_model_on_each_trials_code_length(
    sqlite_lab, tmp_path, monkeypatch
):
    monkeypatch.setattr(balancing, "random", random.Random(0))
    lab, program = sqlite_lab, shutil.which("Rscript") or missing("R")
    slug = lab.study(
        pictures=[lab.upload(photograph(seed, 64), size=32) for seed in range(SCENES)],
        versions=["inverted"],
        conditions=[{"deleted": 0.1}],
        contrasts=[{"by": "version", "a": "original", "b": "inverted"}],
        blocks_per_participant=SCENES,
        trials_per_block=12,
    )
    for _ in range(PEOPLE):
        lab.join(slug)
    with transaction(lab.engine) as session:
        study = load(session, lifecycle.touch(session, lifecycle.find(session, slug).id))
        rows = list(guesses(study, load_runs(session, study).values()))
        bulk.add(session.connection(), table_of(Guess), COLUMNS, rows)
    [contrast] = lab.results(slug)["contrasts"]

    (tmp_path / "trials.csv").write_bytes(lab.request("GET", f"/studies/{slug}/trials.csv").content)
    manual = (Path(__file__).parents[2] / "docs/comparing.md").read_text()
    (tmp_path / "model.R").write_text(re.findall("```r\n(.*?)```", manual, re.DOTALL)[0])
    done = subprocess.run([program, "model.R"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    estimate, error = map(float, done.stdout.split()[-2:])

    ours, t = contrast["difference_unassisted"], stats.t.ppf(0.975, SCENES - 1)
    # The model has no correction for small samples, and takes every trial to be equally noisy.
    assert ours["estimate"] == pytest.approx(estimate, abs=0.01)
    assert (ours["high"] - ours["estimate"]) / t == pytest.approx(error, rel=0.2)
    assert contrast["difference"]["estimate"] == pytest.approx(estimate, abs=error)
