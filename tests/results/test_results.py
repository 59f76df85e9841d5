import math
from collections import Counter
from unittest.mock import Mock

import numpy as np
import pytest
from sqlalchemy import text

import pixelguess as pg
from pixelguess.results import cells, refresh
from pixelguess.science.players.observers import guess_order
from tests.support.lab import API, png


def solve_in(guest, levels, guesses, **fields):
    truth = int(levels[guest.trial["y"], guest.trial["x"]])
    return guest.solve([*((truth + n) % 16 for n in range(1, guesses)), truth], **fields)


def observe(guest, rng, skill):
    while guest.state["state"] == "playing":
        guest.solve(guess_order(guest.tile, guest.trial["x"], guest.trial["y"], 4, rng, skill))


def test_the_known_answer_comes_out_of_the_whole_path(lab):
    picture = lab.upload()
    slug = lab.study(pictures=[picture], trials_per_block=100)
    guest, levels = lab.join(slug), lab.levels(picture)
    for guesses in [1] * 78 + [2] * 17 + [3] * 5:
        solve_in(guest, levels, guesses)
    results = lab.results(slug)
    [cell], [condition] = results["cells"], results["conditions"]
    assert (cell["participants"], cell["trials"], cell["interval_over"]) == (1, 100, "trials")
    assert cell["histogram"] == [78, 17, 5] + [0] * 13
    found = cell["upper_plugin"], cell["upper"]["estimate"], cell["lower"]["estimate"]
    assert found == pytest.approx((0.930277, 0.945393, 0.477744), abs=1e-6)
    assert cell["redundancy_lower"]["estimate"] == pytest.approx(
        1 - cell["leading"]["estimate"] / 4
    )
    assert cell["mean_guesses"] == pytest.approx(1.27)
    assert cell["known_pixels"] == 128 * 128 - 164 + 49.5
    assert condition["upper"] == {"mean": cell["upper"]["estimate"], "standard_error": None}


def test_up_to_date_is_false_from_a_guess_until_the_worker_has_it(lab):
    slug = lab.study()
    path = f"/studies/{slug}/results"
    assert lab.get(path)["cells"][0]["upper"] is None
    guest = lab.join(slug)
    for solved in range(1, 4):
        lab.work()
        guest.solve()
        assert not lab.get(path)["up_to_date"]
        assert lab.results(slug)["cells"][0]["trials"] == solved + 1  # with the one on screen


def test_a_withdrawal_that_overtakes_the_worker_is_no_failure(lab, monkeypatch):
    slug = lab.study()
    stayer, leaver = lab.join(slug), lab.join(slug)
    lab.work()
    stayer.finish(), leaver.finish()
    save = refresh._save

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        lab.http.post(leaver.withdrawal_link)
        save(*arguments, **options)

    monkeypatch.setattr(refresh, "_save", overtaken)
    with lab.engine.connect() as connection:
        id = connection.scalar(text("SELECT id FROM study WHERE slug = :slug"), {"slug": slug})
    refresh.refresh(lab.engine, id)
    assert lab.results(slug)["cells"][0]["trials"] == 5


@pytest.mark.parametrize(
    "condition", [{}, {"deleted": 0.6}, {"deleted": 0.3, "fill": "black"}, {"annulus": True}]
)
def test_someone_who_plays_as_the_median_predictor_differs_from_it_by_nothing(lab, condition):
    slug = lab.study(conditions=[condition], trials_per_block=40)
    guest = lab.join(slug)
    while guest.state["state"] == "playing":
        x, y, tile = guest.trial["x"], guest.trial["y"], guest.tile.astype(int)
        start = sorted([tile[y - 1, x], tile[y + 1, x], tile[y, x - 1], tile[y, x + 1]])[1]
        guest.solve(sorted(range(16), key=lambda level: (abs(level - start), level)))
    [cell] = lab.results(slug)["cells"]
    assert cell["predictors"]["median"]["histogram"] == cell["histogram"]
    assert cell["predictors"]["median"]["difference"]["estimate"] == 0
    assert guest.state["debrief"]["machine_mean_guesses"] == pytest.approx(cell["mean_guesses"])


