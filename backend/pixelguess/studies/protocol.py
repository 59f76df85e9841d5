"""What a researcher specifies. The descriptions are the editor's help and the API's."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from pixelguess.fields import LARGEST_INTEGER, Line, shaped
from pixelguess.games.condition import Condition
from pixelguess.pictures.tags import SCENE
from pixelguess.science.bounds.precision import FEWEST_GROUPS_TO_STOP
from pixelguess.science.players.attention import CATCH_TRIALS
from pixelguess.studies import texts
from pixelguess.studies.contrast import Contrast
from pixelguess.studies.questions import MOST_QUESTIONS, Question, QuestionOrReady
from pixelguess.studies.recruiting import Recruiter
from pixelguess.studies.stated_display import StatedDisplay

SLUG = shaped(r"^[a-z0-9][a-z0-9_-]{0,62}$", "up to 63 of a-z, 0-9, - and _")
_LANGUAGE = shaped(r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}$", "a tag such as de or pt-BR")
MOST_CELLS, MOST_BLOCKS, MOST_TRIALS_IN_A_RUN = 2000, 100, 20_000
Margin = Annotated[float, Field(ge=0.005, le=2)]
# For protocols stored by an earlier release: how studies behaved before each later field was added,
# and the present key of each text that has been renamed.
BEFORE_THEY_EXISTED: dict[str, Any] = {"closeup": False, "contrasts": [], "sessions": 1}
BEFORE_THEY_EXISTED |= {"exclude_studies": [], "debrief": "score", "authors": ""}
BEFORE_THEY_EXISTED |= {"questions": [], "display": {}}
CONDITION_BEFORE: dict[str, Any] = {"hole": None, "targets": "all"}
RENAMED_TEXTS: dict[str, str] = {}


class Design(BaseModel, extra="forbid"):
    """The part of a protocol that freezes when the study opens."""

    slug: str = Field(pattern=SLUG, description="The study's name in links: a-z, 0-9, - and _")
    pictures: list[Annotated[int, Field(ge=1, le=LARGEST_INTEGER)]] = Field(
        min_length=1, max_length=500, description="Picture ids"
    )
    conditions: list[Condition] = Field([Condition()], min_length=1, max_length=50)
    trials_per_block: int = Field(100, ge=1, le=5000, description="Pixels guessed in one block")
    blocks_per_participant: int = Field(
        1,
        ge=1,
        le=MOST_BLOCKS,
        description="In each sitting. A block is one picture under one condition",
    )
    sessions: int = Field(
        1,
        ge=1,
        le=50,
        description="Sittings for each participant, who keeps their place in between",
    )
    nested: bool = Field(
        False,
        description="Each participant meets a picture under every condition, most deleted first, "
        "which confounds deletion with order",
    )
    contrasts: list[Contrast] = Field(
        [], max_length=20, description="The differences that the study is meant to measure"
    )
    questions: list[QuestionOrReady] = Field(
        [],
        max_length=MOST_QUESTIONS,
        description="Asked before or after the task. `age`, `vision` and `comments` are ready-made",
    )
    closeup: bool = Field(
        True, description="Show the target's surroundings enlarged, beside the whole picture"
    )
    onboarding: bool = Field(True, description="Display check, instructions and practice")
    pixel_mm: float | None = Field(
        None,
        ge=0.2,
        le=20,
        description="Size pixels to this many mm, by a bank card or the stated display",
    )
    display: StatedDisplay = Field(default_factory=StatedDisplay, description="A lab's own screen")
    catch_trials: int = Field(
        CATCH_TRIALS,
        ge=0,
        le=50,
        description="Easy unscored trials that open a run; failing two fifths of them excludes",
    )
    exclude_cheats: bool = Field(
        True, description="Exclude whoever does impossibly well on hard pixels"
    )

    @property
    def blocks(self) -> int:
        """In a whole run, over all its sittings."""
        return self.blocks_per_participant * self.sessions

    @property
    def scored_trials(self) -> int:
        return self.trials_per_block * self.blocks

    @property
    def trials(self) -> int:
        return self.scored_trials + self.catch_trials

    def sitting_of(self, block: Any) -> Any:
        """Of one block's number, or of an array of them. Both count from 1."""
        return (block - 1) // self.blocks_per_participant + 1

    @property
    def frozen_tags(self) -> set[str]:
        """The tags that, for this study, stay as they were when it opened."""
        return {SCENE, *(contrast.by for contrast in self.contrasts)}

    def question(self, name: str) -> Question | None:
        return next((each for each in self.questions if each.name == name), None)

    @field_validator("display", mode="before")
    @classmethod
    def _none_is_unstated(cls, given: Any) -> Any:
        return {} if given is None else given

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if len(set(self.pictures)) < len(self.pictures):
            raise ValueError("a picture is listed twice")
        if len({condition.name for condition in self.conditions}) < len(self.conditions):
            raise ValueError("each condition needs a name of its own")
        if len({question.name for question in self.questions}) < len(self.questions):
            raise ValueError("each question needs a name of its own")
        if len(self.pictures) * len(self.conditions) > MOST_CELLS:
            raise ValueError(f"pictures times conditions may be at most {MOST_CELLS}")
        if self.blocks > MOST_BLOCKS:
            raise ValueError(f"blocks times sittings may be at most {MOST_BLOCKS}")
        if self.scored_trials > MOST_TRIALS_IN_A_RUN:
            raise ValueError(f"a participant may have at most {MOST_TRIALS_IN_A_RUN} trials")
        return self


