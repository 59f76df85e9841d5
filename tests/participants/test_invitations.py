"""Invited observers: their labels, their conditions and their own links."""

import io
import zipfile

import pytest

from tests.support.lab import API, bearer, checked

FILLS = [{"name": fill, "fill": fill, "deleted": 0.1} for fill in ("noise", "black")]


@pytest.fixture(scope="module")
def pictures(lab):
    return [lab.upload(size=32) for _ in range(4)]


@pytest.fixture
def study(lab, pictures):
    def opened(**protocol):
        design = {"conditions": FILLS, "trials_per_block": 1, "blocks_per_participant": 2}
        return lab.study(pictures=pictures, **design | protocol)

    return opened


def invite(lab, slug, **fields):
    return lab.request("POST", f"/studies/{slug}/invitations", json=fields)


def joined(lab, slug, **fields):
    return lab.join(slug, invitation=checked(invite(lab, slug, **fields))["key"])


@pytest.mark.parametrize("onboarding", [False, True])
def test_an_assigned_condition_holds_in_every_sitting(lab, study, pictures, onboarding):
    slug = study(sessions=2, onboarding=onboarding, recruiter={"kind": "prolific"})
    key = checked(invite(lab, slug, label="DCK", condition="black"))["key"]
    for _ in range(2):
        guest = lab.join(slug, invitation=key)
        while guest.state["state"] == "onboarding":
            guest.check()
        guest.finish()
        assert (guest.state["exit"]["code"], guest.state["exit"]["link"]) == (None, None)
    page = lab.http.get(lab.get(f"/studies/{slug}/invitations")["items"][0]["link"]).text
    exits = lab.get(f"/studies/{slug}")["recruiter"]["exits"]
    assert not [name for name in exits if exits[name]["code"] in page]
    assert (guest.state["debrief"]["trials"], bool(guest.withdrawal_link)) == (4, True)
    trials = lab.table(slug, "trials")
    assert sorted((int(it["picture"]), it["condition"]) for it in trials) == [
        (id, "black") for id in pictures
    ]
    [person] = lab.table(slug, "participants")
    assert (person["label"], person["assigned_condition"]) == ("DCK", "black")
    [listed] = lab.get(f"/studies/{slug}/invitations")["items"]
    assert (listed["label"], listed["stage"], listed["sittings_done"]) == ("DCK", "finished", 2)
    methods = lab.get(f"/studies/{slug}/report")["methods"]
    for words in ("invited individually", "assigned 1 to “black”", "4 blocks", "in 2 sittings"):
        assert words in methods
    assert "random order" in methods
    assert "An observer’s own bounds" in methods
    assert "counterbalanced" not in methods
    lab.join(slug, external_id="recruit")
    methods = lab.get(f"/studies/{slug}/report")["methods"]
    assert "Conditions (unless one was assigned) were spread evenly" in methods


def test_a_finisher_can_be_started_until_their_questions_are_answered(lab, study):
    slug = study(questions=["comments"])
    (guest := joined(lab, slug, label="AB")).finish()
    page = lab.page(f"/studies/{slug}/kiosk")
    assert ("1 question to answer" in page, "Start here: AB" in page) == (True, True)
    skipped = {"question": "comments", "answer": None}
    checked(lab.http.post(f"{API}/play/answers", json=skipped, headers=bearer(guest.token)))
    page = lab.page(f"/studies/{slug}/kiosk")
    assert ("to answer" in page, "Start here: AB" in page) == (False, False)


def test_the_methods_do_not_claim_that_the_invited_were_turned_away(lab, study):
    slug = study(exclude_studies=[study()])
    lab.join(slug)
    assert "was turned away." in lab.get(f"/studies/{slug}/report")["methods"]
    joined(lab, slug)
    methods = lab.get(f"/studies/{slug}/report")["methods"]
    assert "was turned away, unless the researchers had invited them." in methods


@pytest.mark.parametrize("catch_trials", [0, 6])
def test_the_consent_tells_of_easy_trials_only_if_there_are_some(lab, pictures, catch_trials):
    slug = lab.draft(pictures=pictures, conditions=FILLS, trials_per_block=1, catch_trials=3)
    checked(lab.request("PATCH", f"/studies/{slug}", json={"catch_trials": catch_trials}))
    lab.post(f"/studies/{slug}/open")
    page = lab.http.get(f"/s/{slug}").text
    assert ("A few easy trials" in page, "attention_check" in page) == (catch_trials > 0, False)