def test_trials_are_pooled_and_five_participants_widen_the_interval_to_people(lab):
    slug = lab.study(trials_per_block=12)
    counts = [Counter(lab.join(slug).finish()) for _ in range(5)]
    expected = pg.bounds([[own[n] for n in range(1, 17)] for own in counts], bits=4)
    [cell] = lab.results(slug)["cells"]
    assert cell["upper"] == pytest.approx(vars(expected.upper))
    assert cell["interval_over"] == "participants"


def test_simulated_participants_find_four_bits_in_white_noise(lab):
    noise = lab.upload(png(np.random.default_rng(1).integers(16, size=(128, 128)) * 17))
    slug = lab.study(pictures=[noise], trials_per_block=30)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 10})
    [cell] = lab.results(slug, simulated=True)["cells"]
    assert cell["trials"] == 300
    assert 3.7 < cell["upper"]["low"] <= 4 == cell["upper"]["high"]


def test_results_grown_step_by_step_equal_those_from_raw_guesses(lab, monkeypatch):
    monkeypatch.setattr(refresh, "WHILE_GUESSES_COME", 0)
    design = {"blocks_per_participant": 2, "catch_trials": 3, "exclude_cheats": True}
    slug = lab.study(pictures=[lab.upload(), lab.upload()], trials_per_block=7, **design)
    guests, rng = [lab.join(slug) for _ in range(3)], np.random.default_rng(0)
    for _ in range(6):
        for guest in guests * 5:
            if guest.state["state"] == "playing":
                guest.guess(rng.choice(list({*range(16)} - {*guest.trial["wrong"]})))
        lab.work()
    guests[0].finish()
    grown = lab.results(slug)["cells"], lab.get(f"/studies/{slug}/participants")
    with lab.engine.begin() as connection:
        for table in ("tally", "blockcolumn"):
            for guest in guests:
                connection.execute(text(f"DELETE FROM {table} WHERE participant_id = {guest.id}"))
    refresh._tables.clear()
    lab.post(f"/studies/{slug}/pause")
    assert (lab.results(slug)["cells"], lab.get(f"/studies/{slug}/participants")) == grown


def test_a_slow_job_never_writes_over_a_newer_result(lab, monkeypatch):
    slug = lab.study()
    guest = lab.join(slug)
    guest.solve()
    save = refresh._save

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        guest.finish()
        lab.work()
        save(*arguments, **options)

    monkeypatch.setattr(refresh, "_save", overtaken)
    with lab.engine.connect() as connection:
        id = connection.scalar(text("SELECT id FROM study WHERE slug = :slug"), {"slug": slug})
    refresh.refresh(lab.engine, id)
    results = lab.get(f"/studies/{slug}/results")
    assert (results["up_to_date"], results["cells"][0]["trials"]) == (True, 5)
    assert lab.get(f"/studies/{slug}/participants/{guest.id}")["solved_trials"] == 5


