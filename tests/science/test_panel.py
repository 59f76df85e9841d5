from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pixelguess.science.bounds.panel import panel_guess_numbers

ORDERS = st.lists(st.permutations(range(8)), min_size=1, max_size=5)


def numbers_for_every_truth(orders):
    """Each of 8 pixels has another truth, and the members' lists stop there."""
    lists = [order[: order.index(truth) + 1] for order in orders for truth in range(8)]
    starts = np.cumsum([0, *map(len, lists[:-1])]).reshape(len(orders), 8)
    return panel_guess_numbers(np.concatenate(lists), starts, np.arange(8), 3).tolist()


@given(ORDERS)
def test_the_panel_has_one_order_of_guesses_wherever_the_lists_end(orders):
    tried = []
    for _ in range(8):
        votes = Counter(next(level for level in order if level not in tried) for order in orders)
        tried.append(votes.most_common(1)[0][0])
    assert numbers_for_every_truth(orders) == [tried.index(truth) + 1 for truth in range(8)]


def test_a_majority_outvotes_the_one_who_is_right():
    right, wrong = [3, 2, 1, 0, 4, 5, 6, 7], [2, 1, 3, 0, 4, 5, 6, 7]
    assert numbers_for_every_truth([right, wrong, wrong])[3] == 3
