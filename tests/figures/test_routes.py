import re
from unittest.mock import patch

import pytest

from pixelguess.figures import downloads, style
from tests.figures.plotted import error_bars, heights, image, words
from tests.reports.reading import fetch, page_of


@pytest.fixture
def served(lab):
    """The figure that a route would save, with none of the cost of saving it."""

    def figure_at(slug, path, **params):
        with patch.object(style, "save", return_value=b"") as save:
            downloads._drawn.cache_clear()
            fetch(lab, slug, f"{path}.svg", **params)
            downloads._drawn.cache_clear()
        return save.call_args.args[0]

    return figure_at


@pytest.mark.parametrize(
    ("file", "media_type", "start"),
    [
        ("guesses.png", "image/png", b"\x89PNG"),
        ("guesses.pdf", "application/pdf", b"%PDF"),
        ("guesses.svg", "image/svg+xml", b"<?xml"),
    ],
)
def test_figures_come_as_files(lab, known, file, media_type, start):
    reply = fetch(lab, known.slug, f"figures/{file}")
    assert reply.content.startswith(start)
    assert reply.headers["content-type"] == media_type
    assert f'filename="{known.slug}-{file}"' in reply.headers["content-disposition"]


def test_the_figures_hold_the_known_shares_and_bounds(served, known):
    [shares] = served(known.slug, "figures/guesses").axes
    assert heights(shares) == pytest.approx([6 / 16, 4 / 16, 3 / 16, 3 / 16] + [0] * 12)
    assert "16 trials" in words(shares)
    [bounds] = served(known.slug, "figures/bounds").axes
    assert bounds.get_yticklabels()[0].get_text() == "<i>photo</i>"
    lower = [v for name, each in error_bars(bounds).items() if "lower" in name for v in each.values]
    # The sum of i (q[i] - q[i + 1]) log2 i, over each picture's shares q.
    assert sorted(lower) == pytest.approx([1.25, 2])


@pytest.mark.parametrize("name", ["guesses", "bounds"])
def test_simulated_figures_hold_none_of_the_people(served, known, name):
    figure = served(known.slug, f"figures/{name}", simulated=True)
    assert {"No trials yet", "Study with simulated participants"} <= words(figure)
    assert not figure.axes[0].has_data()


def test_the_deletion_figure_shows_the_chosen_picture(served, known):
    for choice, picture in [({}, known.photo), ({"picture": known.fractal}, known.fractal)]:
        least_deleted = served(known.slug, "figures/deletion", **choice).axes[0]
        assert (image(least_deleted) != 17 * known.levels[picture]).sum() <= 10


def test_the_report_offers_a_choice_of_picture_only_under_tiles(lab, known):
    figures = re.findall(
        r'<figure id="(\w+)" class="drawn">(.*?)</figure>',
        page_of(lab, f"{known.slug}/report"),
        re.S,
    )
    offered = {name: "<select" in html for name, html in figures}
    assert offered == {"deletion": True, "guesses": False, "bounds": False}


def test_a_pictures_measures_are_its_own(lab, served, known):
    fractal = lab.get(f"/studies/{known.slug}/measures")["pictures"][1]
    figure = served(known.slug, f"pictures/{known.fractal}/measures")
    drawn = [bar.values[0] for axes in figure.axes for bar in error_bars(axes).values()]
    assert sorted(drawn) == sorted(each["value"] for each in fractal["measures"]) != []


def test_a_figure_is_drawn_again_only_when_it_changes(lab, monkeypatch):
    calls = []

    def save(figure, format):
        calls.append(figure)
        return repr(sorted(words(figure))).encode()

    monkeypatch.setattr(style, "save", save)
    picture = lab.upload()
    slug = lab.study(pictures=[picture])
    guest = lab.join(slug)

    def status_after(change):
        tag = fetch(lab, slug, "figures/bounds.svg").headers["etag"]
        change()
        lab.work()
        path = f"/studies/{slug}/figures/bounds.svg"
        return lab.request("GET", path, headers={"If-None-Match": tag}).status_code

    def rename():
        lab.request("PUT", f"/pictures/{picture}/credit", json={"name": slug})

    assert status_after(guest.solve) == 200
    drawn = len(calls)
    assert status_after(lambda: lab.join(slug)) == 304
    assert len(calls) == drawn
    assert status_after(rename) == 200


def test_what_is_not_in_the_study_is_refused(lab, known):
    stranger = lab.upload()
    for path, status in {
        f"figures/deletion.svg?picture={stranger}": 404,
        f"pictures/{stranger}/hard.png": 404,
        f"pictures/{known.photo}/hard.png?condition=other": 404,
        "figures/save.svg": 422,
        "figures/bounds.eps": 422,
    }.items():
        assert lab.request("GET", f"/studies/{known.slug}/{path}").status_code == status