def test_a_careless_player_and_a_cheat_are_excluded_by_default_and_still_paid(lab):
    rng = np.random.default_rng(2)
    picture = lab.upload(png(rng.normal(128, 30, (128, 128)).clip(0, 255)))
    slug = lab.post("/studies", {"slug": "defaults", "title": "T", "pictures": [picture]})["slug"]
    lab.post(f"/studies/{slug}/open")
    honest, careless, cheat = guests = [lab.join(slug) for _ in range(3)]
    for guest in guests:
        guest.check(), guest.check()
    observe(honest, rng, 1)
    while careless.state["state"] == "playing":
        near = int(careless.tile[careless.trial["y"], careless.trial["x"] - 1])
        careless.solve([(near + step) % 16 for step in range(-5, 11)])
    levels = lab.levels(picture)
    while cheat.state["state"] == "playing":
        on_picture = (cheat.tile == levels).mean() > 0.9
        solve_in(cheat, levels, 1) if on_picture else cheat.solve()
    [cell] = lab.results(slug)["cells"]
    assert (cell["trials"], cell["with_excluded"]["trials"]) == (100, 300)
    listed = lab.get(f"/studies/{slug}/participants")["items"]
    reasons = [None, "failed catch trials", "impossibly good on hard pixels"]
    assert [person["exclusion_reason"] for person in listed] == reasons
    assert len({guest.reload()["exit"]["code"] for guest in guests}) == 1

    path = f"/studies/{slug}/participants/{cheat.id}/exclusion"
    lab.request("PUT", path, json={"excluded": False, "reason": "a trusted observer"})
    assert not lab.get(f"/studies/{slug}/results")["up_to_date"]
    assert lab.results(slug)["cells"][0]["trials"] == 200
    lab.request("DELETE", path)
    assert lab.results(slug)["cells"] == [cell]
    actions = [event["action"] for event in lab.get(f"/studies/{slug}/events")["items"]]
    assert actions == ["left to the rules", "included", "opened"]


def test_someone_careless_who_leaves_early_is_judged_on_the_catch_trials_met(lab):
    slug = lab.study(trials_per_block=30, catch_trials=10, max_participants=1)
    guest = lab.join(slug)
    for _ in range(8):
        near = int(guest.tile[guest.trial["y"], guest.trial["x"] - 1])
        guest.solve([(near + step) % 16 for step in range(-5, 11)])
    assert lab.results(slug)["cells"][0]["trials"] == 0
    assert lab.get(f"/studies/{slug}/progress")["exclusions"] == {"failed catch trials": 1}
    # They may yet redeem themselves, so their place is not given away.
    assert lab.apply(slug).status_code == 409


def test_speed_focus_resuming_and_sweeping_only_raise_flags(lab):
    slug = lab.study(trials_per_block=25)
    lab.join(slug).finish(range(16), elapsed_ms=50, display={"away_ms": 4000, "resumed": True})
    lab.join(slug).finish()
    assert lab.results(slug)["cells"][0]["participants"] == 2
    flags = [person["flags"] for person in lab.get(f"/studies/{slug}/participants")["items"]]
    assert flags == [["fast", "lost focus", "resumed", "script-like order"], []]


def test_summaries_over_pictures_have_a_standard_error(lab):
    slug = lab.study(
        pictures=[lab.upload(), lab.upload()], blocks_per_participant=2, trials_per_block=30
    )
    guest = lab.join(slug)
    for _ in range(30):
        guest.solve()
    guest.finish(range(16))
    results = lab.results(slug)
    a, b = (cell["upper_plugin"] for cell in results["cells"])
    summary = results["conditions"][0]["upper_plugin"]
    assert math.isclose(summary["mean"], (a + b) / 2)
    assert math.isclose(summary["standard_error"], abs(a - b) / 2)


def test_results_have_an_etag(lab):
    slug = lab.study()
    path, guest = f"/studies/{slug}/results", lab.join(slug)
    lab.work()
    known = {"If-None-Match": lab.request("GET", path).headers["etag"]}
    assert lab.request("GET", path, headers=known).status_code == 304
    guest.solve()
    assert lab.request("GET", path, headers=known).status_code == 200


def test_results_are_public_only_once_published(lab):
    slug = lab.study(pictures=[lab.upload(name="woods.png")])
    lab.join(slug, external_id="private-id").finish()
    lab.work()
    assert lab.http.get(f"{API}/published/{slug}").status_code == 404
    lab.request("PATCH", f"/studies/{slug}", json={"published": True})
    reply = lab.http.get(f"{API}/published/{slug}", headers={"Origin": "https://example.org"})
    assert reply.headers["access-control-allow-origin"] == "*"
    assert reply.json()["cells"][0]["trials"] == 5
    assert list(reply.json()["picture_names"].values()) == ["woods.png"]
    assert "private" not in reply.text


