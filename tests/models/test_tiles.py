"""An archive gives back the tiles that the server sent."""

import csv
import hashlib
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

import pixelguess as pg
from pixelguess.exports.recompute import recompute
from tests.models.played import archive_of, even, play
from tests.support.lab import checked, png

CONDITIONS = [
    {"name": "noise", "deleted": 0.3},
    {"name": "black", "deleted": 0.1, "fill": "black", "annulus": True},
    {"name": "window", "deleted": 0.1, "window": 3},
    {"name": "hole", "hole": 2},
    {"name": "region", "deleted": 0.1, "targets": "region"},
    {"name": "uncovering", "game": "uncovering"},
    {"name": "bets", "deleted": 0.1, "game": "betting"},
    {"name": "next bets", "game": "betting", "uncover": True},
    {"name": "haar", "basis": "haar"},
    {"name": "dct", "basis": "dct"},
]


@pytest.fixture(scope="module")
def games(sqlite_lab):
    """Two runs on each game, of which one stops on its third trial."""
    lab, sent, picture = sqlite_lab, {}, sqlite_lab.upload(size=48, bits=3)
    region = png(255 * (np.indices((48, 48))[0] < 20))
    checked(lab.request("PUT", f"/pictures/{picture}/region", content=region))
    slug = lab.study(pictures=[picture], conditions=CONDITIONS, trials_per_block=4)
    for trials in [4] * len(CONDITIONS) + [2] * len(CONDITIONS):
        play(lab, slug, trials, sent)
    lab.work()
    return slug, archive_of(lab, slug), sent, lab.levels(picture)


def test_every_game_is_as_it_was_sent(games):
    _, archive, sent, levels = games
    trials = list(pg.tiles(archive))
    assert {trial.condition for trial in trials} == {each["name"] for each in CONDITIONS}
    assert sent.keys() <= {(trial.participant, trial.number) for trial in trials}
    for trial in trials:
        assert not trial.visible[trial.y, trial.x]
        assert trial.guesses[-1] == trial.truth
        if trial.band is None:
            assert (trial.tile == levels)[trial.visible].all()
            assert trial.truth == levels[trial.y, trial.x]
        if not (seen := sent.get((trial.participant, trial.number))):
            assert trial.condition in ("uncovering", "next bets")
            assert trial.machine_guesses == len(trial.guesses)
            continue
        assert np.array_equal(trial.tile, seen["tile"])
        assert (trial.y, trial.x, trial.bits) == seen["place"]
        assert (b"" if trial.candidates is None else trial.candidates.tobytes()) == seen[
            "candidates"
        ]
        assert trial.stakes == seen.get("stakes")
        if "misses" in seen:
            assert trial.guesses[: -trial.machine_guesses] == seen["misses"]
        elif not trial.stakes:
            assert (trial.guesses, trial.machine_guesses) == (seen["guesses"], 0)


def test_visible_marks_all_that_is_true(sqlite_lab, games):
    slug, archive, *_ = games
    counted = [row for row in sqlite_lab.table(slug, "trials") if row["counted"] == "TRUE"]
    columns = ("participant", "trial", "guess_count", "known_pixels")
    assert [
        [t.participant, t.number, len(t.guesses), (t.band or t).visible.sum()]
        for t in pg.tiles(archive)
    ] == [[int(row[name]) for name in columns] for row in counted]


