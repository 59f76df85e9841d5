"""What results call a study's pictures. Names can be edited, so they are never stored with them."""

from collections import Counter

from pixelguess.studies.edition import LoadedStudy
from pixelguess.wording import counted


def picture_names(study: LoadedStudy) -> dict[int, str]:
    """Pictures that share a name add their size and depth to it, or failing that their id."""
    choices = {
        each.id: [each.name, f"{each.name} ({each.size} px, {counted(each.bits, 'bit')})"]
        for each in study.pictures
    }
    uses = Counter(name for names in choices.values() for name in names)
    return {
        id: next((name for name in names if uses[name] == 1), f"{names[0]} (picture {id})")
        for id, names in choices.items()
    }
