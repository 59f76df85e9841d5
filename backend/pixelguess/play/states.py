"""The play state: everything that a participant is ever told."""

import base64
from collections.abc import Sequence
from typing import Annotated, Literal, NotRequired, cast

import numpy as np
from pydantic import Field
from sqlmodel import Session, col, select
from typing_extensions import TypedDict

from pixelguess.database.tables import Guess, Participant, Recruit, Study
from pixelguess.errors import Conflict
from pixelguess.games import BOARDS, MOVES
from pixelguess.play import invitations, tallies, tokens
from pixelguess.play.checks import CheckName
from pixelguess.play.guesses import Judged, NewGuess
from pixelguess.play.run import Run, Trial, load_runs
from pixelguess.play.sittings import BETWEEN
from pixelguess.science.predictors import REFERENCE
from pixelguess.science.predictors.scoring import play
from pixelguess.science.stimuli.masks import Levels
from pixelguess.studies.edition import load
from pixelguess.studies.recruiting import NO_RECRUITER, ExitName, Recruiter


class TrialState(TypedDict):
    number: int
    block: int
    x: int
    y: int
    wrong: list[int]


class Candidates(TypedDict):
    side: int
    greys: Annotated[str, Field(description="Base64: for each level, a patch of screen greys")]


class SentTile(TypedDict):
    board: Annotated[str, Field(description=f"One of {', '.join(BOARDS)}")]
    move: Annotated[str, Field(description=f"One of {', '.join(MOVES)}")]
    size: int
    bits: int
    levels: Annotated[str, Field(description="Base64, a byte for each pixel, row by row")]
    scenes: Annotated[list[str], Field(description="A mark for each picture of the run")]
    hole: NotRequired[Annotated[int, Field(description="Pixels this near the target are hidden")]]
    block_board: NotRequired[Annotated[str, Field(description="In a catch trial: what follows")]]
    candidates: NotRequired[Annotated[Candidates, Field(description="Then `levels` are greys")]]


class Playing(TypedDict):
    state: Literal["playing"]
    trial: TrialState
    tile: NotRequired[SentTile]


class Onboarding(TypedDict):
    state: Literal["onboarding"]
    check: CheckName
    attempt: int


class WayOut(TypedDict):
    reason: ExitName | Literal["sitting"]
    code: str | None
    link: str | None


class Debrief(TypedDict):
    trials: int
    first_guesses: int
    mean_guesses: float
    machine_first_guesses: int
    machine_mean_guesses: float
    points: Annotated[float | None, Field(description="The score, in a run with bets")]


class Finished(TypedDict):
    state: Literal["finished"]
    exit: WayOut
    debrief: Debrief | None
    sittings_done: NotRequired[Annotated[int, Field(description="Only while more are to come")]]


State = Playing | Onboarding | Finished


class Verdict(TypedDict):
    correct: bool
    next: State
    truth: NotRequired[Annotated[int, Field(description="After a bet")]]
    points: NotRequired[Annotated[float, Field(description="Bits won or lost by a bet")]]


def verdict(judged: Judged, state: State) -> Verdict:
    feedback = judged.trial.move.feedback(judged.guess.stakes, judged.trial.truth)
    return cast(Verdict, {"correct": judged.correct, "next": state, **feedback})


def playing(trial: Trial, wrong: list[int]) -> Playing:
    place = TrialState(number=trial.number, block=trial.block, x=trial.x, y=trial.y, wrong=wrong)
    return {"state": "playing", "trial": place}


def with_tile(run: Run, trial: Trial, wrong: list[int]) -> Playing:
    tile = run.tile(trial)
    sent = SentTile(
        board=tile.board,
        move=trial.move.name,
        size=len(tile.levels),
        bits=tile.bits,
        levels=_base64(tile.levels),
        scenes=run.marks,
    )
    cell = run.blocks[trial.block - 1].cell
    if trial.index is None:
        sent["block_board"] = cell.board.name
    elif cell.condition.hole:
        sent["hole"] = cell.condition.hole
    if tile.candidates is not None:
        sent["candidates"] = {"side": tile.candidates.shape[1], "greys": _base64(tile.candidates)}
    return {**playing(trial, wrong), "tile": sent}


def way_out(recruiter: Recruiter, reason: str, external_id: str | None) -> WayOut:
    name = cast(ExitName, reason)
    exit = recruiter.exit(name, external_id)
    return WayOut(reason=name, code=exit.code, link=exit.link)


def _base64(array: Levels) -> str:
    return base64.b64encode(array.tobytes()).decode()


