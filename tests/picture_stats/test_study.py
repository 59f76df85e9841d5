import math
from dataclasses import replace

import numpy as np
import pytest

import pixelguess as pg
from pixelguess.database.tables import Measurement
from pixelguess.figures.study.measures import machines, measures
from pixelguess.picture_stats.machine_measures import machine_measures
from pixelguess.picture_stats.overview import Overview, scatters
from pixelguess.science.predictors import PREDICTORS
from tests.support.jobs import due, page, work
from tests.support.lab import photograph

CONDITIONS = [
    {"name": "half", "deleted": 0.5},
    {"name": "few", "deleted": 0.1},
    {"name": "next", "game": "uncovering"},
    {"name": "bets", "game": "betting", "deleted": 0.1},
]


def statuses(lab, pictures):
    work(lab.engine, Measurement, pictures)
    return sorted(lab.get(f"/pictures/{id}/measures")["status"] for id in pictures)


def test_a_picture_is_measured_once_its_cell_has_a_guess_and_play_has_a_lull(lab):
    pictures = [lab.upload(size=32, bits=3) for _ in range(2)]
    guest = lab.join(lab.study(pictures=pictures, blocks_per_participant=2))
    assert statuses(lab, pictures) == ["not started"] * 2
    guest.solve()
    lab.work()
    guest.solve()
    assert statuses(lab, pictures) == ["not started"] * 2
    lab.work()
    assert statuses(lab, pictures) == ["done", "not started"]
    guest.finish()
    lab.work()
    assert statuses(lab, pictures) == ["done", "done"]

    levels, found = (
        lab.levels(pictures[0]),
        lab.get(f"/pictures/{pictures[0]}/measures")["measures"],
    )
    assert found["entropy_rate_bound"] == pg.entropy_rate_bound(levels, 3)
    assert found["spatial_entropy"] == pg.spatial_entropy(levels)
    assert found["cross_entropy"] == pg.score(levels, "learned", 3).cross_entropy
    assert found["predictors"]["median"] == pg.score(levels, "median", 3).upper.estimate
    assert found["reads_low"] == []


def test_an_owner_can_ask_for_the_measures_and_again_if_they_failed(lab):
    picture = lab.upload(size=32)
    path = f"/pictures/{picture}/measures"
    assert lab.post(path)["status"] == "queued"
    work(lab.engine, Measurement, [])
    assert (lab.get(path)["status"], lab.get(path)["error"]) == ("failed", "left by another test")
    assert lab.post(path)["status"] == "queued"
    assert statuses(lab, [picture]) == ["done"]
    assert lab.post(path)["status"] == "done"
    assert lab.request("DELETE", f"/pictures/{picture}").status_code == 204


def test_a_new_predictor_measures_the_stored_pictures_unaided(new_lab, monkeypatch):
    with new_lab() as lab:
        picture = lab.upload(size=32, bits=2)
        slug, path = lab.study(pictures=[picture]), f"/pictures/{picture}/measures"
        lab.join(slug).finish()
        lab.work()
        assert statuses(lab, [picture]) == ["done"]
        before = lab.get(path)["measures"]

        monkeypatch.setitem(PREDICTORS, "twin", replace(PREDICTORS["mode"], name="twin"))
        assert (lab.get(path)["status"], lab.get(path)["measures"]) == ("queued", None)
        for address in (path, f"/studies/{slug}/measures"):
            assert "The machines " in page(lab, address)
        assert statuses(lab, [picture]) == ["done"]
        before["predictors"]["twin"] = before["predictors"]["mode"]
        assert lab.get(path)["measures"] == before
        [shown] = lab.get(f"/studies/{slug}/measures")["pictures"]
        assert "twin predictor" in [each["label"] for each in shown["measures"]]

        monkeypatch.setitem(PREDICTORS, "twin", replace(PREDICTORS["twin"], version=2))
        assert due(lab.engine, Measurement) == [picture]
        assert statuses(lab, [picture]) == ["done"]
        monkeypatch.setattr("pixelguess.picture_stats.machine_measures.METHOD", -1)
        assert due(lab.engine, Measurement) == [picture]


def test_measures_that_read_low_on_noise_are_marked():
    noise = np.random.default_rng(0).integers(32, size=(32, 32), dtype=np.uint8)
    found = machine_measures(noise, 5)
    assert found.reads_low == ["spatial_entropy", "serial_entropy"]
    assert max(found.spatial_entropy, found.serial_entropy) < 4.5 < found.entropy_rate_bound


