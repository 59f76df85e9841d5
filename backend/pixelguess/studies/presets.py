"""Templates: designs that need only pictures."""

from typing import Any

from pydantic import BaseModel

from pixelguess.games import PARTS
from pixelguess.games.condition import Condition
from pixelguess.games.part import StudyTemplate


class Template(BaseModel):
    title: str
    description: str
    design: dict[str, Any]


def _design(*conditions: Condition, **design: Any) -> dict[str, Any]:
    return {"conditions": [condition.model_dump() for condition in conditions], **design}


def _of_game(own: StudyTemplate) -> Template:
    design = _design(*map(Condition.model_validate, own.conditions))
    return Template(title=own.title, description=own.description, design=design)


_SWEEP = [
    Condition(name=f"{percent} %", deleted=percent / 100)
    for percent in (1, 10, 20, 40, 60, 80, 90, 100)
]
TEMPLATES = {
    "main": Template(
        title="The main experiment",
        description="1 % of pixels deleted and 100 trials a picture, as in the paper's table.",
        design=_design(Condition()),
    ),
    "class": Template(
        title="A class",
        description="The main experiment, after which each student sees their entropy beside the "
        "class's, the machines' and the paper's.",
        # The page to project is held back until a student who has given up counts as idle.
        design=_design(Condition(), debrief="class", abandon_minutes=5),
    ),
    # The paper had no close-up and no rules of exclusion. It does not say how long a sitting was.
    "paper": Template(
        title="The paper’s own design",
        description="Each observer plays 8 pictures over 2 sittings, for a row of Table 1. Under "
        "Observers, give noise to one and black to the other. It needs 8 pictures.",
        design=_design(
            Condition(name="noise", fill="noise"),
            Condition(name="black", fill="black"),
            blocks_per_participant=4,
            sessions=2,
            closeup=False,
            catch_trials=0,
            exclude_cheats=False,
        ),
    ),
    "sweep": Template(
        title="Deletion sweep",
        description="From 1 % to 100 % deleted. Each participant plays one fraction.",
        design=_design(*_SWEEP),
    ),
    "nested-sweep": Template(
        title="Deletion sweep within participants",
        description="Each participant plays all 8 fractions, each on a different picture, in "
        "counterbalanced order. It needs 8 pictures or more.",
        design=_design(*_SWEEP, nested=False, blocks_per_participant=8, trials_per_block=25),
    ),
    "neighbourhood": Template(
        title="The neighbourhood experiment",
        description="8 neighbours visible, 1,224 visible, all visible, or all but the nearest 8.",
        design=_design(
            Condition(name="8 neighbours", window=1),
            Condition(name="1,224 neighbours", window=17),
            Condition(name="whole picture"),
            Condition(name="annulus", annulus=True),
        ),
    ),
    # Turning a picture over keeps its entropy and its local statistics, so only knowledge of
    # objects can tell the two apart, and only once the nearest pixels are hidden. Every trial goes
    # to that one contrast, and scenes vary so much that each is better met briefly than skipped.
    "objects": Template(
        title="Objects or smoothness",
        description="Do people use their knowledge of objects, or only local smoothness? Upright "
        "against inverted pictures, with a hole round the target. It needs 16 photographs or "
        "more, and makes their inverted versions.",
        design=_design(
            Condition(name="hole of 5", hole=5),
            versions=["inverted"],
            blocks_per_participant=16,
            trials_per_block=6,
            contrasts=[{"by": "version", "a": "original", "b": "inverted"}],
        ),
    ),
    **{own.name: _of_game(own) for part in PARTS if (own := part.template)},
}
