from types import SimpleNamespace

import pytest

from tests.support.lab import checked


def take(guest, levels, guess_counts):
    """Solve trials in exactly these numbers of guesses. Gives each target's (y, x)."""
    targets = []
    for count in guess_counts:
        targets.append((guest.trial["y"], guest.trial["x"]))
        truth = int(levels[targets[-1]])
        wrong = [level for level in range(2**guest.bits) if level != truth]
        assert guest.solve([*wrong[: count - 1], truth]) == count
    return targets


@pytest.fixture(scope="session")
def play():
    return take


@pytest.fixture(scope="session")
def known(lab):
    """A photograph and a fractal, played with guess counts whose bounds are known.

    The photograph's shares are 1/2, 1/4, 1/8, 1/8 (1.75 bits) and the fractal's are even
    over four guesses (2 bits), once the excluded participant is left out.
    """
    photo = lab.upload(name="<i>photo</i>", size=32, source="Ann", licence="CC0")
    fractal = lab.post("/pictures/fractals", {"size": 32})["id"]
    levels = {id: lab.levels(id) for id in (photo, fractal)}
    slug = lab.study(
        pictures=[photo, fractal],
        trials_per_block=8,
        blocks_per_participant=2,
        recruiter={"kind": "prolific"},
    )

    def picture_of(guest):
        guest.reload()
        return max(levels, key=lambda id: (levels[id] == guest.tile).sum())

    kept, dropped, _, gone = (lab.join(slug, external_id=f"p{n}") for n in range(4))
    counts = {photo: [1, 1, 1, 1, 2, 2, 3, 4], fractal: [1, 2, 3, 4] * 2}
    targets = {}
    for _ in levels:
        id = picture_of(kept)
        targets[id] = take(kept, levels[id], counts[id])
        take(dropped, levels[picture_of(dropped)], [5] * 8)
    assert lab.http.post(gone.withdrawal_link).is_success
    exclusion = {"excluded": True, "reason": "asleep"}
    path = f"/studies/{slug}/participants/{dropped.id}/exclusion"
    checked(lab.request("PUT", path, json=exclusion))
    lab.work()
    return SimpleNamespace(
        slug=slug, photo=photo, fractal=fractal, levels=levels, counts=counts, targets=targets
    )