def play(guest):
    bets = guest.state["tile"]["move"] == "bet"
    while guest.state["state"] == "playing":
        if bets:
            guest.guess(0, stakes=[1096, 1000, 1000, 1000])
        else:
            guest.solve()


def test_each_measure_stands_under_the_quantity_that_it_bounds(lab):
    picture = lab.post("/pictures/fractals", {"size": 32, "bits": 2})["id"]
    slug = lab.study(pictures=[picture], conditions=CONDITIONS, trials_per_block=50)
    for _ in CONDITIONS:
        play(lab.join(slug))
    results = lab.results(slug)
    work(lab.engine, Measurement, [picture])
    found = lab.get(f"/studies/{slug}/measures")
    [shown] = map(Overview.model_validate, found["pictures"])
    assert found["condition"] == "few"
    assert {m.label for m in shown.measures if m.quantity == "entropy rate"} == {
        *("people, next (in raster order)", "people, deletion sweep", "learned code", "calculated"),
        "people, next (in raster order) + model",
        *(f"{name} entropy" for name in ("spatial", "serial", "first-order")),
    }
    cells = {cell["condition"]: cell for cell in results["cells"]}
    assert shown.bound_under("few").value == cells["few"]["upper_assisted"]["estimate"]
    assert shown.bound_under("bets").high == cells["bets"]["cross_entropy"]["high"]
    [rate] = results["entropy_rate"]["pictures"]
    assert shown.find("sweep").value == rate["upper"]["estimate"]
    for each in shown.measures:
        count = each.value * 32**2 * math.log10(2) if each.quantity == "entropy rate" else None
        assert each.meaningful_pictures_log10 == pytest.approx(count)

    drawn = {
        axes.get_xlabel().split(" (")[0].lower(): sorted(
            bar.lines[0].get_xdata()[0] for bar in axes.containers
        )
        for axes in measures.figure((shown, False)).axes
    }
    assert drawn == {
        quantity: sorted(m.value for m in shown.measures if m.quantity == quantity)
        for quantity in ("erasure entropy", "entropy rate")
    }
    [rehearsed] = lab.get(f"/studies/{slug}/measures", simulated=True)["pictures"]
    assert {each["source"] for each in rehearsed["measures"]} == {"machine", "calculated"}


def test_peoples_bound_is_set_against_each_machine_across_pictures(lab):
    pictures = [lab.upload(photograph(n), size=32, bits=4 - n // 3) for n in range(4)]
    slug = lab.study(pictures=pictures, blocks_per_participant=4, trials_per_block=10)
    figures = [
        f"/studies/{slug}/measures/machines",
        f"/studies/{slug}/pictures/{pictures[0]}/measures",
    ]
    empty = [lab.request("GET", f"{figure}.svg") for figure in figures]
    lab.join(slug).finish()
    people = [cell["upper_assisted"]["estimate"] for cell in lab.results(slug)["cells"][:3]]
    assert statuses(lab, pictures) == ["done"] * 4
    codes = [pg.entropy_rate_bound(lab.levels(id), 4) for id in pictures[:3]]
    found = lab.get(f"/studies/{slug}/measures")
    assert found["correlations"]["entropy_rate_bound"] == pytest.approx(
        np.corrcoef(codes, people)[0, 1]
    )
    assert (found["bits"], found["depths"]) == (4, [3, 4])
    assert set(lab.get(f"/studies/{slug}/measures", bits=3)["correlations"].values()) == {None}
    assert found["pictures"][0]["measures"][0]["label"] == "people, 1 % deleted"
    shown = list(scatters([Overview(**each) for each in found["pictures"]], "main", 4))
    panels = {a.get_title().split("\n")[0]: a for a in machines.figure((shown, 4)).axes}
    assert len(panels) == 10
    assert panels["learned code"].lines[0].get_xydata().T.tolist() == [codes, people]
    diagonals = [len(panels[name].lines) - 1 for name in ("learned code", "median predictor")]
    assert diagonals == [0, 1]
    full = lab.request("GET", f"{figures[1]}.svg")
    assert [reply.status_code for reply in (*empty, full)] == [200] * 3
    assert full.headers["etag"] != empty[1].headers["etag"]
    for missing in ("measures?condition=other", f"pictures/{lab.upload()}/measures.svg"):
        assert lab.request("GET", f"/studies/{slug}/{missing}").status_code == 404
