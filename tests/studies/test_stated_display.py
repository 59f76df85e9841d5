"""A lab's screen: reading its measurements, and the sizes and greys that follow."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from pixelguess.studies.stated_display import StatedDisplay

READINGS = [(0, 0.3), (64, 1.912), (128, 7.7), (192, 18.35), (255, 34)]
LAB = {"pixels_per_mm": 3.7, "distance_cm": 57, "pixel_arcmin": 10}


def lines(form, readings=READINGS, end="\n"):
    return end.join(form.format(*reading) for reading in readings)


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {}"),
        "\ufeff" + lines("{},{}", end="\r\n") + "\r\n,\r\n",
        "Screen 2, on 3 May\n\nGrey\tLuminance (cd/m2)\n" + lines("{}\t{}\t") + "\nBy AB in 2026",
        lines("{};{}", READINGS[::-1]).replace(".", ","),
        lines("{} {}").replace(".", ","),
        lines('"{}","{}"').replace(".", ","),
        lines("{},{},checked on 3 May"),
        lines("{}\t{}\tchecked on 3 May"),
        lines("  {}:  {} cd/m²"),
        lines("| {} | {}nits |"),
        lines("{:.7e}   {:.7e}", [(grey / 255, light) for grey, light in READINGS]),
        lines("{}, {}", [(0, 0.2), (0, 0.4), *READINGS[1:]]),
    ],
)
def test_readings_are_read_as_they_are_typed_or_pasted(text):
    np.testing.assert_allclose(StatedDisplay(luminances=text).luminances, READINGS)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"luminances": lines("{} {}").replace("128", "l28")}, "line 3 .* “l28” is not a number"),
        ({"luminances": lines("{} {} 0.31")}, "line 1 .* just a grey and its luminance"),
        ({"luminances": lines("{1}")}, "just a grey and its luminance"),
        ({"luminances": lines("{1} {0}")}, "each with its grey first"),
        ({"luminances": "none yet"}, "at least 5 greys"),
        ({"luminances": lines("{} {}").replace("7.7", "77")}, "grey 192 reads 18.35"),
        ({"luminances": READINGS, "gamma": 2.2}, "not both"),
        ({"wanted_gamma": 1.3}, "needs the display’s measured gamma"),
        ({"pixel_arcmin": 10, "distance_cm": 57}, "need the pixels to a millimetre"),
    ],
)
def test_what_cannot_be_relied_on_is_refused_with_its_cause(fields, words):
    with pytest.raises(ValidationError, match=words):
        StatedDisplay(**fields)


@given(st.floats(1.5, 3), st.floats(1, 2.2))
def test_greys_follow_the_closed_form_from_a_gamma_or_from_a_table(gamma, wanted):
    exact = 255 * np.linspace(0, 1, 256) ** (wanted / gamma)
    table = [(grey, 0.3 + 90 * (grey / 255) ** gamma) for grey, _ in READINGS]
    for measured in ({"gamma": gamma}, {"luminances": table}):
        # Nearest in light is not quite nearest in grey, least of all next to black.
        assert np.abs(StatedDisplay(**measured, wanted_gamma=wanted).greys - exact).max() < 0.9


def test_seventeen_readings_of_an_srgb_screen_give_its_greys_to_within_one():
    """The curve and its inverse are those of IEC 61966-2-1, which is no power law."""
    value, aim = np.arange(256) / 255, np.linspace(0, 1, 16) ** 1.3
    light = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
    exact = 255 * np.where(aim <= 0.0031308, 12.92 * aim, 1.055 * aim ** (1 / 2.4) - 0.055)
    some = [(grey, 0.1 + 120 * light[grey]) for grey in (*range(0, 256, 16), 255)]
    for readings in (some, "\n".join(map(str, 120 * light))):
        shown = StatedDisplay(luminances=readings, wanted_gamma=1.3).greys[::17]
        assert np.abs(shown - exact).max() < 1


def test_a_design_that_the_screen_cannot_show_is_refused(sqlite_lab):
    design = {"slug": "s", "title": "t", "pictures": [sqlite_lab.upload(size=32, bits=6)]}
    design["trials_per_block"] = 1
    clipped = [(0, 0), (64, 10), (128, 40), (192, 90), (224, 90), (255, 90)]
    for fields, words in [
        ({"display": {"gamma": 1, "wanted_gamma": 2.2}}, "levels 0 and 1 of 64 would both be"),
        ({"display": {"luminances": clipped, "wanted_gamma": 0.5}}, "would both be screen grey"),
        ({"display": LAB | {"pixel_arcmin": 0.5}}, "less than half"),
        ({"display": LAB, "pixel_mm": 1}, "not in both"),
        ({"display": LAB, "recruiter": {"kind": "prolific"}}, "their own screens"),
    ]:
        reply = sqlite_lab.request("POST", "/design-checks", json=design | fields)
        assert (reply.status_code, words in reply.json()["detail"]) == (422, True), reply.text
    assert sqlite_lab.post("/design-checks", design | {"display": None})["pixel_size"] is None


def test_the_methods_say_what_was_really_used(sqlite_lab):
    """At 57 cm, 10 minutes are 1.658 mm, or 6.13 pixels. Six are 1.622 mm, or 9.78 minutes."""
    lab, name = sqlite_lab, "=<b id=injected>"
    display = LAB | {"name": name, "luminances": READINGS, "wanted_gamma": 1.3}
    slug = lab.study(pictures=[lab.upload(size=32)], display=display)
    recorded = {"scale": 6, "closeup_scale": 20, "pixel_ratio": 1, "pixel_mm": 6 / 3.7}
    lab.join(slug).solve(display=recorded)
    lab.work()
    text = lab.get(f"/studies/{slug}/report")["methods"]
    assert "uncalibrated" not in text
    assert "bank card" not in text
    for words in (
        f"on our display ({name}). It had 3.7 pixels to the millimetre.",
        "at 5 greys, from 0.3 to 34 cd/m² (best-fitting gamma 2.2)",
        "a gamma of 1.3; by that measurement, every level lay within 0.4 % of",
        "drawn 6 screen pixels wide: 1.62 mm, or 9.78 minutes of arc.",
        "5.41 mm and 32.6 minutes of arc, in the close-up",
    ):
        assert words in text
    for page in (f"/s/{slug}", f"/studies/{slug}/edit", f"/studies/{slug}/report"):
        assert "<b id=" not in lab.page(page)
    assert "turn the brightness" not in lab.page(f"/s/{slug}")
    frozen = lab.request("PATCH", f"/studies/{slug}", json={"display": {"distance_cm": 60}})
    assert frozen.status_code == 409
    assert lab.request("PATCH", f"/studies/{slug}", json={"title": "Another"}).is_success
