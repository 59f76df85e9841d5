import subprocess
import sys
from unittest.mock import patch

from pixelguess.database.tables import Analysis
from pixelguess.picture_stats import analysis_job
from pixelguess.picture_stats.options import PictureSettings
from pixelguess.picture_stats.sets import analyse_pictures
from pixelguess.science.stimuli.fractal import fractal
from tests.picture_stats.files import encoded, grey
from tests.support.jobs import work


def finished(lab, path, body):
    reply = lab.request("POST", path, json=body)
    assert (reply.status_code, reply.json().get("status")) == (202, "queued"), reply.text
    work(lab.engine, Analysis, [reply.json()["id"]])
    return lab.get(f"/analyses/{reply.json()['id']}")


def refusal(lab, path, body):
    reply = lab.request("POST", path, json=body)
    return reply.status_code, reply.json()["detail"]


def test_a_set_gives_what_the_command_gives_on_the_files_at_full_depth(lab):
    deep, plain = encoded(fractal(64, 8, seed=5).greys // 16), encoded(grey(64, 6))
    ids = [lab.upload(deep, "deep", size=32, bits=2), lab.upload(plain, "plain", size=32)]
    version = lab.post(f"/pictures/{ids[0]}/versions", {"size": 40})["id"]
    ids.append(lab.post("/pictures/fractals", {"size": 64, "bits": 1, "seed": 7})["id"])
    found = finished(lab, "/analyses", {"pictures": [*ids, version], "settings": {"bits": 3}})
    files = [("deep", deep), ("plain", plain), ("fractal 7", encoded(fractal(64, 1, seed=7).greys))]
    expected = analyse_pictures(files, PictureSettings(bits=3))
    assert found["result"] == expected.model_dump(mode="json")
    assert (found["kind"], found["title"], found["pictures"]) == ("set", "deep and 2 more", ids)
    assert (found["status"], found["figures"]) == ("done", expected.figures)


def test_a_picture_uploaded_as_linear_is_read_as_linear(lab):
    file = encoded(grey(64, 8))
    found = finished(lab, "/analyses", {"pictures": [lab.upload(file, size=32, linear=True)]})
    expected = analyse_pictures([("photo.png", file)], PictureSettings(linear=True))
    assert (found["kind"], found["result"]["calibrated"]) == ("picture", True)
    assert found["result"]["scenes"]["spectrum"]["eta"] == expected.scenes.eta


def test_originals_are_read_one_at_a_time(lab):
    ids = [lab.upload(encoded(grey(32, seed)), size=32) for seed in range(3)]
    analysis, seen = lab.post("/analyses", {"pictures": ids})["id"], []
    with patch.object(
        analysis_job.library, "original_of", wraps=analysis_job.library.original_of
    ) as read:
        analysis_job.analyse(
            lab.engine, analysis, lambda *step: seen.append((*step, read.call_count))
        )
    assert seen == [("Reading pictures", done, 3, done) for done in range(4)]


def test_a_pair_is_aligned_and_its_figures_come_in_three_formats(lab):
    scene = grey(80, 9)
    first, second = (
        lab.upload(encoded(x), size=32) for x in (scene[4:68, 4:68], scene[3:67, 6:70])
    )
    found = finished(lab, "/analyses/pairs", {"first": first, "second": second})
    assert (found["result"]["search"]["down"], found["result"]["search"]["right"]) == (1, -2)
    assert found["settings"]["radius"] == 8
    figure = f"/analyses/{found['id']}/figures"
    for format, start in {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG"}.items():
        reply = lab.request("GET", f"{figure}/fusion.{format}")
        assert reply.content.startswith(start)
    with patch("pixelguess.figures.style.save", side_effect=AssertionError("drawn twice")):
        known = {"If-None-Match": reply.headers["etag"]}
        assert lab.request("GET", f"{figure}/fusion.png", headers=known).status_code == 304
    assert lab.request("GET", f"{figure}/spectrum.svg").status_code == 404


def test_what_cannot_work_is_refused_or_fails_with_its_cause(lab):
    small, large = lab.upload(encoded(grey(32)), "small", size=32), lab.upload(name="large")
    assert refusal(lab, "/analyses/pairs", {"first": small, "second": large}) == (
        422,
        "The crops differ in size: small is 32×32 and large is 256×256. Crop them to one size.",
    )
    for body, cause in [
        ({"pictures": []}, "at least 1"),
        ({"pictures": [small] * 1001}, "at most 1000"),
        ({"pictures": [small] * 63, "settings": {"side": 1024}}, "at most 62 pictures"),
        ({"pictures": [small], "settings": {"fit_range": [4, 5]}}, "span an octave"),
    ]:
        assert cause in refusal(lab, "/analyses", body)[1]
    found = finished(lab, "/analyses", {"pictures": [small], "settings": {"reduce": 8}})
    assert (found["status"], found["result"]) == ("failed", None)
    assert found["error"] == "small: 32×32 pixels is too small: it takes 64×64"
    assert lab.request("GET", f"/analyses/{found['id']}/figures/spectrum.svg").status_code == 409


def test_an_analysis_is_its_makers_alone_and_goes_with_any_of_its_pictures(lab):
    maker, partner = lab.colleague(), lab.colleague()
    shared, other = maker.upload(), maker.upload()
    slug, name = maker.draft(pictures=[shared]), partner.get("/me")["name"]
    maker.request("PUT", f"/studies/{slug}/members/{name}", json={"role": "owner"})
    assert partner.get(f"/pictures/{shared}")
    assert refusal(partner, "/analyses", {"pictures": [shared]})[0] == 422
    assert refusal(partner, "/analyses/pairs", {"first": shared, "second": shared})[0] == 422

    both = maker.post("/analyses", {"pictures": [shared, other]})["id"]
    alone = [maker.post("/analyses", {"pictures": [shared]})["id"] for _ in range(19)]
    assert refusal(maker, "/analyses", {"pictures": [shared]})[0] == 409
    page = maker.get("/analyses", offset=18, limit=5)
    assert (page["total"], [each["id"] for each in page["items"]]) == (20, [alone[0], both])
    assert partner.get("/analyses")["total"] == 0
    assert lab.get(f"/analyses/{both}")["status"] == "queued"

    assert maker.request("DELETE", f"/pictures/{other}").status_code == 204
    assert maker.request("DELETE", f"/analyses/{alone[0]}").status_code == 204
    assert [each["id"] for each in maker.get("/analyses")["items"]] == alone[:0:-1]


def test_the_commands_analyses_import_no_web_or_database_code():
    modules = ", ".join(f"pixelguess.picture_stats.{n}" for n in ("sets", "pairs", "plain_text"))
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sqlalchemy", "fastapi", "starlette", "dbos"} & set(loaded)
