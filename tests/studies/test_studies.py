import io

import numpy as np
import pytest
from PIL import Image

from pixelguess.studies.presets import TEMPLATES
from tests.support.lab import bearer, photograph

TWO = [{"name": "a"}, {"name": "b", "window": 1}]


def patch(lab, slug, **changes):
    return lab.request("PATCH", f"/studies/{slug}", json=changes)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"trials_per_block": 165}, "164 deleted pixels"),
        ({"conditions": TWO, "blocks_per_participant": 2}, "needs 200 trials, counting the 2"),
        ({"conditions": [{"deleted": 0}]}, "conditions.0.deleted"),
        ({"conditions": [{}, {}]}, "name of its own"),
        ({"conditions": [{"delted": 0.5}]}, "delted"),
        ({"pictures": [999_999]}, "no picture 999999"),
        ({"pictures": []}, "pictures"),
        ({"slug": "Not/A Slug"}, "slug"),
        ({"title": "a\0b"}, "title"),
        ({"texts": {"concent": "x"}}, "concent"),
        ({"texts": {"consent": " \n"}}, "consent form must not be empty"),
        ({"recruiter": {"exits": {"finished": {"link": "javascript:alert(1)"}}}}, "link"),
        ({"recruiter": {"exits": {"finished": {"code": "A"}, "full": {"code": "A"}}}}, "share"),
    ],
)
def test_an_impossible_design_is_refused_with_its_cause(lab, change, cause):
    protocol = {"slug": "refused", "title": "T", "pictures": [lab.upload()]} | change
    for path in ("/studies", "/design-checks"):
        reply = lab.request("POST", path, json=protocol)
        assert reply.status_code == 422
        assert cause in reply.json()["detail"]
    assert lab.request("GET", "/studies/refused").status_code == 404


def test_a_file_that_is_not_json_is_refused_with_the_place(lab):
    headers = {"Content-Type": "application/json"}
    reply = lab.request("POST", "/studies", content='{"slug": "a" "title"}', headers=headers)
    assert reply.json()["detail"] == "This is not JSON: Expecting ',' delimiter at character 13"


def test_people_play_at_most_six_bits(lab):
    body = {"slug": "deep", "title": "T", "pictures": [lab.upload(bits=7)]}
    assert "at most 6" in lab.request("POST", "/studies", json=body).json()["detail"]
    guest = lab.join(lab.study(pictures=[lab.upload(bits=6)]))
    assert len(guest.finish(range(63, -1, -1))) == 5


def test_every_interior_pixel_can_be_a_target(lab):
    design = {"pictures": [lab.upload(size=32)], "conditions": [{"deleted": 1}]}
    assert lab.join(lab.study(trials_per_block=900, **design)).trial["number"] == 1
    body = {"slug": "over", "title": "T", "trials_per_block": 901, **design}
    assert lab.request("POST", "/studies", json=body).status_code == 422


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_makes_a_playable_study_in_one_step(lab, name):
    body = {"slug": f"from-{name}", "title": "T"}
    design = TEMPLATES[name].design
    blocks = design.get("blocks_per_participant", 1) * design.get("sessions", 1)
    body["pictures"] = [lab.upload() for _ in range(blocks)]
    slug = lab.post(f"/templates/{name}/studies", body)["slug"]
    lab.post(f"/studies/{slug}/open")
    guest = lab.join(slug)
    guest.check(), guest.check()
    assert guest.trial["number"] == 1


def test_the_design_freezes_on_opening_and_the_arrangements_do_not(lab):
    slug = lab.draft()
    assert patch(lab, slug, trials_per_block=7).json()["trials_per_block"] == 7
    codes = lab.post(f"/studies/{slug}/open")["recruiter"]
    for change in ({"trials_per_block": 8}, {"catch_trials": 2}, {"exclude_cheats": True}):
        reply = patch(lab, slug, **change)
        assert reply.status_code == 409
        assert next(iter(change)) in reply.json()["detail"]
    edited = patch(lab, slug, max_participants=1, title="New", recruiter={"kind": "open"}).json()
    assert (edited["title"], edited["recruiter"]) == ("New", codes)
    assert [lab.apply(slug).status_code for _ in range(2)] == [201, 409]


