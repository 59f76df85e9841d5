import pytest

from pixelguess.participants.prolific import comparing, service
from tests.support.lab import checked
from tests.support.on_prolific import DRAFT, on_one_database
from tests.support.prolific import pid

NOT_SENT = "not sent by Prolific"


def findings(comparison):
    return {row["prolific_id"]: row["finding"] for row in comparison["rows"]}


def stranger(study, id="made-up"):
    study.leave_idle(guest := study.person(id))
    return guest


def test_each_kind_of_disagreement_is_found_and_only_finishers_are_approved(study, lab, prolific):
    cases = [  # trials played, status, code, finding
        (5, "AWAITING REVIEW", "finished", "to_approve"),
        (5, "AWAITING REVIEW", "NOCODE", "to_approve"),
        (5, "APPROVED", "finished", "agreed"),
        (5, "TIMED-OUT", None, "finished_here_only"),
        (5, "SOMETHING NEW", None, "finished_here_only"),
        (None, "AWAITING REVIEW", "finished", "code_without_run"),
        (2, "AWAITING REVIEW", "finished", "code_without_finish"),
        (2, "AWAITING REVIEW", "fault", "fault"),
        (2, "TIMED-OUT", None, "timed_out_with_work"),
        (2, "RETURNED", None, "returned_with_work"),
        (0, "TIMED-OUT", None, "agreed"),
        (2, "ACTIVE", None, "agreed"),
        (None, "AWAITING REVIEW", "no_consent", "not_returned"),
        (None, "RETURNED", "no_consent", "agreed"),
        (5, "AWAITING REVIEW", "finished", "withdrew"),
    ]
    rows = [study.submit(number, *case[1:3]) for number, case in enumerate(cases)]
    guests = [
        study.person(pid(number).upper(), 1, trials)
        for number, (trials, *_) in enumerate(cases)
        if trials is not None
    ]
    checked(lab.request("DELETE", f"{study.path}/participants/{guests[-1].id}"))
    exclusion = f"{study.path}/participants/{guests[0].id}/exclusion"
    checked(lab.request("PUT", exclusion, json={"excluded": True, "reason": "Odd"}))
    assert findings(study.do("comparison")) == {pid(n): case[3] for n, case in enumerate(cases)}

    ids = [row["id"] for row in rows]
    assert study.do("approvals", submissions=ids[1:])["submissions"] == [ids[1]]
    assert study.do("approvals")["submissions"] == [ids[0]]
    assert study.do("approvals")["submissions"] == []
    assert [n for n, row in enumerate(rows) if row["status"] == "APPROVED"] == [0, 1, 2]
    # Statuses outside the published list are tolerated, but are not held to it.
    for listing in prolific.calls("/submissions/"):
        listing.reply["results"].pop(4)


@on_one_database
def test_one_run_is_approved_once_whatever_its_submissions(study):
    study.finisher(1)
    second = study.drafted().submit(1)
    assert [row["finding"] for row in study.do("comparison")["rows"]] == ["to_approve", "repeated"]
    assert [len(study.do("approvals")["submissions"]) for _ in range(2)] == [1, 0]
    assert second["status"] == "AWAITING REVIEW"


@on_one_database
def test_each_sitting_that_was_played_is_approved(new_study, lab, prolific):
    pictures = [lab.upload(size=32) for _ in range(2)]
    study, template = new_study(), new_study().drafted()
    study.slug = lab.study(pictures=pictures, sessions=2, recruiter={"kind": "prolific"})
    study.path, study.there = f"/studies/{study.slug}", template.there
    assert "Each sitting" in study.ask("drafts", **DRAFT).text
    prolific.studies[study.there]["external_study_url"] = lab.get(study.path)["link"]
    study.do("studies", id=study.there)
    (guest := lab.join(study.slug, external_id=pid(1))).finish()
    study.submit(1, exit=guest.state["exit"]["code"])
    study.submit(1, exit=lab.get(study.path)["recruiter"]["exits"]["finished"]["code"])
    rows = study.do("comparison")["rows"]
    assert [row["finding"] for row in rows] == ["to_approve", "code_without_finish"]


def test_an_id_that_prolific_never_sent_stops_counting_until_it_turns_up(study, lab):
    study.finisher(1)
    late = stranger(study, pid(2))
    assert lab.results(study.slug)["participants"] == 2
    assert study.do("comparison")["excluded"] == [late.id]
    assert lab.results(study.slug)["participants"] == 1
    assert lab.get(f"{study.path}/progress")["exclusions"] == {NOT_SENT: 1}
    assert f"({NOT_SENT}: 1)" in lab.get(f"{study.path}/report")["methods"]

    assert study.do("comparison")["excluded"] == []
    assert lab.get(f"{study.path}/results")["up_to_date"]
    study.drafted().submit(2)
    assert study.do("comparison")["restored"] == [late.id]
    assert (study.excluded(), lab.results(study.slug)["participants"]) == ({}, 2)


