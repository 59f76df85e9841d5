import numpy as np
import pytest
from sqlalchemy import text

import pixelguess as pg
from benchmarks.populations import Population, edges, impressions
from benchmarks.tighter import accuracy, panel_coverage
from pixelguess.exports.recompute import recompute
from tests.support.scenes import demo_levels


def places(guest, trials=5, order=None):
    seen = []
    for _ in range(trials):
        seen.append((guest.trial["x"], guest.trial["y"]))
        guest.solve(order)
    return seen


def test_each_three_arrivals_share_their_pixels_and_no_others(lab):
    slug = lab.study(conditions=[{"panel": 3}])
    lab.post(f"/studies/{slug}/simulated", {"participants": 1})
    seen = [tuple(places(lab.join(slug))) for _ in range(7)]
    assert [seen.index(own) for own in seen] == [0, 0, 0, 3, 3, 3, 6]
    [cell] = lab.results(slug)["cells"]
    assert (cell["trials"], cell["panel"]["panels"], cell["panel"]["trials"]) == (35, 2, 10)
    assert (cell["participants"], cell["interval_over"]) == (7, "trials")


@pytest.mark.parametrize("how", ["excluded", "withdrawn", "abandoned"])
def test_a_freed_seat_is_taken_by_the_next_arrival(lab, how):
    slug = lab.study(conditions=[{"panel": 2}])
    leaver, stayer = lab.join(slug), lab.join(slug)
    seen = places(stayer)
    places(leaver, 2)
    assert lab.results(slug)["cells"][0]["panel"]["trials"] == 3  # with the one on screen
    if how == "excluded":
        path = f"/studies/{slug}/participants/{leaver.id}/exclusion"
        lab.request("PUT", path, json={"excluded": True, "reason": "asked to be"})
    elif how == "withdrawn":
        lab.http.post(leaver.withdrawal_link)
    else:
        with lab.engine.begin() as connection:
            connection.execute(text(f"UPDATE participant SET seen_at = 0 WHERE id = {leaver.id}"))
            connection.execute(
                text(f"UPDATE guess SET stored_at = 0 WHERE participant_id = {leaver.id}")
            )
    assert bool(lab.results(slug)["cells"][0]["panel"]) == (how == "abandoned")
    assert places(lab.join(slug)) == seen != places(lab.join(slug))
    panel = lab.results(slug)["cells"][0]["panel"]
    assert (panel["panels"], panel["trials"]) == (1, 5)


def test_the_panel_follows_its_majority_across_blocks_and_catch_trials(lab, tmp_path):
    design = {"blocks_per_participant": 2, "catch_trials": 3, "trials_per_block": 12}
    slug = lab.study(pictures=[lab.upload(), lab.upload()], conditions=[{"panel": 3}], **design)
    for order in (range(16), None, None):
        guest = lab.join(slug)
        guest.finish(order)
        path = f"/studies/{slug}/participants/{guest.id}/exclusion"
        lab.request("PUT", path, json={"excluded": False, "reason": "a trusted observer"})
    results = lab.results(slug)
    (tmp_path / "a.zip").write_bytes(lab.request("GET", f"/studies/{slug}/archive.zip").content)
    found = recompute(tmp_path / "a.zip")
    assert not any(found.differences.values())
    assert found.summaries["person"].model_dump()["cells"] == results["cells"]
    for id in (guest.id - 2, guest.id - 1):
        path = f"/studies/{slug}/participants/{id}/exclusion"
        lab.request("PUT", path, json={"excluded": True, "reason": "to see one alone"})
    for cell, alone in zip(results["cells"], lab.results(slug)["cells"], strict=True):
        assert cell["panel"]["histogram"] == alone["histogram"]
        assert cell["panel"]["upper"] == pytest.approx(alone["upper"])
        machine, once = (c["predictors"]["learned"] for c in (cell, alone))
        assert machine["cross_entropy"] == pytest.approx(once["cross_entropy"])
        assert machine["upper"]["estimate"] == pytest.approx(once["upper"]["estimate"])
    pooled = pg.bounds(np.sum([cell["panel"]["histogram"] for cell in results["cells"]], axis=0))
    assert results["conditions"][0]["panel_upper"]["mean"] == pytest.approx(pooled.upper.estimate)


@pytest.mark.parametrize("panels", [1, 6])
def test_every_interval_of_a_panel_cell_covers(panels):
    rng, levels = np.random.default_rng(0), demo_levels()[:80, :80]
    crowd = Population(levels, impressions(levels, edges, rng), rng)
    for name, found in panel_coverage(crowd, panels, runs=500).items():
        assert accuracy(found).coverage >= 0.92, name
