"""Results by observer, against the known answers for histograms of guesses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from pixelguess.results.observers import learning_curve
from pixelguess.results.trial_table import TrialTable, blank_rows
from pixelguess.studies.protocol import Design
from tests.support.lab import checked

FILLS = [{"name": fill, "fill": fill, "deleted": 0.1} for fill in ("noise", "black")]


def play(lab, guest, pictures, counts):
    """Take so many guesses over each trial in turn."""
    truths = list(map(lab.levels, pictures))
    for count in counts:
        levels = min(truths, key=lambda each: (each != guest.tile).sum())
        truth = levels[guest.trial["y"], guest.trial["x"]]
        guest.solve([(truth + step) % 16 for step in range(count - 1, -1, -1)])


def test_each_observer_has_their_own_bounds_row_and_curve(sqlite_lab):
    lab, pictures = sqlite_lab, [sqlite_lab.upload(size=32) for _ in range(2)]
    slug = lab.study(pictures=pictures, conditions=FILLS, sessions=2, trials_per_block=50)
    sittings = {
        ("DJK", "noise"): [[1] * 28 + [2] * 17 + [3] * 5, [1] * 50],
        ("DCK", "black"): [[3] * 25 + [1] * 10 + [2] * 15, [2] * 45 + [3] * 5],
    }
    for (label, condition), own in sittings.items():
        key = lab.post(f"/studies/{slug}/invitations", {"label": label, "condition": condition})[
            "key"
        ]
        for counts in own:
            play(lab, lab.join(slug, invitation=key), pictures, counts)
    assert lab.results(slug)["participants"] == 2

    rows = lab.get(f"/studies/{slug}/observers")["items"]
    assert [(row["label"], row["condition"], row["trials"]) for row in rows] == [
        (*who, 100) for who in sittings
    ]
    found = [[r["upper_plugin"], r["upper"]["estimate"], r["lower"]["estimate"]] for r in rows]
    assert np.allclose(
        found, [[0.930277, 0.945393, 0.477744], [1.295462, 1.310240, 0.875489]], atol=1e-6
    )
    assert [(it["sitting"], it["mean_guesses"]) for it in rows[0]["sittings"]] == [
        (1, pytest.approx(1.54)),
        (2, 1),
    ]
    curve = [(it["sitting"], it["first_trial"], it["mean_guesses"]) for it in rows[1]["learning"]]
    assert np.allclose(curve, [(1, 1, 3), (1, 26, 1.6), (2, 51, 2), (2, 76, 2.2)])
    assert all(it["difference"] for it in rows[1]["learning"])

    [table] = lab.get(f"/studies/{slug}/report")["observer_tables"]
    assert [row["label"] for row in table["rows"][:3]] == [
        "DJK",
        "DCK",
        "third-order serial entropy",
    ]
    trials = lab.table(slug, "trials")
    for row in table["rows"][:2]:
        own = [it for it in trials if int(it["participant"]) == row["participant"]]
        counts = [
            [int(it["guess_count"]) for it in own if int(it["picture"]) == id] for id in pictures
        ]
        expected = [entropy(np.bincount(each), base=2) for each in counts]
        assert row["values"] == pytest.approx(expected)
        assert row["mean"]["mean"] == pytest.approx(np.mean(expected))


def test_the_rows_hold_exactly_the_trials_that_count(lab):
    pictures = [lab.upload(size=32, bits=bits) for bits in (3, 4)]
    conditions = [*FILLS, {"name": "again", "deleted": 0.2}]
    slug = lab.study(
        pictures=pictures,
        conditions=conditions,
        blocks_per_participant=2,
        trials_per_block=2,
        catch_trials=0,
    )
    assert "No observer has results yet" in lab.page(f"/studies/{slug}/observers")
    *finishers, quitter, excluded = (lab.join(slug) for _ in range(6))
    for guest in (*finishers, excluded):
        guest.finish()
    quitter.solve()
    decision = {"excluded": True, "reason": "asleep"}
    checked(
        lab.request("PUT", f"/studies/{slug}/participants/{excluded.id}/exclusion", json=decision)
    )
    results, page = lab.results(slug), lab.get(f"/studies/{slug}/observers")
    assert (page["total"], page["up_to_date"]) == (9, True)
    assert excluded.id not in {row["participant"] for row in page["items"]}
    assert [row["trials"] for row in page["items"] if row["participant"] == quitter.id] == [2]
    assert sum(row["trials"] for row in page["items"]) == sum(c["trials"] for c in results["cells"])
    assert lab.get(f"/studies/{slug}/observers", offset=3, limit=2)["items"] == page["items"][3:5]
    assert lab.get(f"/studies/{slug}/observers", simulated=True)["total"] == 0
    checked(
        lab.request(
            "PUT", f"/studies/{slug}/participants/{finishers[0].id}/label", json={"label": "A"}
        )
    )
    quitter.finish()
    lab.results(slug)
    later = lab.get(f"/studies/{slug}/observers")["items"]
    assert (later[0]["name"], [row["trials"] for row in later]) == ("A", [2] * 10)
    assert lab.request("GET", f"/studies/{slug}/learning.svg").text.startswith("<?xml")


def test_a_rehearsal_plays_every_sitting_and_bets_have_their_own_bound(sqlite_lab):
    lab, pictures = sqlite_lab, [sqlite_lab.upload(size=32) for _ in range(2)]
    slug = lab.draft(
        pictures=pictures, conditions=[{"game": "betting", "deleted": 0.1}], sessions=2
    )
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 1})
    lab.results(slug, simulated=True)
    [row] = lab.get(f"/studies/{slug}/observers", simulated=True)["items"]
    cost = np.mean([float(trial["bet_cost"]) for trial in lab.table(slug, "trials")])
    assert (row["trials"], row["cross_entropy"]["estimate"]) == (10, pytest.approx(cost, abs=1e-4))
    assert row["redundancy_lower"]["estimate"] == pytest.approx(1 - cost / 4, abs=1e-4)
    assert "From bets" in lab.page(f"/studies/{slug}/observers?simulated=true")


@given(st.integers(1, 120), st.integers(1, 4), st.integers(1, 15))
def test_stretches_cover_a_run_once_and_none_spans_two_sittings(trials, blocks, sittings):
    design = Design(
        slug="a",
        pictures=[1],
        trials_per_block=trials,
        blocks_per_participant=blocks,
        sessions=sittings,
    )
    rows = blank_rows(design.scored_trials)
    rows["block"], rows["place"] = np.divmod(np.arange(len(rows)), trials)
    rows["block"], rows["guess_count"] = rows["block"] + 1, 1
    curve = learning_curve(design, TrialTable(rows, np.zeros(len(rows), np.uint8)), 4)
    assert [it.first_trial for it in curve] == [1, *(it.last_trial + 1 for it in curve[:-1])]
    assert curve[-1].last_trial == len(rows)
    for it in curve:
        assert {(n - 1) // (trials * blocks) + 1 for n in (it.first_trial, it.last_trial)} == {
            it.sitting
        }