def test_a_model_is_handed_its_own_arrays_and_the_band_unless_it_asks_for_candidates(games):
    archive, handed = games[1], []

    def vandal(tile, visible, y, x, bits):
        handed.append(tile.copy())
        assert (tile.base, visible.base, tile.max() < 2**bits) == (None, None, True)
        tile[:], visible[:] = 0, True
        return np.ones(2**bits)

    def looking(tiles, visible, y, x, bits, candidates):
        # A batch that is played again begins with one trial twice.
        if len(y) < 2 or not all(np.array_equal(*each[:2]) for each in (tiles, y, x)):
            handed.extend(tiles.copy())
        assert candidates is None or candidates.shape == (len(tiles), 8, 8, 8)
        return np.ones((len(tiles), 2**bits))

    rows = pg.benchmark(archive, vandal)
    assert [row["condition"] for row in rows] == [each["name"] for each in CONDITIONS]
    assert [row["cross_entropy"]["estimate"] for row in rows] == pytest.approx([3] * len(rows))
    assert pg.benchmark(archive, pg.batched(looking, 5)) == rows
    trials = list(pg.tiles(archive))
    expected = [(trial.band or trial).tile for trial in trials] + [trial.tile for trial in trials]
    assert len(handed) == len(expected) == 2 * sum(row["trials"] for row in rows)
    assert all(map(np.array_equal, handed, expected))


def test_a_fault_names_its_trial(games):
    first = next(pg.tiles(games[1]))
    with pytest.raises(ValueError, match=f"NaN.* trial 1 of participant {first.participant}$"):
        pg.benchmark(games[1], lambda *_: np.full(8, np.nan))


def test_nested_blocks_catch_trials_and_who_counts(sqlite_lab):
    lab, sent = sqlite_lab, {}
    conditions = [{"name": "few", "deleted": 0.05}, {"name": "many", "deleted": 0.5}]
    slug = lab.study(conditions=conditions, blocks_per_participant=2, nested=True, catch_trials=1)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 1})
    with pytest.raises(ValueError, match=r"no counted trial of a person\. .* simulated=True"):
        pg.benchmark(archive_of(lab, slug), even)
    lab.join(slug)
    kept, excluded = play(lab, slug, sent=sent), play(lab, slug)
    path = f"/studies/{slug}/participants/{excluded.id}/exclusion"
    checked(lab.request("PUT", path, json={"excluded": True, "reason": "A test"}))
    trials = list(pg.tiles(archive := archive_of(lab, slug)))
    assert [(t.participant, t.number) for t in trials] == [(kept.id, n) for n in range(2, 12)]
    assert all(np.array_equal(t.tile, sent[kept.id, t.number]["tile"]) for t in trials)
    assert len(list(pg.tiles(archive, simulated=True))) == 10


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("releases/*/archive.zip")))
def test_earlier_archives(path):
    with zipfile.ZipFile(path) as archive:
        [name] = [name for name in archive.namelist() if "table-trials" in name]
        rows = list(csv.DictReader(io.StringIO(archive.read(name).decode())))
    columns = ("participant", "trial", "y", "x", "truth", "guess_count", "known_pixels")
    counted = [r for r in rows if r["counted"].upper() == r["solved"].upper() == "TRUE"]
    now, found = recompute(path).summaries, set()
    for kind, summary in now.items():
        trials = list(pg.tiles(path, kind == "simulated")) if summary.participants else []
        assert len(trials) == sum(cell.trials for cell in summary.cells)
        found |= {
            (
                t.participant,
                t.number,
                t.y,
                t.x,
                t.truth,
                len(t.guesses),
                (t.band or t).visible.sum(),
            )
            for t in trials
        }
    assert counted
    assert {tuple(int(row[name]) for name in columns) for row in counted} <= found


def test_the_first_releases_tiles_are_those_that_its_own_code_drew():
    path = Path(__file__).parents[1] / "releases/0001/archive.zip"
    drawn = b"".join(trial.tile.tobytes() for trial in pg.tiles(path, simulated=True))
    assert hashlib.sha256(drawn).hexdigest().startswith("4ca373f6db105d6c92c1b9e8f0eec2c3")
    with pytest.warns(UserWarning, match="only simulated trials"):
        assert not list(pg.tiles(path))


def test_what_is_no_archive_is_refused(tmp_path):
    (path := tmp_path / "trials.csv").write_text("participant\n")
    with pytest.raises(ValueError, match="not a whole pixelguess archive"):
        next(pg.tiles(path))
