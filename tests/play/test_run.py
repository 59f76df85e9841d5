from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pixelguess.play.assignment import plan_run
from pixelguess.play.balancing import Balance
from pixelguess.play.run import Run
from pixelguess.studies.edition import assemble
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.study_pictures import StudyPicture


def study_of(pictures=4, **design):
    """`pictures` is their number, or each one's tags."""
    rng = np.random.default_rng(0)
    tagged = dict(enumerate([{}] * pictures if isinstance(pictures, int) else pictures, 1))
    ids = list(tagged)
    grids = [
        StudyPicture(rng.integers(16, size=(32, 32), dtype="u1"), None, 4, id, "p", tags=tags)
        for id, tags in tagged.items()
    ]
    design.setdefault("conditions", [{"deleted": 0.5}])
    return assemble(1, Protocol(slug="s", title="t", pictures=ids, **design), grids)


@given(
    st.integers(1, 30), st.integers(1, 4), st.integers(0, 12), st.binary(max_size=8), st.booleans()
)
def test_catch_trials_come_on_top_of_every_blocks_trials(trials, blocks, catch, seed, first):
    study = study_of(trials_per_block=trials, blocks_per_participant=blocks, catch_trials=catch)
    run = Run(study, 1, seed, plan_run(Balance(study), {}), catch_first=first)
    played = [run.trial(number) for number in range(1, run.length + 1)]
    scored = [(trial.block, trial.index) for trial in played if trial.index is not None]
    assert scored == [(block, i) for block in range(1, blocks + 1) for i in range(trials)]
    assert played[catch if first else 0].index == 0
    assert [n for b in range(1, blocks + 1) for n in [b] * len(run.trials_of(b))] == [
        t.block for t in played
    ]
    assert [trial.block for trial in played] == sorted(trial.block for trial in played)
    by_block, caught = run.split(bytes(trial.number for trial in played))
    assert list(caught) == [trial.number for trial in played if trial.index is None]
    assert [played[n - 1].block for block in by_block for n in block] == [b for b, _ in scored]


@given(st.integers(1, 5), st.integers(1, 4), st.integers(1, 5), st.booleans())
def test_cells_stay_level(pictures, conditions, blocks, nested):
    study = study_of(
        pictures,
        conditions=[{"name": str(n), "deleted": 0.2 * n + 0.2} for n in range(conditions)],
        blocks_per_participant=min(blocks, pictures),
        nested=nested,
    )
    usable, balance = Counter(dict.fromkeys(study.cells, 0)), Balance(study)
    for _ in range(40):
        cells = balance.next_run()
        usable.update(cell.id for cell in cells)
        assert nested or len({cell.picture for cell in cells}) == len(cells)
        assert max(usable.values()) - min(usable.values()) <= 2
