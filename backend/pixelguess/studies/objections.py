"""What can be played, but would cost a researcher money, consent or a fair comparison.

Each objection is a field and a sentence. An edit answers only for those that it brings, so a study
that was stored before one was thought of can still be edited.
"""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Query

from pixelguess.errors import Invalid
from pixelguess.pictures.tags import ORIGINAL, SCENE
from pixelguess.studies.edition import LoadedStudy
from pixelguess.studies.faint_bands import faint_bands
from pixelguess.wording import counted

Objections = Iterator[tuple[str, str]]
Strict = Annotated[
    bool,
    Query(
        description="As in the editor: also refuse nesting that was not asked for, a bonus "
        "with no recruiter id to pay it to, and a band whose choices look the same"
    ),
]
_LINKS_NEEDED: dict[str, tuple[set[str | None], str]] = {
    "sona": ({"sona"}, "SONA needs its credit link, with survey_code=,"),
    "connect": ({"connect", None}, "Connect needs the redirect that it gives you"),
}


def refuse(
    study: LoadedStudy, before: LoadedStudy | None = None, strict: bool = False, live: bool = False
) -> None:
    """`live` is for a study that people can reach, or are about to."""

    def found(each: LoadedStudy) -> dict[str, str]:
        kinds = [
            _blank_consent,
            _named_twice,
            _not_their_screen,
            *[no_way_back] * live,
            *[_unpayable, faint_bands] * strict,
        ]
        kinds += [_unasked_nesting] * (strict or _compares(each))
        return dict(objection for kind in kinds for objection in kind(each))

    old = found(before) if before else {}
    if new := {field: text for field, text in found(study).items() if old.get(field) != text}:
        raise Invalid(" ".join(new.values()), new)


def _blank_consent(study: LoadedStudy) -> Objections:
    for key, what in {"consent": "consent form", "consent_agree": "button for agreeing"}.items():
        if not study.texts.text(key).strip():
            yield f"texts.{key}", f"The {what} must not be empty."


def _named_twice(study: LoadedStudy) -> Objections:
    """A contrast by that name would go by the question."""
    for at, question in enumerate(study.protocol.questions):
        if question.groups_people and any(question.name in it.tags for it in study.pictures):
            sentence = f"The pictures have a tag named “{question.name}”. Rename the question."
            yield f"questions.{at}.name", sentence


def _not_their_screen(study: LoadedStudy) -> Objections:
    if study.protocol.display.stated and study.protocol.recruiter.own_devices:
        sentence = "This recruiter’s people use their own screens, so a display cannot be stated."
        yield "recruiter.kind", sentence


def no_way_back(study: LoadedStudy) -> Objections:
    recruiter = study.protocol.recruiter
    if recruiter.kind not in _LINKS_NEEDED:
        return
    (accepted, needs), finished = _LINKS_NEEDED[recruiter.kind], recruiter.exits["finished"]
    if not finished.link or finished.leads_to not in accepted:
        sentence = f"{needs} as the design’s finished link, or nobody can be credited."
        yield "recruiter.exits.finished.link", sentence


def _compares(study: LoadedStudy) -> bool:
    """Scripts written for release 0.1.0 may count on nesting, but have none of these."""
    declared = any(SCENE in it.tags or ORIGINAL.items() - it.tags.items() for it in study.pictures)
    return declared or bool(study.protocol.contrasts) or study.protocol.sessions > 1


def _unasked_nesting(study: LoadedStudy) -> Objections:
    if study.blocks_per_picture > 1 and not study.protocol.nested:
        blocks, scenes = study.protocol.blocks, len(set(study.scenes.values()))
        versions = ", counting versions of a picture as one" * (scenes < len(study.pictures))
        sittings = f" over {study.protocol.sessions} sittings" * (study.protocol.sessions > 1)
        sentence = (
            f"{blocks} blocks{sittings} need {blocks} different pictures, and the study has "
            f"{counted(scenes, 'picture')}{versions}. Add pictures or have fewer blocks."
        )
        nested = " Or choose Nested, which shows a picture again but confounds deletion with order."
        yield "blocks_per_participant", sentence + nested * study.can_nest


def _unpayable(study: LoadedStudy) -> Objections:
    if study.protocol.bonus_per_point and not study.protocol.recruiter.id_parameter:
        sentence = (
            "An open link records no id, so a bonus could not be paid. "
            "Choose a recruiter, or set the bonus to 0."
        )
        yield "bonus_per_point", sentence