def test_changing_a_drafts_design_discards_its_rehearsal(lab):
    slug = lab.draft()
    lab.post(f"/studies/{slug}/rehearsals", {"participants": 2})
    patch(lab, slug, title="Another title")
    assert lab.results(slug, simulated=True)["cells"][0]["trials"] == 10
    patch(lab, slug, conditions=TWO)
    assert [cell["trials"] for cell in lab.results(slug, simulated=True)["cells"]] == [0, 0]


def test_a_study_goes_from_draft_to_closed_and_is_deleted_with_its_data(lab):
    picture = lab.upload()
    slug = lab.draft(pictures=[picture])
    steps = ["pause", "open", "open", "pause", "open"]
    replies = [lab.request("POST", f"/studies/{slug}/{step}").status_code for step in steps]
    assert replies == [409, 200, 200, 200, 200]
    guest = lab.join(slug)
    guest.solve()
    assert lab.request("DELETE", f"/studies/{slug}").status_code == 409
    assert lab.request("DELETE", f"/pictures/{picture}").status_code == 409
    lab.post(f"/studies/{slug}/close")
    assert lab.request("POST", f"/studies/{slug}/pause").status_code == 409
    assert lab.request("DELETE", f"/studies/{slug}").status_code == 204
    assert guest.send(2, 1, 0).status_code == 401
    assert lab.get("/events")["items"][0]["subject"] == f"study {slug}"
    assert lab.request("DELETE", f"/pictures/{picture}").status_code == 204


def test_a_study_is_cloned_and_saved_to_a_file_that_loads(lab):
    slug = lab.study(conditions=TWO, texts={"consent": "Ja?"}, language="de")
    saved = lab.get(f"/studies/{slug}/protocol.json")
    assert lab.request("POST", "/studies", json=saved).status_code == 409
    lab.post("/studies", saved | {"slug": f"{slug}-loaded"})
    assert lab.post(f"/studies/{slug}/clone", {"slug": f"{slug}-copy"})["status"] == "draft"
    loaded, copy = (lab.get(f"/studies/{slug}-{end}/protocol.json") for end in ("loaded", "copy"))
    assert loaded == saved | {"slug": f"{slug}-loaded"}
    assert copy == saved | {"slug": f"{slug}-copy"}


def test_a_renamed_picture_has_its_new_name_in_its_studies(lab):
    picture = lab.upload(name="before.png")
    page = f"/studies/{lab.study(pictures=[picture])}?view=pictures"
    assert "before.png" in lab.http.get(page, headers=bearer(lab.token)).text
    lab.request("PUT", f"/pictures/{picture}/credit", json={"name": "after.png"})
    assert "after.png" in lab.http.get(page, headers=bearer(lab.token)).text


def test_a_file_finds_its_pictures_by_content_whatever_their_ids(lab):
    author, reader, content = lab.colleague(), lab.colleague(), photograph(77)
    saved = author.get(f"/studies/{author.draft(pictures=[author.upload(content)])}/protocol.json")
    saved |= {"slug": f"{saved['slug']}-again", "pictures": [reader.upload()]}
    assert "not in your library" in reader.request("POST", "/studies", json=saved).json()["detail"]
    same = reader.upload(content)
    assert reader.post("/studies", saved)["pictures"] == [same]


def test_the_example_tile_is_masked_as_a_participants_is(lab):
    picture = lab.upload()
    reply = lab.request("GET", f"/pictures/{picture}/tile.png?window=2")
    tile = np.asarray(Image.open(io.BytesIO(reply.content)))
    rows, columns = np.nonzero(tile != 8 * 17)
    assert max(np.ptp(rows), np.ptp(columns)) <= 4


def test_lists_are_paged(lab):
    colleague = lab.colleague()
    slugs = [colleague.draft() for _ in range(3)]
    page = colleague.get("/studies", offset=1, limit=1)
    assert ([study["slug"] for study in page["items"]], page["total"]) == ([slugs[1]], 3)
