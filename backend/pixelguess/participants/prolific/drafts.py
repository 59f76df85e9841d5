"""A study's draft on Prolific: its cost, its codes, and linking one that was made by hand."""

import html
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, Field, model_validator

from pixelguess.database.tables import ProlificStudy
from pixelguess.errors import Conflict, Invalid
from pixelguess.participants.prolific.actions import Action, WithToken, linked
from pixelguess.participants.prolific.service import (
    NotDone,
    PastedId,
    RemoteStudy,
    Unanswered,
    cents,
)
from pixelguess.studies import earlier, lifecycle
from pixelguess.studies.recruiting import Recruiter
from pixelguess.wording import listed

PAGE_THERE = "https://app.prolific.com/researcher/workspaces/studies/{}"
DESCRIPTION = (
    "You will see a black-and-white photograph with some of its pixels hidden, and guess how "
    "light or dark they are. You need normal or corrected vision."
)
# For an hour, in pounds and in dollars. Any fair reward, given in cents, is above the last.
LEAST_PAY, MOST_PAY = (6, 8), 200
Device = Literal["desktop", "tablet", "mobile"]
Money = Annotated[Decimal, Field(gt=0, le=10_000, decimal_places=2)]
SCREENED_OUT = "device", "practice"
# Each exit's type on Prolific, and why a return is asked for. With no reason, it waits for review.
_CODES = {
    "finished": ("COMPLETED", None),
    "fault": ("OTHER", None),
    "no_consent": ("NO_CONSENT", "Did not give consent"),
    "device": ("INCOMPATIBLE_DEVICE", "The screen does not suit this study"),
    "practice": ("FAILED_ATTENTION_CHECK", "Did not pass the comprehension check in two tries"),
    "full": ("OTHER", "The study is full or closed, or they took part in an earlier one"),
}


class Draft(WithToken):
    reward: Money = Field(description="For each finisher, in pounds or dollars, such as 1.50")
    places: int | None = Field(
        None, ge=1, le=10_000, description="The study's own places, if left out"
    )
    minutes: int | None = Field(
        None, ge=1, le=600, description="The study's own estimate, if left out"
    )
    devices: list[Device] = Field(["desktop"], min_length=1)
    description: str = Field(
        DESCRIPTION, min_length=1, max_length=5000, description="What people read on Prolific"
    )
    screen_out_reward: Money | None = Field(
        None, description="For someone whose screen does not suit, or who fails the practice"
    )
    screen_out_places: int = Field(
        10, ge=1, le=10_000, description="For each of those two exits. Then Prolific pauses"
    )
    project: PastedId | None = Field(None, description="Your first project, if left out")

    @model_validator(mode="after")
    def _check_screen_out(self) -> Self:
        if self.screen_out_reward and self.screen_out_reward >= self.reward:
            raise ValueError("the pay for being screened out must be less than the reward")
        return self


class Cost(BaseModel):
    """In pounds or dollars, as the account on Prolific is."""

    places: int
    minutes: int
    hourly_rate: Decimal
    rewards: Decimal
    screen_outs: Decimal = Field(description="If every place for them is used")
    fees: Decimal = Field(description="With VAT")
    total: Decimal = Field(description="Before bonuses")
    warnings: list[str]


class Linked(BaseModel):
    id: str
    url: str = Field(description="Its page on Prolific")
    warnings: list[str] = []


def _size(action: Action, draft: Draft) -> tuple[int, int]:
    """Its places and minutes, if a draft can be made."""
    protocol = action.study.protocol
    if protocol.recruiter.kind != "prolific":
        raise Conflict("Choose Prolific as the study’s recruiter first.")
    if protocol.sessions > 1:
        raise Conflict(
            "Each sitting needs its own study on Prolific. Make them there, and link them."
        )
    if not (places := draft.places or protocol.max_participants):
        raise Invalid.about("places", "Give the places, since the study sets no limit of its own.")
    minutes = draft.minutes or action.study.minutes
    if (hourly := draft.reward * 60 / minutes) > MOST_PAY:
        advice = "Give the reward in pounds or dollars, not in pence or cents."
        raise Invalid.about("reward", f"That is {hourly:,.0f} an hour. {advice}")
    return places, minutes


def cost(action: Action, draft: Draft) -> Cost:
    places, minutes = _size(action, draft)
    _codes(action.study.protocol.recruiter, draft)
    total, screen_outs = action.prolific.cost(draft.reward, places), Decimal(0)
    if draft.screen_out_reward:
        slots = draft.screen_out_places * len(SCREENED_OUT)
        total += action.prolific.cost(draft.screen_out_reward, slots)
        screen_outs = draft.screen_out_reward * slots
    rewards, hourly = draft.reward * places, draft.reward * 60 / minutes
    return Cost(
        places=places,
        minutes=minutes,
        hourly_rate=round(hourly, 2),
        rewards=round(rewards, 2),
        screen_outs=round(screen_outs, 2),
        fees=round(total - rewards - screen_outs, 2),
        total=total,
        warnings=list(_doubts(action, places, hourly)),
    )


def _doubts(action: Action, places: int, hourly: Decimal) -> Iterator[str]:
    if hourly < max(LEAST_PAY):
        yield "Prolific asks for at least £{} or ${} an hour.".format(*LEAST_PAY)
    if places > (own := action.study.protocol.max_participants or places):
        yield f"The study takes {own:,} people, so it would turn the others away."
    if not action.address.startswith("https://"):
        yield f"People will be sent to {action.address}, which is not a public HTTPS address."


