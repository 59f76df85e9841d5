import socket
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import pixelguess as pg


@pytest.fixture
def client(live):
    with pg.Client(live.url, live.token) as connected:
        yield connected


def test_rows_go_into_pandas_with_their_types(live, client):
    slug = live.study(conditions=[{"name": "-007"}, {"name": "1e3"}], blocks_per_participant=2)
    counts = live.join(slug).finish(display={"pixel_ratio": 1.5, "input": "touch"})
    guesses, trials = pd.DataFrame(client.guesses(slug)), pd.DataFrame(client.trials(slug))
    assert guesses[guesses.correct & ~guesses.excluded].attempt.tolist() == counts
    assert set(guesses.condition) == {"-007", "1e3"}
    assert (guesses.pixel_ratio.mean(), set(guesses.input)) == (1.5, {"touch"})
    assert trials.guess_count.tolist() == counts
    assert pd.DataFrame(client.participants(slug)).guesses.tolist() == [len(guesses)]
    results = pd.DataFrame(client.results(slug))
    assert results.trials.tolist() == [5, 5]
    assert (results.upper_low <= results.upper).all()
    assert results.median_upper.dtype == float


def test_a_spreadsheet_tags_pictures_and_their_versions(live, client, tmp_path):
    picture = live.upload(size=32)
    versions = client.add_versions(pd.Series([picture]))
    pd.DataFrame({"id": [picture], "group": ["Bäume"]}).to_excel(sheet := tmp_path / "tags.xlsx")
    assert client.tag_from_spreadsheet(sheet) == [picture, *versions]
    client.tag(versions[1:], group=None)
    assert [row["version"] for row in pd.DataFrame(client.pictures(group="bäume")).tags] == [
        "inverted",
        "original",
    ]


def test_a_contrast_waits_for_the_last_guess(live, client):
    conditions = [{"name": "near", "window": 1}, {"name": "all"}]
    slug = live.study(
        pictures=[live.upload(), live.upload()], conditions=conditions, blocks_per_participant=2
    )
    live.join(slug).finish()
    contrast = client.contrast(slug, "condition", "near", "all")
    assert (contrast["trials"], contrast["b_value"], contrast["planned"]) == (10, "all", False)


def test_an_empty_study_has_the_same_columns_for_its_bounds(live, client):
    slug = live.study()
    assert client.guesses(slug) == []
    [row] = client.results(slug)
    assert (row["trials"], row["upper"], row["upper_low"], row["upper_assisted_high"]) == (
        0,
        None,
        None,
        None,
    )
    assert slug in [study["slug"] for study in client.studies()]
    assert len(client.levels(client.pictures()[0]["id"])) == 128


def test_a_refusal_carries_its_cause_and_leaves_no_file(client, tmp_path):
    with pytest.raises(pg.ApiError, match="no study 'nowhere'") as refusal:
        client.download("nowhere", "archive.zip", tmp_path / "archive.zip")
    assert refusal.value.status == 404
    assert list(tmp_path.iterdir()) == []


def test_a_download_cut_short_is_an_error_and_not_a_short_file(tmp_path):
    def half_answer():
        with server.accept()[0] as connection:
            connection.recv(9999)
            connection.sendall(
                b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\na,b\n\r\n"
            )

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        pool.submit(half_answer)
        client = pg.Client(f"http://127.0.0.1:{server.getsockname()[1]}", "token")
        with client, pytest.raises(ConnectionError):
            client.download("s", "guesses.csv", tmp_path / "g.csv")
    assert not (tmp_path / "g.csv").exists()