class TokenHolder:
    """The holder of a token, and where the database says they stand."""

    def __init__(self, session: Session, token: str) -> None:
        self._session = session
        self.participant, purpose = tokens.verify(session, token, *tokens.TO_PLAY)
        self._sees_scores = purpose == "play"
        self.study = load(session, session.get_one(Study, self.participant.study_id))

    def run(self) -> Run:
        runs = load_runs(self._session, self.study, Participant.id == self.participant.id)
        if not runs:
            raise Conflict("This run has no trials until the checks have been passed.")
        return runs[self.participant.id]

    def state(self) -> State:
        participant = self.participant
        if participant.next_check:
            check = cast(CheckName, participant.next_check)
            return Onboarding(state="onboarding", check=check, attempt=participant.check_attempt)
        if participant.exit == BETWEEN:
            return self._between_sittings()
        if participant.exit:
            return self._finished(participant.exit)
        run, (number, wrong) = self.run(), self._position()
        if number > run.length:
            return self._finished("finished")
        return with_tile(run, run.trial(number), wrong)

    def replay(self, judged: Judged) -> Verdict:
        """Answer a guess that was not stored just now: a retry, or one out of turn."""
        state, guess = self.state(), judged.guess
        place = guess.trial, guess.attempt
        if not self._sees_scores and [place] != [row[:2] for row in self._latest(1)]:
            # A retry is always of the latest guess. Probing older ones would read the run.
            raise Conflict(_why_refused(state, guess, taken=False))
        stored = self._session.get(Guess, (self.participant.id, *place))
        if stored is None or (stored.level, stored.stakes) != judged.key[-2:]:
            raise Conflict(_why_refused(state, guess, taken=stored is not None))
        if state["state"] == "playing" and self._tile_unchanged_since(stored, state["trial"]):
            del state["tile"]
        return verdict(judged, state)

    def _tile_unchanged_since(self, guess: Guess, now: TrialState) -> bool:
        if now["number"] == guess.trial:
            return True
        run = self.run()
        just_solved = guess.ends_trial and now["number"] == guess.trial + 1
        return just_solved and run.keeps_tile(run.trial(guess.trial), run.trial(now["number"]))

    def _latest(self, count: int) -> Sequence[tuple[int, int, int, bool]]:
        guesses = select(Guess.trial, Guess.attempt, Guess.level, Guess.ends_trial)
        guesses = guesses.filter_by(participant_id=self.participant.id)
        newest_first = guesses.order_by(col(Guess.trial).desc(), col(Guess.attempt).desc())
        return self._session.exec(newest_first.limit(count)).all()

    def _position(self) -> tuple[int, list[int]]:
        """The trial to be played, and the levels that it has ruled out."""
        if not (latest := self._latest(64)):
            return 1, []
        number, _, _, ended = latest[0]
        if ended:
            return number + 1, []
        return number, [level for trial, _, level, _ in reversed(latest) if trial == number]

    def _sent_by(self) -> tuple[Recruiter, str | None]:
        """Their recruiter, and their id there."""
        recruit = self._session.get(Recruit, self.participant.id)
        if not recruit and invitations.was_invited(self._session, self.participant.id):
            return NO_RECRUITER, None
        return self.study.recruiter_of(self.participant), recruit.external_id if recruit else None

    def _between_sittings(self) -> Finished:
        done = self.participant.sittings_done
        exit = self._sent_by()[0].after_sitting(done)
        out = WayOut(reason="sitting", code=exit.code, link=exit.link)
        return Finished(state="finished", exit=out, debrief=None, sittings_done=done)

    def _finished(self, reason: str) -> Finished:
        recruiter, external_id = self._sent_by()
        return Finished(
            state="finished",
            exit=way_out(recruiter, reason, external_id),
            debrief=self._debrief() if reason == "finished" and self._sees_scores else None,
        )

    def _debrief(self) -> Debrief:
        run, name = self.run(), REFERENCE.name
        [tally] = tallies.from_scratch(self._session, {run.participant: run}).values()
        by_block, _ = run.split(tally.guess_counts)
        own = np.frombuffer(b"".join(by_block), np.uint8)
        played = (play(block.cell.board.levels, block.mask, [name]) for block in run.blocks)
        machine = np.concatenate([block[name].guess_numbers for block in played])
        return Debrief(
            trials=len(own),
            first_guesses=int((own == 1).sum()),
            mean_guesses=float(own.mean()),
            machine_first_guesses=int((machine == 1).sum()),
            machine_mean_guesses=float(machine.mean()),
            points=tally.points if tally.costs else None,
        )


def _why_refused(state: State, guess: NewGuess, taken: bool) -> str:
    if "sittings_done" in state:
        return "This sitting is over. Join again, or POST /play/sittings, to start the next."
    if state["state"] != "playing":
        return "This run has finished."
    number, wrong = state["trial"]["number"], state["trial"]["wrong"]
    if taken:
        return f"Attempt {guess.attempt} at trial {guess.trial} was made with another level or bet."
    if (guess.trial, guess.attempt) == (number, len(wrong) + 1) and guess.level in wrong:
        return f"Level {guess.level} has been ruled out already."
    return f"Out of turn: the next guess is attempt {len(wrong) + 1} at trial {number}."
