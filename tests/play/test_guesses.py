from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import OperationalError

from tests.support.lab import API, bearer


@pytest.fixture
def game(lab):
    picture = lab.upload()
    guest, levels = lab.join(lab.study(pictures=[picture])), lab.levels(picture)
    guest.truth = lambda: int(levels[guest.trial["y"], guest.trial["x"]])
    guest.wrong = lambda n=1: (guest.truth() + n) % 16
    return guest


def stored(lab, guest):
    query = "SELECT trial, attempt, level FROM guess WHERE participant_id = :id ORDER BY 1, 2"
    with lab.engine.connect() as connection:
        return [tuple(row) for row in connection.execute(text(query), {"id": guest.id})]


def test_wrong_guesses_are_listed_in_order_and_a_right_one_moves_on(game):
    wrong = [game.wrong(n) for n in (9, 2, 5)]
    assert [game.guess(level) for level in wrong] == [False] * 3
    assert game.trial["wrong"] == wrong
    assert game.guess(game.truth())
    assert (game.trial["number"], game.trial["wrong"]) == (2, [])
    assert "tile" not in game.state


def test_a_reload_gives_the_same_pixel_noise_and_marks(game):
    game.solve()
    for n in (1, 2, 3):
        game.guess(game.wrong(n))
    trial, tile = game.trial, game.tile.copy()
    assert game.reload()["trial"] == trial
    assert (game.tile == tile).all()


@pytest.mark.parametrize("right", [True, False])
def test_a_retry_gets_the_same_reply_and_is_stored_once(lab, game, right):
    level = game.truth() if right else game.wrong()
    first, again = game.send(1, 1, level), game.send(1, 1, level)
    assert first.json() == again.json()
    assert first.json()["correct"] is right
    assert stored(lab, game) == [(1, 1, level)]


def test_a_late_retry_is_brought_up_to_date(game):
    level = game.truth()
    for _ in range(3):
        game.guess(game.truth())
    verdict = game.send(1, 1, level).json()
    assert verdict == {"correct": True, "next": game.reload()}


def test_guesses_out_of_turn_are_refused_without_a_verdict(lab, game):
    first, truth = game.wrong(), game.truth()
    game.guess(first)
    for trial, attempt, level, cause in [
        (1, 1, truth, "another level"),
        (1, 3, truth, "attempt 2 at trial 1"),
        (2, 1, 0, "attempt 2 at trial 1"),
        (1, 2, first, "ruled out"),
        (6, 1, 0, "only 5 trials"),
    ]:
        reply = game.send(trial, attempt, level)
        assert reply.status_code == 409
        assert list(reply.json()) == ["detail"]
        assert cause in reply.json()["detail"]
    assert stored(lab, game) == [(1, 1, first)]


def test_a_solved_trial_takes_no_more_guesses(lab, game):
    truth, other = game.truth(), game.wrong()
    game.guess(truth)
    assert game.send(1, 2, other).status_code == 409
    assert stored(lab, game) == [(1, 1, truth)]


@pytest.mark.parametrize(
    "change",
    [{"level": 16}, {"level": -1}, {"level": True}, {"trial": 0}, {"elapsed_ms": 2**40}, {"x": 1}],
)
def test_a_malformed_guess_names_its_field(lab, game, change):
    reply = game.send(**{"trial": 1, "attempt": 1, "level": 3} | change)
    assert reply.status_code == 422
    assert next(iter(change)) in reply.json()["detail"]
    assert stored(lab, game) == []


def test_sixteen_levels_sent_at_once_get_one_verdict(lab, game):
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda level: game.send(1, 1, level), range(16)))
    [winner] = [level for level, reply in enumerate(replies) if reply.status_code == 200]
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 15
    assert stored(lab, game) == [(1, 1, winner)]


def test_no_verdict_or_code_is_given_until_the_guess_is_committed(lab, game):
    for _ in range(4):
        game.solve()
    before = stored(lab, game)

    def fail(_):
        raise OperationalError("COMMIT", None, Exception("the disk is full"))

    event.listen(lab.engine, "commit", fail)
    reply = game.send(5, 1, game.truth())
    event.remove(lab.engine, "commit", fail)
    assert (reply.status_code, list(reply.json())) == (503, ["detail"])
    assert reply.headers["retry-after"]
    assert stored(lab, game) == before
    assert game.reload()["state"] == "playing"
    assert game.guess(game.truth())
    assert game.state["exit"]["code"]


def test_the_last_guess_can_be_retried_and_gives_the_debrief(game):
    counts = [game.solve() for _ in range(4)]
    level = game.truth()
    finished = game.send(5, 1, level).json()
    assert finished == game.send(5, 1, level).json()
    assert finished["next"] == game.reload()
    assert finished["next"]["debrief"]["mean_guesses"] == pytest.approx((sum(counts) + 1) / 5)


def test_a_run_needs_its_own_token(lab, game):
    forged = f"{game.id}.{'0' * 36}"
    for headers in ({}, bearer(forged), bearer(lab.token), bearer("9" * 30 + ".ab")):
        assert lab.http.get(f"{API}/play", headers=headers).status_code == 401
        guess = {"trial": 1, "attempt": 1, "level": 0}
        assert lab.http.post(f"{API}/play/guesses", json=guess, headers=headers).status_code == 401
