import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pixelguess.science.stimuli.fractal import fractal
from pixelguess.science.stimuli.versions import moved, moved_back, transformed


def amplitudes(greys):
    """The logarithm of the amplitude at each frequency but zero."""
    return np.log(np.abs(np.fft.fft2(greys)).ravel()[1:])


def blocks(grid):
    starts = range(0, len(grid), 8)
    cut = (grid[y : y + 8, x : x + 8] for y in starts for x in starts)
    return [(block.shape, block.tobytes()) for block in cut]


@pytest.mark.parametrize("bits", [1, 4, 8])
def test_relabelling_agrees_with_numpy(bits):
    made = fractal(33, bits)
    for transform, expected in {
        "inverted": lambda grid, top: np.rot90(grid, 2),
        "mirrored": lambda grid, top: np.fliplr(grid),
        "negative": lambda grid, top: top - grid.astype(int),
    }.items():
        levels, greys = transformed(transform, made.levels, made.greys, bits, 0)
        assert_array_equal(levels, expected(made.levels, 2**bits - 1))
        assert_array_equal(greys, expected(made.greys, 65535))
        assert (levels.dtype, greys.dtype) == (np.uint8, np.uint16)


@pytest.mark.parametrize("size", [64, 75])
def test_phase_scrambling_keeps_the_histogram_and_the_amplitudes(size):
    made = fractal(size, 4, 2.8)
    levels, greys = transformed("phase_scrambled", made.levels, made.greys, 4, 1)
    assert_array_equal(np.sort(levels, None), np.sort(made.levels, None))
    assert_array_equal(np.sort(greys, None), np.sort(made.greys, None))
    assert (np.diff(levels.ravel()[greys.ravel().argsort()].astype(int)) >= 0).all()
    # Restoring the histogram adds a little noise. Another draw of this fractal gives about 0.6.
    assert np.median(np.abs(amplitudes(greys) - amplitudes(made.greys))) < 0.1
    phases = np.angle(np.fft.fft2(greys)) - np.angle(np.fft.fft2(made.greys))
    assert abs(np.exp(1j * phases).mean()) < 0.05


@pytest.mark.parametrize("size", [32, 39, 41, 100])
def test_block_scrambling_moves_whole_blocks_and_can_be_undone(size):
    numbered = np.arange(size**2).reshape(size, size)
    scrambled = moved("block_scrambled", numbered, 5)
    assert sorted(blocks(scrambled)) == sorted(blocks(numbered))
    assert (scrambled != numbered).mean() > 0.7
    assert_array_equal(scrambled, moved("block_scrambled", numbered, 5))
    assert (scrambled != moved("block_scrambled", numbered, 6)).any()
    assert_array_equal(moved_back("block_scrambled", scrambled, 5), numbered)
