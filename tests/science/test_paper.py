import numpy as np
import pytest

from pixelguess.science.bounds.paper import PICTURES, TABLE


@pytest.mark.parametrize("name", TABLE)
def test_each_row_averages_to_its_printed_mean_except_the_misprint(name):
    row = TABLE[name]
    assert len(row.upper) == len(PICTURES)
    assert np.mean(row.upper) == pytest.approx(2.10 if name == "serial" else row.mean, abs=0.005)
