"""REST routes for participants."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPBearer
from pydantic import Field
from typing_extensions import TypedDict

from pixelguess.errors import NotSignedIn
from pixelguess.play import answers, early_exits
from pixelguess.play.answers import NewAnswer, Unanswered
from pixelguess.play.checks import Check
from pixelguess.play.early_exits import Leaving
from pixelguess.play.enrolment import Application
from pixelguess.play.guesses import NewGuess
from pixelguess.play.service import PlayService
from pixelguess.play.states import State, TokenHolder, Verdict, WayOut
from pixelguess.studies.recruiting import PageExit
from pixelguess.web.dependencies import PUBLIC, in_transaction, site_url
from pixelguess.web.rates import address

# The longest answer fits, even if every letter is escaped to 12 bytes.
LARGEST_BODY = 16_000
router = APIRouter(tags=["participants"], max_body_size=LARGEST_BODY)


class ParticipantToken(HTTPBearer):
    async def __call__(self, request: Request) -> str:  # type: ignore[override]
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise NotSignedIn("Send the participant's token as 'Authorization: Bearer TOKEN'.")
        return token


participant_token = ParticipantToken(scheme_name="Participant", description="Given on joining")
Token = Annotated[str, Depends(participant_token)]


class Joined(TypedDict):
    token: str
    withdrawal_link: Annotated[
        str | None, Field(description="Given only to the one who first consented")
    ]
    next: State


def _service(request: Request) -> PlayService:
    service: PlayService = request.app.state.play
    return service


@router.post("/play/guesses")
async def guess(request: Request, token: Token, guess: NewGuess) -> Verdict:
    """Guess a level. The verdict comes once the guess is stored; sending it again is safe."""
    return await _service(request).guess(request, token, guess)


@router.get("/play")
async def get_play_state(request: Request, token: Token) -> State:
    return await _service(request).state(request, token)


@router.post("/play/checks")
async def report_check(request: Request, token: Token, check: Check) -> State:
    """Report one try at the display check or the comprehension check. Each allows two."""
    return await _service(request).check(request, token, check)


@router.post("/play/sittings")
async def start_next_sitting(request: Request, token: Token) -> State:
    """Start the next sitting, for someone who is between two. For anyone else nothing changes."""
    return await _service(request).next_sitting(request, token)


@router.get("/play/questions")
async def get_unanswered(request: Request, token: Token) -> Unanswered:
    return await in_transaction(request, lambda s: answers.unanswered(TokenHolder(s, token)))


@router.post("/play/answers")
async def answer_question(request: Request, token: Token, answer: NewAnswer) -> Unanswered:
    """Answer one question. The reply comes once that is stored, and the first answer stands."""
    return await _service(request).answer(request, token, answer)


@router.delete("/play", status_code=204)
async def withdraw(request: Request, token: Token) -> None:
    """Delete the run. The token is the last part of the withdrawal link."""
    await _service(request).withdraw(request, token)


@router.post("/studies/{slug}/participants", status_code=201, dependencies=PUBLIC)
async def join(request: Request, slug: str, application: Application) -> Joined:
    """Consent and join. The same `external_id` or `join_key` gives the same run again.

    For someone who is between two sittings, that starts the next.

    A 409 has a `cause`: `full`, `paused`, `closed`, `draft`, `withdrew`, `left` with a code, or
    `took_part` in one of the study's `exclude_studies`.
    """
    _limit_arrivals(request)
    admitted, state = await _service(request).join(request, slug, application)
    secret = admitted.withdrawal_token
    link = secret and f"{site_url(request)}/s/{slug}/withdraw/{secret}"
    return Joined(token=admitted.token, withdrawal_link=link, next=state)


@router.post("/studies/{slug}/exits/{exit}", status_code=204, dependencies=PUBLIC)
async def count_exit(request: Request, slug: str, exit: PageExit) -> None:
    """Add one to the count of an exit that the page has shown. Nothing else is kept."""
    _limit_arrivals(request)
    await in_transaction(request, lambda session: early_exits.count(session, slug, exit))


@router.post("/studies/{slug}/departures", dependencies=PUBLIC)
async def leave(request: Request, slug: str, leaving: Leaving) -> WayOut:
    """Leave for good without joining, and get that exit's code. Asking again gives the first code.

    The exit and a salted hash of the id are kept. A 409 has the `cause` `joined` or `withdrew`.
    """
    _limit_arrivals(request)
    return await in_transaction(request, lambda session: early_exits.leave(session, slug, leaving))


def _limit_arrivals(request: Request) -> None:
    limit = request.app.state.settings.enrolments_per_minute
    request.app.state.rates.spend(limit, "arrivals from this address", address(request))