def _codes(recruiter: Recruiter, draft: Draft) -> list[dict[str, Any]]:
    """Nothing approves by itself: a code alone does not show that anyone played."""
    codes: dict[str | None, dict[str, Any]] = {}
    for name, way_out in recruiter.exits.items():
        kind, reason = _CODES.get(name, _CODES["full"])
        step: dict[str, Any] = {"action": "MANUALLY_REVIEW"}
        if name in SCREENED_OUT and draft.screen_out_reward:
            kind, step = "FIXED_SCREENOUT", {"action": "FIXED_SCREEN_OUT_PAYMENT"}
            step["fixed_screen_out_reward"] = cents(draft.screen_out_reward)
            step["slots"] = draft.screen_out_places
        elif reason:
            step = {"action": "REQUEST_RETURN", "return_reason": reason}
        if way_out.code in codes:
            raise Conflict(f"The “{name}” exit shares its code. Give each exit its own first.")
        codes[way_out.code] = {"code": way_out.code, "code_type": kind, "actions": [step]}
    return list(codes.values())


def create(action: Action, draft: Draft) -> Linked:
    protocol, (places, minutes) = action.study.protocol, _size(action, draft)
    paragraphs = filter(str.strip, html.escape(draft.description, quote=False).splitlines())
    blocked, warnings = _to_block(action)
    blocklist = {"filter_id": "previous_studies_blocklist", "selected_values": blocked}
    fields = {
        "name": protocol.title,
        "internal_name": protocol.slug,
        "description": "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs),
        "external_study_url": protocol.recruiter.entry_link(action.address),
        "prolific_id_option": "url_parameters",
        "total_available_places": places,
        "estimated_completion_time": minutes,
        "reward": cents(draft.reward),
        "device_compatibility": list(dict.fromkeys(draft.devices)),
        "filters": [blocklist] if blocked else [],
    } | ({"project": draft.project} if draft.project else {})

    def send(draft: Draft) -> RemoteStudy:
        codes = {"completion_codes": _codes(protocol.recruiter, draft)}
        try:
            return action.prolific.create(fields | codes)
        except Unanswered as error:
            advice = "The draft may have been made. Look on Prolific, and if so link it by its id."
            raise Unanswered(f"{error} {advice}") from None

    try:
        made = send(draft)
    except NotDone as error:
        # Nothing else tells whether a workspace may pay those who are screened out.
        if not draft.screen_out_reward or error.answer not in (400, 403):
            raise
        made = send(draft.model_copy(update={"screen_out_reward": None}))
        warnings.append(f"Those screened out are asked to return it, and are not paid. {error}")
    return _link(action, made.id, "made a draft on Prolific", warnings)


def _to_block(action: Action) -> tuple[list[str], list[str]]:
    """The published studies on Prolific whose people cannot take part, and any warnings."""
    with action.transaction() as session:
        excluded = earlier.of(session, action.study.protocol)
        theirs = {it.slug: [row.prolific_id for row in linked(session, it.id)] for it in excluded}
    blocked, warnings = [], []
    if unlinked := [slug for slug, ids in theirs.items() if not ids]:
        warnings.append(
            f"No study on Prolific is linked to {listed(unlinked, 'or')}. Those who took part "
            "are turned away here, but Prolific will still offer them this study."
        )
    for id in dict.fromkeys(chain(action.linked, *theirs.values())):
        try:
            if action.prolific.study(id).status != "UNPUBLISHED":
                blocked.append(id)
        except NotDone as error:
            if error.answer not in (403, 404):
                raise
            warnings.append(f"This token cannot see study {id}, so its people are not blocked.")
    return blocked, warnings


def link(action: Action, id: str) -> Linked:
    """The wrong study's submissions would make everyone here look like a stranger."""
    there = action.prolific.study(id)
    # Whatever the host, since a server can move or have several names.
    path = urlsplit(there.external_study_url or "").path
    if not path.rstrip("/").lower().endswith(f"/s/{action.study.protocol.slug}"):
        raise Invalid.about("id", f"That study does not send people to {action.address}.")
    return _link(action, id, "linked a study on Prolific", list(differences(action, there)))


def _link(action: Action, id: str, logged_as: str, warnings: list[str]) -> Linked:
    with action.transaction() as session:
        study = lifecycle.hold(session, action.study.id)
        if id not in [row.prolific_id for row in linked(session, study.id)]:
            by = action.account.name
            session.add(ProlificStudy(study_id=study.id, prolific_id=id, linked_by=by))
            action.log(session, logged_as, id)
    if study.status != "open":
        warnings = [*warnings, "Open the study here before you publish it on Prolific."]
    return Linked(id=id, url=PAGE_THERE.format(id), warnings=warnings)


def differences(action: Action, there: RemoteStudy) -> Iterator[str]:
    """What has been changed on one side only, in a study that can still send people."""
    if there.status in ("COMPLETED", "AWAITING REVIEW"):
        return
    protocol = action.study.protocol
    link = protocol.recruiter.entry_link(action.address)
    page, _, query = unquote(there.external_study_url or "").partition("?")
    if page.rstrip("/").lower() != action.address.lower() or link.partition("?")[2] not in query:
        yield f"Study {there.id} has another link than {link}. Look at it on Prolific."
    known = {each.code for each in there.completion_codes}
    codes = {name: way_out.code for name, way_out in protocol.recruiter.exits.items()}
    if any(protocol.recruiter.after_sitting(n).code in known for n in range(1, protocol.sessions)):
        del codes["finished"]
    if missing := [f"“{name}”" for name, code in codes.items() if code not in known]:
        yield f"Study {there.id} lacks the code for {listed(missing)}. Add it on Prolific."
