import pytest
from sqlmodel import SQLModel

from pixelguess.play.enrolment import Application, store_applications


def everything_stored(lab):
    with lab.engine.connect() as connection:
        tables = SQLModel.metadata.sorted_tables
        return repr([connection.execute(table.select()).all() for table in tables])


@pytest.mark.parametrize("end", ["withdrawal", "deletion"])
def test_a_reason_is_logged_for_as_long_as_the_participant_is_there(new_lab, end):
    with new_lab() as lab:
        slug = lab.study()
        guest = lab.join(slug, external_id="someone")
        guest.finish()
        for excluded, reason in ((True, "has a migraine"), (False, "migraine: gone")):
            path = f"/studies/{slug}/participants/{guest.id}/exclusion"
            lab.request("PUT", path, json={"excluded": excluded, "reason": reason})
        lab.results(slug)
        assert f"participant {guest.id}: has a migraine" in lab.page(f"/studies/{slug}/sharing")
        if end == "withdrawal":
            lab.http.post(guest.withdrawal_link)
        else:
            lab.post(f"/studies/{slug}/close"), lab.request("DELETE", f"/studies/{slug}")
        assert "migraine" not in everything_stored(lab)
        logged = [(event["action"], event["subject"]) for event in lab.get("/events")["items"]]
        assert ("excluded", f"participant {guest.id}") in logged


@pytest.mark.parametrize(("first", "other"), [("aBc12f", "AbC12F"), ("Größer", "gRÖSSER")])
def test_ids_that_differ_only_in_case_are_one_person(lab, first, other):
    slug = lab.study()
    guest = lab.join(slug, external_id=first)
    assert lab.join(slug, external_id=other).id == guest.id
    found = lab.post(f"/studies/{slug}/participant-search", {"external_id": other})
    assert found["participant"] == guest.id
    assert [row["recruiter_id"] for row in lab.table(slug, "recruiter-ids")] == [first]
    lab.http.post(guest.withdrawal_link)
    assert [lab.apply(slug, external_id=id).status_code for id in (first, other)] == [409, 409]


def test_two_cases_of_an_id_that_arrive_together_are_one_person(lab):
    slug = lab.study()
    together = [(slug, Application(consent=True, external_id=id)) for id in ("abc", "ABC")]
    store_applications(lab.engine, together)
    assert lab.get(f"/studies/{slug}/participants")["total"] == 1
