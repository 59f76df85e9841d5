"""A game is a board and a move. The rest of the server knows games only through these two.

To add one, write a module with a `Board` or a `Move`, and list it at the end of this file.
"""

from pixelguess.games.betting import Betting
from pixelguess.games.board import BOARDS, Board, Tile
from pixelguess.games.coefficients import Coefficients
from pixelguess.games.guessing import Guessing
from pixelguess.games.moves import MOVES, Move
from pixelguess.games.pixels import DeletedPixels
from pixelguess.games.uncovering import Uncovering

__all__ = ["BOARDS", "MOVES", "PARTS", "Board", "Move", "Tile", "register"]

PARTS: list[type[Board] | Move] = []


def register(part: type[Board] | Move) -> None:
    """The first board and the first move are played where a condition chooses no other."""
    PARTS.append(part)
    if isinstance(part, Move):
        MOVES[part.name] = part
    else:
        BOARDS[part.name] = part


register(DeletedPixels)
register(Guessing())
register(Uncovering)
register(Betting())
register(Coefficients)
