"""Whatever has happened in a study, every page and export gives the same counts."""

import io
import json
import re
import zipfile
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

ACTS = [
    "join",
    "miss",
    "solve",
    "solve",
    "solve",
    "sweep",
    "withdraw",
    "exclude",
    "include",
    "work",
]
HISTORIES = st.lists(st.tuples(st.sampled_from(ACTS), st.integers(0, 5)), min_size=8, max_size=30)
TWO_DROP_OUTS = (
    [("join", 0)] * 3 + [("solve", 0)] * 4 + [("solve", 1), ("solve", 2), ("withdraw", 2)]
)


@pytest.fixture(scope="module")
def pictures(lab):
    return [lab.upload(size=32) for _ in range(2)]


def live_through(lab, slug, history):
    """Gives those who are still there, and how many withdrew."""
    guests, withdrawn = [], 0
    for act, who in history:
        if act == "join" or not guests:
            guests.append(lab.join(slug))
            continue
        guest = guests[who % len(guests)]
        if act == "withdraw":
            lab.http.post(guest.withdrawal_link)
            guests.remove(guest)
            withdrawn += 1
        elif act in ("exclude", "include"):
            path = f"/studies/{slug}/participants/{guest.id}/exclusion"
            lab.request("PUT", path, json={"excluded": act == "exclude", "reason": "a reason"})
        elif act == "work":
            lab.work()
        elif act == "miss" and guest.state["state"] == "playing":
            guest.guess(min({*range(16)} - {*guest.trial["wrong"]}))
        for _ in range(2 * (act in ("solve", "sweep"))):
            if guest.state["state"] == "playing":
                guest.solve(range(16) if act == "sweep" else None)
    return guests, withdrawn


def number(pattern, text):
    return int(found[1]) if (found := re.search(pattern, text)) else 0


@settings(max_examples=8)
@given(HISTORIES, st.sampled_from(["classic", "uncovering"]))
@example(TWO_DROP_OUTS, "uncovering")
def test_every_page_and_export_gives_the_same_counts(lab, pictures, history, game):
    design = {"trials_per_block": 3, "blocks_per_participant": 2, "catch_trials": 1}
    slug = lab.study(pictures=pictures, conditions=[{"game": game}], **design)
    guests, withdrawn = live_through(lab, slug, history)
    people, trials = lab.table(slug, "participants"), lab.table(slug, "trials")
    counted = [trial for trial in trials if trial["counted"] == "TRUE"]
    expected = {
        "consented": len(guests),
        "withdrawn": withdrawn,
        "excluded": sum(person["excluded"] == "TRUE" for person in people),
        "participants": len({trial["participant"] for trial in counted}),
        "trials": len(counted),
        "finished by machine": sum(trial["solved"] == "FALSE" for trial in counted),
    }
    results, progress = lab.results(slug), lab.get(f"/studies/{slug}/progress")
    methods = lab.get(f"/studies/{slug}/report")["methods"]
    live = re.sub(r"(<[^>]+>|\s)+", " ", lab.page(f"/studies/{slug}?view=pictures"))
    archive = zipfile.ZipFile(
        io.BytesIO(lab.request("GET", f"/studies/{slug}/archive.zip").content)
    )
    listed, rows = lab.get(f"/studies/{slug}/participants"), lab.table(slug, "results")

    def of_summary(summary):
        [condition] = summary["conditions"]
        assert sum(cell["trials"] for cell in summary["cells"]) == condition["trials"]
        return {
            "participants": summary["participants"],
            "trials": condition["trials"],
            "finished by machine": condition["machine_finished_trials"],
        }

    said = {
        "progress": {key: progress[key] for key in ("consented", "withdrawn", "excluded")},
        "results": of_summary(results),
        "archive": of_summary(json.loads(archive.read("results.json"))["person"]),
        "list": {
            "consented": listed["total"],
            "excluded": sum(p["excluded"] for p in listed["items"]),
        },
        "participants.csv": {"consented": len(people)},
        "results.csv": {"trials": sum(int(row["trials"]) for row in rows)},
        "live": {
            "consented": number(r"Consented (\d+)", live),
            "withdrawn": number(r"Withdrew (\d+)", live),
            "excluded": number(r"Excluded (\d+)", live),
        },
        "methods": {
            "consented": number(r"(\d+) participants? consented", methods),
            "withdrawn": number(r"(\d+) who withdrew", methods),
            "excluded": number(r"(\d+) (?:was|were) excluded", methods),
            "participants": number(r"trials? from (\d+) participant", methods),
            "trials": number(r"rest on (\d+) trial", methods),
            "finished by machine": number(r"(\d+) (?:was|were) finished in this way", methods),
        },
    }
    assert said == {where: {key: expected[key] for key in counts} for where, counts in said.items()}
    for cell in results["cells"]:
        own = [trial for trial in counted if int(trial["picture"]) == cell["picture"]]
        counts = Counter(int(trial["guess_count"]) for trial in own)
        assert cell["histogram"] == [counts[n] for n in range(1, 17)]
        assert cell["participants"] == len({trial["participant"] for trial in own})
