"""Recruiters: which link parameter holds the participant's id, and where each way out leads."""

import hmac
import re
import secrets
from typing import Annotated, Literal, Self, get_args
from urllib.parse import quote

from pydantic import BaseModel, Field, model_validator

from pixelguess.errors import Invalid
from pixelguess.fields import shaped

ExitName = Literal["finished", "no_consent", "device", "practice", "full", "fault"]
# The page shows these by itself, because they come before enrolment or with no server.
PageExit = Literal["no_consent", "device", "full", "paused", "closed", "took_part", "fault"]
# The recruiter's exits for someone who has not joined. Whoever is turned away gets "full".
EarlyExit = Literal["no_consent", "device", "full"]
RecruiterKind = Literal["open", "prolific", "sona", "connect"]

_PARAMETERS = {"prolific": "PROLIFIC_PID", "sona": "id", "connect": "participantId"}
_PLACEHOLDERS = {"prolific": "{{%PROLIFIC_PID%}}", "sona": "%SURVEY_CODE%"}
_LINK_MARKS = {"sona": "survey_code=", "prolific": "//app.prolific.", "connect": "cloudresearch."}
_PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc={code}"
# No braces or percent signs, as in an unexpanded placeholder, and no start that makes a formula.
_ID = r"\w[\w.@+:-]{0,127}"
_LINK = shaped(r"^https?://[^\s\x00-\x1f]+$", "a link that starts with https:// or http://")
_CODE_LETTERS, _CODE_LENGTH = "ACDEFHJKMNPRTWXY3479", 8
DRAWN_CODE = f"^[{_CODE_LETTERS}]{{{_CODE_LENGTH}}}$"
_NOT_IDS = {"prolific_pid", "survey_code", "participantid", "undefined", "null"}


def is_id(text: str) -> bool:
    return bool(re.fullmatch(_ID, text)) and text.lower() not in _NOT_IDS


class Exit(BaseModel, extra="forbid"):
    code: (
        Annotated[str, Field(pattern=shaped(r"^[\w-]{1,64}$", "up to 64 letters, digits, - and _"))]
        | None
    ) = None
    link: Annotated[str, Field(pattern=_LINK, max_length=1000)] | None = Field(
        None, description="`{code}` stands for the code and `{id}` for the recruiter id"
    )

    @property
    def leads_to(self) -> str | None:
        """The recruiter whose link this is, if that can be told."""
        return next((kind for kind, mark in _LINK_MARKS.items() if mark in (self.link or "")), None)


