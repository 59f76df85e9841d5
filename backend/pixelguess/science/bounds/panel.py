"""Several people who played the same pixels, combined into one more guesser. This is ours."""

import numpy as np
from numpy.typing import NDArray

from pixelguess.science.checks import level_count
from pixelguess.science.entropy import Counts


def panel_guess_numbers(
    levels: NDArray[np.uint8], starts: Counts, truth: NDArray[np.uint8], bits: int
) -> Counts:
    """On which guess, from 1, the panel would solve each pixel.

    `levels` holds the members' lists of guesses, and `starts`, of shape (members, pixels), says
    where each begins. At every step each member votes for their earliest guess that the panel has
    not yet tried, and the level with most votes is tried; the first member in a tie decides it.
    Every list reaches the truth, so no vote is ever missing. The truth serves only to stop, and
    the lists' lengths, which would give it away, are not known here.
    """
    numbers, unsolved = np.zeros(len(truth), np.int64), np.arange(len(truth))
    tried, places = np.zeros((len(truth), level_count(bits)), bool), starts
    while unsolved.size:
        while (spent := tried[unsolved, levels[places]]).any():
            places = places + spent
        votes = levels[places]
        support = (votes[:, None] == votes).sum(axis=1)
        choice = votes[support.argmax(axis=0), np.arange(len(unsolved))]
        numbers[unsolved] += 1
        tried[unsolved, choice] = True
        wrong = choice != truth[unsolved]
        unsolved, places = unsolved[wrong], places[:, wrong]
    return numbers
