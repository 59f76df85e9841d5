"""What a report says of each board and each move. A new game needs an entry here, and no more."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from pixelguess.games.condition import Condition
from pixelguess.games.moves import WHOLE_STAKE
from pixelguess.science.stimuli.bands import BLOCK
from pixelguess.wording import percent

Group = Sequence[Condition]
BASES = {"pixel": "Pixels", "haar": "Haar", "dct": "DCT"}


class Words:
    """Sentences for the methods' paragraphs on the task, the bounds, machines and scope."""

    task: ClassVar[str] = ""
    bound: ClassVar[str] = ""
    machines: ClassVar[str] = ""
    scope: ClassVar[str] = ""
    references: ClassVar[tuple[str, ...]] = ()


class BoardWords(Words, ABC):
    target: ClassVar[str] = "pixel"
    # Where doing very well is evidence of cheating.
    doubtful: ClassVar[str] = "pixels that their surroundings leave in doubt"

    @abstractmethod
    def amount(self, condition: Condition) -> str:
        """How much is hidden, in a few words."""

    def heading(self, condition: Condition) -> str:
        """What stands over its tile in a figure."""
        return self.amount(condition)

    def manner(self, condition: Condition) -> list[str]:
        """How it is hidden, apart from any window or annulus."""
        return [f"{condition.fill} fill"]

    @abstractmethod
    def hidden(self, group: Group) -> str:
        """A clause on conditions that differ only in how much they delete."""


class DeletedPixels(BoardWords):
    scope = (
        "With few pixels deleted, the game bounds the erasure entropy, that of a pixel given all "
        "the others, and not the entropy rate, which is larger and is what limits compression."
    )

    def amount(self, condition: Condition) -> str:
        return f"{percent(condition.deleted)} deleted"

    def hidden(self, group: Group) -> str:
        fill = {"noise": "random greys", "black": "black"}[group[0].fill]
        return f"{_fractions(group)} of the pixels were deleted and replaced with {fill}"


class Uncovering(BoardWords):
    task = (
        "Uncovering follows Parks (1965), except that we sampled the targets; they came in raster "
        "order."
    )
    machines = "In uncovering, all but the learned one took the flat grey for part of the picture."
    scope = (
        "Uncovering bounds the entropy rate, that of a pixel given those before it, which limits "
        "compression."
    )
    references = ("Parks (1965), as cited in Kersten (1987).",)

    def amount(self, condition: Condition) -> str:
        return "uncovered in raster order"

    def heading(self, condition: Condition) -> str:
        return "in raster order"

    def manner(self, condition: Condition) -> list[str]:
        return []

    def hidden(self, group: Group) -> str:
        return "the target and all pixels after it in raster order were covered with one flat grey"


class Coefficients(BoardWords):
    target = "coefficient"
    doubtful = "coefficients"
    task = (
        "Guessing coefficients takes up the closing challenge of Kersten (1987), by a method of "
        f"our own: we transformed the unquantised grey picture in blocks of {BLOCK} × {BLOCK} "
        "pixels, cut each band into as many equally likely levels as the picture has greys, and "
        "drew the picture from these. Every target coefficient was deleted, even where that "
        "exceeded the stated fraction."
    )
    machines = (
        "For coefficients, they saw only the levels of that band, whereas participants saw the "
        "picture drawn from every band."
    )
    scope = (
        "Bounds on the coefficient entropy, that of a coefficient given the rest of the picture, "
        "are in bits per coefficient; guessing at chance gives a redundancy of zero."
    )

    def amount(self, condition: Condition) -> str:
        return f"{basis(condition)}, at least {percent(condition.deleted)} deleted"

    def heading(self, condition: Condition) -> str:
        return f"{BASES[condition.basis]} {condition.band}"

    def hidden(self, group: Group) -> str:
        fill = {"noise": "random levels", "black": "the lowest level"}[group[0].fill]
        return (
            f"{_fractions(group)} of the coefficients in {basis(group[0])} were deleted and "
            f"replaced with {fill}"
        )


class MoveWords(Words):
    """`leads` is the field of a cell's results that is quoted first."""

    leads: ClassVar[str]
    manner: ClassVar[tuple[str, ...]] = ()
    answer: ClassVar[str]
    point: ClassVar[str]


class Guessing(MoveWords):
    leads = "upper_assisted"
    answer = (
        "chose levels for it from a palette, seeing each in place, until the choice was right; a "
        "wrong level could not be chosen again"
    )
    point = "each target guessed at the first try"


class Betting(MoveWords):
    leads = "cross_entropy"
    manner = ("bets",)
    answer = (
        "spread one stake over its levels (Cover and King, 1978), by choosing a best guess, seen "
        f"in place, and how sure they were; no level got less than 1/{WHOLE_STAKE} of the stake"
    )
    point = "each bit that the bets won over even ones"
    bound = (
        "For bets, the bound to quote is the cross-entropy, the mean of −log₂ of the share staked "
        "on the truth; everywhere else, the truth’s rank among the stakes counts as the number of "
        "guesses."
    )
    references = (
        "Cover, T. M., & King, R. C. (1978). A convergent gambling estimate of the entropy of "
        "English. IEEE Transactions on Information Theory, 24(4), 413–421.",
    )


BOARDS = {"deleted": DeletedPixels(), "uncovering": Uncovering(), "coefficients": Coefficients()}
MOVES = {"guess": Guessing(), "bet": Betting()}


def is_the_papers(condition: Condition) -> bool:
    return (condition.board, condition.move) == ("deleted", "guess")


def boards(conditions: Group) -> list[BoardWords]:
    return [words for name, words in BOARDS.items() if any(c.board == name for c in conditions)]


def moves(conditions: Group) -> dict[MoveWords, Group]:
    groups = {words: [c for c in conditions if c.move == name] for name, words in MOVES.items()}
    return {words: group for words, group in groups.items() if group}


def played(conditions: Group) -> list[Words]:
    return [*boards(conditions), *moves(conditions)]


def basis(condition: Condition) -> str:
    return BASES[condition.basis] + (f" band {condition.band}" if condition.band else "")


def manner(condition: Condition) -> list[str]:
    """How a condition hides what it does."""
    parts = BOARDS[condition.board].manner(condition)
    if condition.window:
        parts.append("{0} × {0} window".format(2 * condition.window + 1))
    return parts + ["annulus"] * condition.annulus


def setting(condition: Condition) -> str:
    amount, move = BOARDS[condition.board].amount(condition), MOVES[condition.move].manner
    panels = [f"panels of {condition.panel}"] * (condition.panel > 1)
    return ", ".join([amount, *manner(condition), *move, *panels])


def by_manner(conditions: Group) -> list[Group]:
    """Groups of conditions whose tiles differ only in how much is deleted, least first."""
    groups: dict[tuple[str, ...], list[Condition]] = {}
    for condition in sorted(conditions, key=lambda condition: condition.deleted):
        alike = (condition.board, basis(condition), *manner(condition))
        groups.setdefault(alike, []).append(condition)
    return list(groups.values())


def _fractions(group: Group) -> str:
    return percent(*dict.fromkeys(condition.deleted for condition in group))