class Recruiter(BaseModel, extra="forbid"):
    kind: RecruiterKind = "open"
    parameter: (
        Annotated[
            str,
            Field(pattern=shaped(r"^[A-Za-z0-9_-]{1,64}$", "up to 64 of A-Z, a-z, 0-9, - and _")),
        ]
        | None
    ) = Field(
        None, description="The link parameter that holds the id, if not the recruiter's usual one"
    )
    exits: dict[ExitName, Exit] = Field(
        {}, description="Codes left out stay as they are, or are drawn. Connect issues its own"
    )

    @model_validator(mode="after")
    def _drop_codes_unknown_to_connect(self) -> Self:
        """Those that were drawn here, for another recruiter or by an earlier release."""
        for way_out in self.exits.values() if self.kind == "connect" else ():
            if re.match(DRAWN_CODE, way_out.code or "") and "{code}" not in (way_out.link or ""):
                way_out.code = None
        return self

    def complete(self, earlier: "Recruiter | None" = None) -> None:
        """Fill in the exits and codes left out: as they were `earlier`, or else at random.

        A new recruiter takes over none of the old one's links, and Connect shares no codes.
        """
        for name in get_args(ExitName):
            way_out, was = self.exits.setdefault(name, Exit()), Exit()
            if earlier:
                was = earlier.exits[name]
                if earlier.kind != self.kind:
                    was = self._take_over(way_out, was, earlier.kind)
            if self.kind != "connect":
                drawn = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
                way_out.code = way_out.code or was.code or drawn

    def _take_over(self, way_out: Exit, was: Exit, old_kind: RecruiterKind) -> Exit:
        """Clear what is left of the old recruiter's exit, and give what may still be used."""
        if way_out.link == was.link and way_out.leads_to != self.kind:
            way_out.link = None
        if "connect" not in (self.kind, old_kind):
            return was
        if way_out.code == was.code:
            way_out.code = None
        return Exit()

    def for_another_study(self) -> "Recruiter":
        """With none of this study's codes or credit links, which would pay for the wrong study."""
        codes = [re.escape(way_out.code) for way_out in self.exits.values() if way_out.code]
        exits = {}
        for name, way_out in self.exits.items():
            link = way_out.link or ""
            for code in codes:
                link = re.sub(rf"\b{code}\b", "{code}", link)
            reusable = self.kind == "open" or (self.kind == "prolific" and "{code}" in link)
            exits[name] = Exit.model_construct(link=link if link and reusable else None)
        return self.model_copy(update={"exits": exits})

    @property
    def way_in(self) -> tuple[str, str | None]:
        return self.kind, self.id_parameter

    @property
    def id_parameter(self) -> str | None:
        return self.parameter or _PARAMETERS.get(self.kind)

    @property
    def own_devices(self) -> bool:
        """Whether its people work from home. Others may take turns at a laboratory's computer."""
        return self.kind in ("prolific", "connect")

    def check(self) -> None:
        """Refuse a set-up under which participants could be paid for nothing."""
        finished = vars(self.exit("finished", ""))
        for name in self.exits:
            for part, value in vars(self.exit(name, "")).items():
                if name != "finished" and value and value == finished[part]:
                    way_out = name.replace("_", " ")
                    raise Invalid.about(
                        f"recruiter.exits.{name}.{part}",
                        f"The “{way_out}” exit must not share the finished {part}.",
                    )

    def entry_link(self, study_url: str) -> str:
        """The link to paste into the recruiter's form. Connect appends the id by itself."""
        if self.kind in _PLACEHOLDERS:
            return f"{study_url}?{self.id_parameter}={_PLACEHOLDERS[self.kind]}"
        return study_url

    def check_id(self, external_id: str | None) -> None:
        if external_id is None:
            if self.id_parameter:
                raise Invalid(f"This study needs an external_id, its link's {self.id_parameter}.")
        elif not is_id(external_id):
            raise Invalid(
                "The recruiter id is not a real one; its placeholder may not have been filled in. "
                "An id is a letter or digit, then up to 127 letters, digits and . @ + : - _"
            )

    def after_sitting(self, number: int) -> Exit:
        """The way out of any sitting but the last. Its code does not give the finished one away.

        SONA and Connect credit a study once, by their own link, so theirs has nothing.
        """
        if self.kind not in ("open", "prolific") or not (last := self.exits["finished"].code):
            return Exit()
        draws = hmac.digest(last.encode(), b"%d" % number, "sha256")
        code = "".join(_CODE_LETTERS[draw % len(_CODE_LETTERS)] for draw in draws[:_CODE_LENGTH])
        return Exit(
            code=code, link=_PROLIFIC_EXIT.format(code=code) if self.kind == "prolific" else None
        )

    def exit(self, name: ExitName, external_id: str | None) -> Exit:
        """The code and the finished link for one participant."""
        way_out = self.exits[name]
        link = way_out.link or (_PROLIFIC_EXIT if self.kind == "prolific" else None)
        if link:
            link = re.sub(r"\bsurvey_code=[^&#]*", "survey_code={id}", link)
            link = link.replace("{code}", quote(way_out.code or ""))
            link = link.replace("{id}", quote(external_id or "", safe=""))
        return Exit.model_construct(code=way_out.code, link=link)


# Of an invited observer, whom no code or link may pay.
NO_RECRUITER = Recruiter(exits={name: Exit() for name in get_args(ExitName)})