def test_a_label_is_never_published_or_logged_and_goes_with_a_withdrawal(lab, study):
    slug = study(published=True)
    guest = joined(lab, slug, label="Quixote")
    guest.finish()
    other = lab.join(slug)
    checked(
        lab.request(
            "PUT", f"/studies/{slug}/participants/{other.id}/label", json={"label": "Sancho"}
        )
    )
    lab.results(slug)
    assert [row["label"] for row in lab.table(slug, "participants")] == ["Quixote", "Sancho"]
    with zipfile.ZipFile(
        io.BytesIO(lab.request("GET", f"/studies/{slug}/archive.zip").content)
    ) as files:
        public = b"".join(map(files.read, files.namelist()))
    asked_for = lab.request("GET", f"/studies/{slug}/archive.zip?free_text=true").content
    with zipfile.ZipFile(io.BytesIO(asked_for)) as files:
        assert b"Quixote" in b"".join(map(files.read, files.namelist()))
    public += lab.http.get(f"{API}/published/{slug}").content
    public += lab.request("GET", f"/studies/{slug}/events").content
    assert b"Quixote" not in public
    assert b"Sancho" not in public

    [invitation] = lab.get(f"/studies/{slug}/invitations")["items"]
    path = f"/studies/{slug}/invitations/{invitation['id']}"
    assert lab.request("DELETE", path).status_code == 409
    checked(lab.http.delete(f"{API}/play", headers=bearer(guest.withdrawal_link.split("/")[-1])))
    assert lab.get(f"/studies/{slug}/invitations")["total"] == 0
    assert lab.get(f"/studies/{slug}/observers")["items"] == []
    assert lab.http.get(invitation["link"]).status_code == 404
    assert lab.apply(slug, invitation=invitation["key"]).status_code == 401


def test_labels_stay_apart_whatever_their_case(lab, study):
    slug = study()
    guest = joined(lab, slug, label="ab")
    checked(invite(lab, slug, label="CD"))

    def relabel(label):
        return lab.request(
            "PUT", f"/studies/{slug}/participants/{guest.id}/label", json={"label": label}
        )

    assert [invite(lab, slug, label=label).status_code for label in ("AB", " cd")] == [409, 409]
    assert [relabel(label).status_code for label in ("cd", "AB", "x" * 41, "a\nb")] == [
        409,
        200,
        422,
        422,
    ]
    assert {relabel(label).status_code for label in ("Participant 25", "invitation 2")} == {409}
    assert relabel(" ").json()["label"] is None
    assert invite(lab, slug, label="ab").status_code == 201


def test_an_invitation_that_could_not_be_kept_is_refused(lab, study, pictures):
    assert "must be “noise” or “black”" in invite(lab, study(), condition="white").json()["detail"]
    assert "nested" in invite(lab, study(nested=True), condition="black").text
    assert "Open the study" in invite(lab, lab.draft(pictures=pictures, conditions=FILLS)).text


def test_an_invitation_opens_only_its_own_study_and_takes_a_place(lab, study):
    slug, other = study(max_participants=1), study()
    invitation = checked(invite(lab, slug))
    assert lab.apply(other, invitation=invitation["key"]).status_code == 401
    assert (
        lab.request("DELETE", f"/studies/{other}/invitations/{invitation['id']}").status_code == 404
    )
    lab.join(slug)
    assert lab.apply(slug, invitation=invitation["key"]).json()["cause"] == "full"
    assert '"standing": "full"' in lab.http.get(invitation["link"]).text
    checked(lab.request("DELETE", f"/studies/{slug}/invitations/{invitation['id']}"))
    assert "no longer works" in lab.http.get(invitation["link"]).text


def test_a_viewer_sees_labels_but_no_links(lab, study):
    slug, viewer = study(), lab.colleague("onlooker")
    checked(lab.request("PUT", f"/studies/{slug}/members/onlooker", json={"role": "viewer"}))
    key = checked(invite(lab, slug, label="DJK"))["key"]
    lab.join(slug, invitation=key).finish()
    lab.results(slug)
    path = f"/studies/{slug}/observers"
    assert [("DJK" in who.page(path), key in who.page(path)) for who in (lab, viewer)] == [
        (True, True),
        (True, False),
    ]
    assert key not in lab.page(f"/studies/{slug}/kiosk")


def test_the_archive_has_the_whole_consent_screen_that_each_person_saw(lab, study):
    slug = study(sessions=2)
    invited, stranger = joined(lab, slug), lab.join(slug)
    files = zipfile.ZipFile(io.BytesIO(lab.request("GET", f"/studies/{slug}/archive.zip").content))
    for guest in (invited, stranger):
        version = lab.get(f"/studies/{slug}/participants/{guest.id}")["consent_version"]
        text = files.read(f"consent/{version}.md").decode()
        assert "The study has 2 sittings" in text
        assert ("under a label" in text) == (guest is invited)
