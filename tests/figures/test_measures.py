"""What the figures of measures plot, from measures that all differ."""

from types import SimpleNamespace

import pytest
from numpy.testing import assert_allclose

from pixelguess.figures.study.measures import machines, measures
from pixelguess.picture_stats.overview import ERASURE, RATE, Measure, machine_labels, overview
from tests.figures.plotted import drawn, error_bars, row_labels, words


def picture(n):
    people = {"condition": "main", "value": 1 + n, "low": 0.9 + n, "high": 1.3 + n}
    found = [
        Measure(
            key="upper_assisted", label="main", quantity=ERASURE, source="participants", **people
        )
    ]
    for place, (key, (label, quantity)) in enumerate(machine_labels().items(), 1):
        machine = {"value": place / 10 + n / 4, "reads_low": (key, n) == ("serial_entropy", 2)}
        found.append(Measure(key=key, label=label, quantity=quantity, source="machine", **machine))
    return overview(n, f"picture {n}", 32, 4, found)


PICTURES = [picture(n) for n in range(3)]


def study(pictures=PICTURES):
    return SimpleNamespace(pictures=pictures, condition="main", bits=4)


def test_each_measure_has_a_row_under_its_quantity():
    figure = drawn(measures, (PICTURES[2], False))
    assert figure.get_suptitle() == "picture 2"
    for axes, quantity in zip(figure.axes, (ERASURE, RATE), strict=True):
        rows = [each for each in PICTURES[2].measures if each.quantity == quantity]
        assert axes.get_xlabel().lower() == f"{quantity} (bits per pixel)"
        assert row_labels(axes) == [each.label for each in rows]
        assert row_labels(axes.child_axes[0]) == [f"{each.value:.2f}" for each in rows]
        for place, (bar, row) in enumerate(zip(error_bars(axes).values(), rows, strict=True)):
            assert (bar.places, bar.hollow) == ([place], row.reads_low)
            assert_allclose(bar.bars, [(row.value, row.low or row.value, row.high or row.value)])


def test_a_rate_is_also_a_count_of_pictures():
    figure = drawn(measures, (PICTURES[0], False))
    figure.draw_without_rendering()
    rate = figure.axes[1]
    # At 4 bits, there are 16^1024 pictures, which is 10^1233.
    assert rate.get_xlim() == (0, 4)
    assert rate.child_axes[1].get_xlim() == pytest.approx((0, 1233), abs=0.1)


def test_people_are_set_against_each_machine_with_a_point_for_each_picture():
    panels = drawn(machines, study()).axes
    for axes, (key, (label, quantity)) in zip(panels, machine_labels().items(), strict=True):
        assert axes.get_title() == f"{label}\n{quantity}, r = 1.00"
        series = error_bars(axes).values()
        assert [x for s in series for x in s.places] == [p.find(key).value for p in PICTURES]
        bars = [bar for each in series for bar in each.bars]
        assert_allclose(bars, [(1, 0.9, 1.3), (2, 1.9, 2.3), (3, 2.9, 3.3)])
        hollow = [y for each in series if each.hollow for y in each.values]
        assert hollow == [3] * (key == "serial_entropy")
        diagonals = len(axes.lines) - len(series)
        assert diagonals == (quantity == ERASURE)


def test_a_new_predictor_gets_a_panel_against_people():
    scatters, bits = machines.shows(study())
    extra = scatters[0].model_copy(update={"label": "left predictor"})
    titles = [axes.get_title() for axes in machines.figure(([extra, *scatters], bits)).axes]
    assert (len(titles), titles[0].split("\n")[0]) == (11, "left predictor")


def test_simulated_participants_are_not_called_people():
    assert "simulated" in drawn(measures, (PICTURES[0], True)).get_suptitle()


def test_figures_with_no_measures_say_so():
    bare = overview(1, "bare", 32, 4, [])
    assert words(drawn(measures, (bare, False))) == {"No measures yet"}
    assert words(drawn(machines, study([bare]))) == {"No picture has both kinds of measure yet"}