def test_many_runs_are_changed_a_few_at_a_time(study, lab, monkeypatch):
    def logged(action):
        events = lab.get(f"{study.path}/events")["items"]
        return [event["subject"] for event in events if event["action"] == action]

    monkeypatch.setattr(comparing, "RUNS_IN_A_STEP", 2)
    guests = [study.person(pid(number), trials=0) for number in range(3)]
    for guest in guests:
        study.leave_idle(guest)
    ids, steps = [guest.id for guest in guests], ["1 participant", "2 participants"]
    assert study.do("comparison", exclude_majority=True)["excluded"] == ids
    for number in range(3):
        study.submit(number)
    assert (study.do("comparison")["restored"], study.excluded()) == (ids, {})
    assert logged(f"excluded as {NOT_SENT}") == logged("found on Prolific after all") == steps


def test_a_researchers_decision_stands(study, lab):
    def decide(guest, excluded):
        path = f"{study.path}/participants/{guest.id}/exclusion"
        checked(lab.request("PUT", path, json={"excluded": excluded, "reason": "Mine"}))

    sent, colleague = study.finisher(1), stranger(study)
    study.do("comparison")
    decide(sent, True)
    decide(colleague, False)
    study.do("comparison")
    assert study.excluded() == {sent.id: "Mine"}


def test_nobody_is_excluded_for_arriving_just_before_or_during_the_listing(
    study, prolific, monkeypatch
):
    study.finisher(1)
    study.finisher(2)
    before = study.person("before")
    assert findings(study.do("comparison"))["before"] == "just_arrived"
    monkeypatch.setattr(comparing, "GRACE_SECONDS", 0)
    prolific.fail("/submissions/", lambda: study.person("during"))
    assert findings(study.do("comparison"))["during"] == "just_arrived"
    assert study.excluded() == {before.id: NOT_SENT}


@on_one_database
def test_people_of_an_earlier_recruiter_are_not_judged(new_study, lab):
    study = new_study(recruiter={"kind": "open", "parameter": "id"})
    stranger(study)
    checked(lab.request("PATCH", study.path, json={"recruiter": {"kind": "prolific"}}))
    assert study.drafted().do("comparison", exclude_majority=True)["rows"] == []


@on_one_database
def test_a_majority_is_excluded_only_on_request(study):
    own = stranger(study)
    comparison = study.do("comparison")
    assert (comparison["held_back"], study.excluded()) == (1, {})
    assert "link it" in comparison["warnings"][0]
    assert study.do("comparison", exclude_majority=True)["excluded"] == [own.id]


@pytest.fixture
def paged(study, prolific):
    """Three pages, and a run for the first row of the last two."""
    prolific.largest_page = 2
    for number in range(5):
        study.submit(number, "RESERVED" if number == 0 else "ACTIVE", None)
    for number in (1, 2, 4):
        study.leave_idle(study.person(pid(number), trials=0))
    return study


@on_one_database
def test_a_listing_that_fails_or_is_cut_short_excludes_nobody(paged, prolific, monkeypatch):
    def fails():
        reply = paged.ask("comparison", exclude_majority=True)
        return (reply.status_code, paged.excluded()) == (424, {})

    for how in (500, 429, 404, 401, 302, "drop", "garble"):
        prolific.fail("/submissions/", how, skip=2)
        assert fails(), how
    prolific.rows_lost = 1
    assert fails()
    prolific.rows_lost = 0
    monkeypatch.setattr(service, "TIMEOUT", 0.3)
    prolific.fail("/submissions/", "hang", skip=1)
    assert fails()


@pytest.mark.parametrize("with_links", [True, False])
@on_one_database
def test_a_row_that_slips_between_two_pages_is_still_found(paged, prolific, with_links):
    def lapse_and_arrive():
        del prolific.submissions[paged.there][0]
        paged.submit(5, "ACTIVE", None)

    prolific.with_links = with_links
    prolific.fail("/submissions/", lapse_and_arrive, skip=1)
    assert findings(paged.do("comparison")) == {pid(number): "agreed" for number in range(1, 6)}
    assert prolific.calls("/elsewhere") == []


def test_a_study_that_is_linked_during_the_listing_is_not_overlooked(study, prolific):
    study.finisher(1)
    stranger(study, pid(2))
    prolific.fail("/submissions/", lambda: study.drafted().submit(2))
    assert (study.ask("comparison").status_code, study.excluded()) == (409, {})