class Protocol(Design):
    """A design, and the arrangements round it, which can still change once the study is open."""

    title: Line = Field(min_length=1, description="Participants see it")
    max_participants: int | None = Field(
        None, ge=1, le=1_000_000, description="Abandoned and excluded runs give their place back"
    )
    stop_at_margin: Margin | None = Field(
        None,
        description="Close the study once every planned contrast, or with none every cell's bound, "
        f"is within this many bits either way, from at least {FEWEST_GROUPS_TO_STOP} participants",
    )
    abandon_minutes: float = Field(
        30, gt=0, le=10_080, description="A run idle for this long gives its place back"
    )
    recruiter: Recruiter = Field(default_factory=Recruiter)
    exclude_studies: list[Annotated[str, Field(pattern=SLUG)]] = Field(
        [], max_length=20, description="Turn away anyone who took part in these studies of yours"
    )
    bonus_per_point: float = Field(
        0,
        ge=0,
        le=1,
        description="In your currency. A point is a right first guess, or a bit won by betting",
    )
    language: str = Field("en", pattern=_LANGUAGE, description="The texts' language tag")
    texts: dict[str, Annotated[str, Field(max_length=20_000, pattern=r"^[^\x00]*$")]] = Field(
        {}, description="Replacements for any text that participants see"
    )
    published: bool = Field(False, description="Let anyone read the aggregated results")
    authors: Line = Field("", description="As the public page's citation should name them")
    debrief: Literal["score", "entropy", "class"] = Field(
        "entropy",
        description="What finishers see: their score; also their entropy, beside the machines'; "
        "or also the other finishers' entropy",
    )

    @classmethod
    def stored(cls, fields: dict[str, Any]) -> Self:
        """A protocol as this or an earlier release wrote it, with every field that it then had.

        So a changed default cannot reach it. Fields and texts that have since gone are dropped.
        """
        known = {key: text for key, text in fields["texts"].items() if _present_key(key)}
        conditions = [CONDITION_BEFORE | condition for condition in fields["conditions"]]
        fields = BEFORE_THEY_EXISTED | fields | {"texts": known, "conditions": conditions}
        return cls.model_validate(fields, extra="ignore")

    def without_exits(self) -> Self:
        """For anyone but an owner. The codes and links are what recruiters pay on."""
        recruiter = self.recruiter.model_copy(update={"exits": {}})
        return self.model_copy(update={"recruiter": recruiter})

    def for_another_study(self) -> Self:
        """An earlier release's consent template would not tell all that is now stored."""
        worded = dict(self.texts)
        if texts.is_consent_template(worded.get("consent", "")):
            worded["consent"] = texts.DEFAULTS["consent"]
        recruiter = self.recruiter.for_another_study()
        return self.model_copy(update={"recruiter": recruiter, "texts": worded})

    @field_validator("texts")
    @classmethod
    def _check_keys(cls, replacements: dict[str, str]) -> dict[str, str]:
        if unknown := sorted(key for key in replacements if not _present_key(key)):
            raise ValueError(f"participants see no text named {unknown[0][:100]!r}")
        return {_present_key(key): text for key, text in replacements.items()}


def _present_key(key: str) -> str:
    """Empty for a text that participants no longer see."""
    return key if key in texts.DEFAULTS else RENAMED_TEXTS.get(key, "")