def test_published_results_do_not_follow_a_player_from_trial_to_trial(lab):
    """The change in the median predictor's histogram would give away the pixel on screen."""
    slug = lab.study(published=True)
    guest, seen = lab.join(slug), set()
    for _ in range(4):
        guest.solve()
        lab.work()
        seen.add((reply := lab.http.get(f"{API}/published/{slug}")).text)
    assert (len(seen), reply.json()["up_to_date"]) == (1, False)
    guest.finish()
    assert lab.results(slug) == lab.http.get(f"{API}/published/{slug}").json()


def test_the_assisted_bound_is_there_from_one_trial_and_never_waits_for_machines(lab, monkeypatch):
    slug = lab.study(trials_per_block=30)
    guest = lab.join(slug)
    guest.guess(guest.tile[guest.trial["y"], guest.trial["x"] - 1] ^ 8)
    assert lab.results(slug)["cells"][0]["upper_assisted"] == {"estimate": 0, "low": 0, "high": 4}
    guest.finish(), lab.join(slug).finish()
    with monkeypatch.context() as patch:
        patch.setattr(refresh.StudyTrials, "play_predictors", lambda *_: ([], True))
        [early] = lab.results(slug)["cells"]
    lab.post(f"/studies/{slug}/pause")
    results = lab.results(slug)
    [cell], [condition] = results["cells"], results["conditions"]
    assert [sum(c["predictors"]["learned"]["histogram"]) for c in (early, cell)] == [30, 60]
    assert early["upper_assisted"] == cell["upper_assisted"] != cell["upper"]
    assert condition["upper_assisted"]["mean"] == cell["upper_assisted"]["estimate"]


def test_the_learned_cross_entropy_is_the_mean_of_the_exported_costs(lab):
    slug = lab.study(trials_per_block=20)
    lab.join(slug).finish()
    results = lab.results(slug)
    machines = results["cells"][0]["predictors"]
    trials, [row] = (lab.table(slug, name) for name in ("trials", "results"))
    mean = pytest.approx(np.mean([float(trial["cost_learned"]) for trial in trials]))
    assert machines["learned"]["cross_entropy"]["estimate"] == mean
    assert float(row["learned_cross_entropy"]) == mean
    assert results["conditions"][0]["predictors_cross_entropy"]["learned"]["mean"] == mean
    assert machines["linear"]["cross_entropy"] is results["entropy_rate"] is None


def test_a_sweep_bounds_the_entropy_rate_and_counts_pictures(lab):
    picture = lab.upload(size=32)
    sweep = [{"name": "half", "deleted": 0.5}, {"name": "quarter", "deleted": 0.25}]
    conditions = [*sweep, {"name": "window", "deleted": 0.75, "window": 3}]
    slug = lab.study(pictures=[picture], conditions=conditions, trials_per_block=50)
    for _ in conditions:
        lab.join(slug).finish()
    results = lab.results(slug)
    half, quarter, _ = (cell["upper_assisted"]["estimate"] for cell in results["cells"])
    expected = (4 * (512 + 49) + half * 256 + quarter * (255 - 49)) / 1023
    [rate] = results["entropy_rate"]["pictures"]
    assert rate["conditions"] == ["half", "quarter"]
    assert rate["upper"]["low"] < rate["upper"]["estimate"] == pytest.approx(expected)
    count = pytest.approx(expected * 1024 * math.log10(2))
    assert results["entropy_rate"]["meaningful_pictures_log10"]["mean"] == count
    assert float(lab.table(slug, "results")[0]["meaningful_pictures_log10"]) == count


def test_only_changed_cells_are_worked_out_again(lab, monkeypatch):
    slug = lab.study(pictures=[lab.upload(), lab.upload()])
    first, second = lab.join(slug), lab.join(slug)
    first.solve(), second.solve()
    lab.work()
    monkeypatch.setattr(cells, "Sample", made := Mock(wraps=cells.Sample))
    second.solve()
    assert sorted(cell["trials"] for cell in lab.results(slug)["cells"]) == [2, 3]
    assert made.call_count == 1
