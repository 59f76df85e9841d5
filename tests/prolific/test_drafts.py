from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelguess.participants.prolific.drafts import Draft
from pixelguess.participants.prolific.service import cents, from_cents
from tests.support.lab import checked
from tests.support.on_prolific import DRAFT, on_one_database
from tests.support.prolific import TOKEN, pid

SCREENING = {"screen_out_reward": 0.29, "screen_out_places": 5}


def actions(study):
    names = {code: name for name, code in study.codes.items()}
    codes = study.prolific.studies[study.there]["completion_codes"]
    return {names[each["code"]]: each["actions"][0]["action"] for each in codes}


@on_one_database
def test_the_cost_has_fees_and_screen_outs_and_makes_nothing(new_study, prolific):
    cost = new_study(max_participants=20).do("cost", **DRAFT | SCREENING)
    assert cost.pop("warnings") == ["The study takes 20 people, so it would turn the others away."]
    # A third on top, and a fifth on that, makes 40 %.
    sums = {"rewards": "45.00", "screen_outs": "2.90", "fees": "19.16", "total": "67.06"}
    assert cost == {"places": 30, "minutes": 10, "hourly_rate": "9.00", **sums}
    assert prolific.studies == {}


@on_one_database
def test_the_draft_has_the_link_the_reward_in_cents_and_each_code_with_its_action(
    new_study, lab, prolific
):
    study = new_study(max_participants=12, title="Greys")
    draft = {"description": "Is 1 < 2?\n\n<b>Yes</b>", "devices": ["desktop", "tablet"]}
    study.drafted(reward=1.15, places=None, minutes=None, project="a" * 24, **draft)
    there = prolific.studies[study.there]
    link = f"https://pixels.example/s/{study.slug}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}"
    assert (there["name"], there["external_study_url"], there["project"]) == (
        "Greys",
        link,
        "a" * 24,
    )
    assert there["description"] == "<p>Is 1 &lt; 2?</p><p>&lt;b&gt;Yes&lt;/b&gt;</p>"
    assert (there["reward"], there["total_available_places"]) == (115, 12)
    assert (there["estimated_completion_time"], there["status"]) == (1, "UNPUBLISHED")
    assert there["device_compatibility"] == ["desktop", "tablet"]
    reviewed = dict.fromkeys(["finished", "fault"], "MANUALLY_REVIEW")
    assert actions(study) == dict.fromkeys(study.codes, "REQUEST_RETURN") | reviewed
    assert [it["id"] for it in lab.get(f"{study.path}/prolific/studies")["studies"]] == [
        study.there
    ]


@on_one_database
def test_those_screened_out_are_paid_only_where_the_workspace_allows_it(new_study, prolific):
    study = new_study().drafted(**SCREENING)
    paid = {"action": "FIXED_SCREEN_OUT_PAYMENT", "fixed_screen_out_reward": 29, "slots": 5}
    codes = prolific.studies[study.there]["completion_codes"]
    screened = {each["code"] for each in codes if each["actions"] == [paid]}
    assert screened == {study.codes["device"], study.codes["practice"]}

    prolific.screen_outs = False
    made = study.do("drafts", **DRAFT | SCREENING)
    study.there, [warning] = made["id"], made["warnings"]
    assert "are not paid" in warning
    assert "This workspace cannot screen out." in warning
    assert actions(study)["practice"] == actions(study)["device"] == "REQUEST_RETURN"


