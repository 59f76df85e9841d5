import math

import pytest
from sqlalchemy import text

from tests.support.lab import checked


def planned(lab, pictures, margin=0.05, **design):
    protocol = {"slug": "plan", "title": "Plan", "pictures": pictures} | design
    return lab.post("/plans", {"protocol": protocol, "margin": margin, "hourly_rate": 12})


def test_a_plan_adds_up_and_grows_with_what_is_asked(lab):
    one, two = lab.upload(), lab.upload()
    plan = planned(lab, [one])
    assert plan["basis"]["measured"] == []
    assert 0.048 < plan["margin"] <= 0.05
    assert plan["trials"] == plan["trials_per_cell"] == 100 * plan["places"]
    assert plan["participants"] == math.ceil(plan["places"] / 0.9)
    assert plan["minutes"] == 12 * plan["participants"]
    assert plan["cost"] == pytest.approx(plan["minutes"] / 5)
    assert planned(lab, [one], 0.025)["places"] == pytest.approx(4 * plan["places"], rel=0.12)
    both = planned(lab, [one, two])["places"]
    assert both == 2 * planned(lab, [one, two], blocks_per_participant=2)["places"]
    assert planned(lab, [one], conditions=[{"panel": 5}])["places"] % 5 == 0


def test_the_smallest_design_can_be_planned(lab):
    design = {"trials_per_block": 1, "conditions": [{"deleted": 0.001}]}
    assert planned(lab, [lab.upload(size=32, bits=1)], 0.005, **design)["margin"] <= 0.005


@pytest.mark.parametrize("bad", ["margin=0", "margin=nan", "margin=9", "hourly_rate=-1"])
def test_a_bad_wish_is_refused_by_name(lab, bad):
    reply = lab.request("GET", f"/studies/{lab.draft()}/plan?{bad}")
    assert reply.status_code == 422
    assert bad.split("=")[0] in reply.text


def test_a_studys_own_people_take_over_the_plan_and_then_close_it(lab):
    slug = lab.study(trials_per_block=20, stop_at_margin=0.01)
    path = f"/studies/{slug}"
    assert lab.get(f"{path}/plan")["basis"]["measured"] == []
    guests = [lab.join(slug) for _ in range(12)]
    late = guests.pop()
    for guest in guests:
        guest.finish()
    exclusion = {"excluded": True, "reason": "asked to be"}
    lab.request("PUT", f"{path}/participants/{guests[0].id}/exclusion", json=exclusion)
    with lab.engine.begin() as connection:
        ours = f"id BETWEEN {guests[0].id} AND {guests[-1].id}"
        connection.execute(text(f"UPDATE participant SET joined_at = ended_at - 180 WHERE {ours}"))
    [cell] = lab.results(slug)["cells"]
    upper = cell["upper_assisted"]
    margin = max(upper["high"] - upper["estimate"], upper["estimate"] - upper["low"])
    plan = lab.get(f"{path}/plan", margin=margin / 2, hourly_rate=20)
    assert len(plan["basis"]["measured"]) == 4
    assert plan["basis"]["variance_per_pixel"] == cell["variance"]["per_pixel"]
    assert plan["basis"]["seconds_per_trial"] == pytest.approx(9)
    assert plan["basis"]["exclusion_rate"] == pytest.approx(1 / 12)
    assert plan["cost"] == pytest.approx(plan["participants"])
    assert 28 <= plan["places"] <= 50

    for wanted, status in ((margin * 0.99, "open"), (margin * 1.01, "closed")):
        checked(lab.request("PATCH", path, json={"stop_at_margin": wanted}))
        lab.work()
        assert lab.get(path)["status"] == status
    late.finish()
    assert lab.results(slug)["cells"][0]["participants"] == 11
    events = lab.get(f"{path}/events")["items"]
    assert [e["actor"] for e in events if e["action"] == "closed"] == ["pixelguess"]

    assert "would close again at once" in lab.request("POST", f"{path}/open").json()["detail"]
    checked(lab.request("PATCH", path, json={"stop_at_margin": margin / 2}))
    lab.post(f"{path}/open")
    lab.work()
    assert lab.get(path)["status"] == "open"


def test_a_few_people_or_a_rehearsal_never_close_a_study(lab):
    slug = lab.study(trials_per_block=25, stop_at_margin=2)
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 9})
    lab.join(slug).finish()
    lab.work()
    assert lab.get(f"/studies/{slug}")["status"] == "open"


def test_a_plan_for_bets_allows_for_their_wider_spread_and_one_for_uncovering_for_its_own(lab):
    picture = lab.upload()

    def variance(condition):
        saved = lab.get(
            f"/studies/{lab.draft(pictures=[picture], conditions=[condition])}/protocol.json"
        )
        return lab.post("/plans", {"protocol": saved})["basis"]["variance_per_pixel"]

    assert variance({"game": "betting"}) > 1.2 * variance({})
    assert variance({"game": "uncovering"}) != variance({"deleted": 1})
