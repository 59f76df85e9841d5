from pixelguess.exports.differences import FINISHED, RETRAINED, differences


def reasons(then=(), finished=0, methods=2, rejudged=()):
    """Why a cell's bound has moved, now that the learned predictor is of version 2."""
    cell = {"picture": 1, "condition": "c", "machine_finished_trials": finished}
    archived = {"cells": [cell | {"upper": 1.5}], **dict(then)}
    now = {"cells": [cell | {"upper": 1.6}], "codes": [{"model_version": 2}]}
    return [each.why for each in differences(archived, now, methods, rejudged)]


def test_an_archive_that_names_no_version_had_the_first_learned_predictor():
    assert reasons(finished=1) == reasons(rejudged={(1, "c")}) == [RETRAINED]
    assert reasons(finished=1, methods=1) == [FINISHED]


def test_retraining_accounts_for_nothing_else():
    assert reasons() == reasons(rejudged={(2, "c")}) == [None]
    assert reasons({"codes": [{"model_version": 2}]}, finished=1, rejudged={(1, "c")}) == [None]