@on_one_database
def test_a_draft_that_cannot_be_right_is_refused_in_words(new_study, prolific):
    study = new_study()
    for change, status, words in [
        ({"reward": 150}, 422, "not in pence or cents"),
        ({"reward": "1.505"}, 422, "2 decimal places"),
        ({"places": None}, 422, "Give the places"),
        ({"screen_out_reward": "1.50"}, 422, "less than the reward"),
        ({"prolific_url": prolific.url}, 422, "prolific_url"),
        ({"reward": "0.50"}, 424, "below the minimum"),
    ]:
        reply = study.ask("drafts", **DRAFT | change)
        assert (reply.status_code, words in reply.json()["detail"]) == (status, True), reply.text
    shared = {"exits": {"full": {"code": "SAME"}, "fault": {"code": "SAME"}}, "kind": "prolific"}
    for protocol, words in [
        ({"recruiter": shared}, "shares its code"),
        ({"recruiter": {"kind": "open"}, "bonus_per_point": 0}, "Choose Prolific"),
    ]:
        assert words in new_study(**protocol).ask("drafts", **DRAFT).text
    assert prolific.studies == {}


def test_a_draft_whose_reply_was_lost_is_not_made_again_and_can_be_linked(new_study, lab, prolific):
    study = new_study()
    prolific.fail("/studies/", "drop", after_acting=True)
    assert "may have been made" in study.ask("drafts", **DRAFT | SCREENING).json()["detail"]
    [id] = prolific.studies
    assert "does not send people" in new_study().ask("studies", id=id).text
    page = f"https://app.prolific.com/researcher/workspaces/studies/{id}/submissions?x={pid(1)}"
    for pasted in (id, f" {id}\n", page):
        linked = study.do("studies", id=pasted)
        assert (linked["id"], linked["warnings"]) == (id, [])

    checked(
        lab.request("PATCH", study.path, json={"recruiter": {"exits": {"full": {"code": "N"}}}})
    )
    assert "lacks the code for “full”" in study.do("comparison")["warnings"][0]
    unlinking = [lab.request("DELETE", f"{study.path}/prolific/studies/{id}") for _ in range(2)]
    assert [reply.status_code for reply in unlinking] == [204, 404]
    assert study.ask("comparison").status_code == 409


@on_one_database
def test_a_link_there_that_would_not_bring_people_here_with_their_ids_is_warned_of(study, prolific):
    right = prolific.studies[study.there]["external_study_url"]
    for link, warnings in [
        (right + "&STUDY_ID={{%STUDY_ID%}}", 0),
        (right.replace("https://pixels.example", "http://127.0.0.1:8000"), 1),
        (right.partition("?")[0], 1),
        (right.replace(study.slug, "renamed"), 1),
    ]:
        prolific.studies[study.there]["external_study_url"] = link
        assert len(study.do("comparison")["warnings"]) == warnings, link


@on_one_database
def test_a_later_draft_blocks_the_people_of_published_ones(study, prolific):
    first = study.there
    study.submit(1)
    study.drafted().drafted()
    blocklist = {"filter_id": "previous_studies_blocklist", "selected_values": [first]}
    assert [each["filters"] for each in prolific.studies.values()] == [[], [blocklist], [blocklist]]


def test_a_draft_blocks_the_people_of_the_studies_that_it_excludes(study, new_study, prolific):
    study.submit(1)
    by_hand, foreign = new_study(), new_study().drafted()
    del prolific.studies[foreign.there]
    made = new_study(exclude_studies=[study.slug, by_hand.slug, foreign.slug]).do("drafts", **DRAFT)
    assert prolific.studies[made["id"]]["filters"][0]["selected_values"] == [study.there]
    unlinked, unseen = made["warnings"]
    assert by_hand.slug in unlinked
    assert foreign.there in unseen


@given(st.integers(1, 10**6))
def test_no_cent_is_lost_in_a_sum_that_came_as_a_float(amount):
    reward = Draft.model_validate_json(f'{{"token": "{TOKEN}", "reward": {amount / 100}}}').reward
    assert cents(reward) == amount
    assert from_cents(Decimal(amount)) == reward


@pytest.mark.parametrize("token", ["", "Token abcdefghij", "abcdefghij\r\nX: y", "ábcdefghij", 5])
def test_a_token_that_is_not_one_is_refused_without_being_repeated(token):
    with pytest.raises(ValueError, match="token") as refusal:
        Draft(token=token, reward=1)
    assert "bcdefghij" not in str(refusal.value)
