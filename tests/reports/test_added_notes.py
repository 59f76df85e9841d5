"""The joint bound is called the tightest only where it is."""

from types import SimpleNamespace

import pytest

from pixelguess.reports.answer import _added_notes
from pixelguess.science.bounds.shannon import Interval


@pytest.mark.parametrize(("joint", "tightest"), [(1.7, True), (1.85, False)])
def test_both_together_are_not_called_tighter_than_a_model_that_beats_them(joint, tightest):
    figures = {"leading": 2.23, "upper_joint": joint, "people_add": 1.83 - joint}
    group = SimpleNamespace(bits=4, **{k: Interval(v, v - 1, v + 1) for k, v in figures.items()})
    note = next(_added_notes(None, group))
    assert ("tightest" in note) == tightest
    assert "redundancy is at least" in note
