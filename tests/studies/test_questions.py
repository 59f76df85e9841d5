"""What can be asked, what counts as an answer, and whom a contrast's sides take."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from pixelguess.errors import Invalid
from pixelguess.studies.answer_groups import two_groups
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.questions import Question
from pixelguess.typed_numbers import read_number

NUMBER = Question(name="n", text="How many?", kind="number")


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        (25, ["25", " 25\u00a0", "+25", "025", "25.", "25,0", "\u200f25", "2.5e1"]),
        (25, ["\uff12\uff15", "\u0662\u0665", "\u0968\u096b"]),
        (2.5, ["2.5", "2,5", "\uff12\uff0e\uff15", "\u0662\u066b\u0665", "2。5"]),
        (-0.125, ["-0.125", "−0,125", "-.125", "–,125"]),
        (1250, ["1250", "1 250", "1\u202f250", "1'250", "1,250.0", "1.250,00"]),
        (1234567, ["1,234,567", "1.234.567"]),
    ],
)
def test_numbers_are_read_as_people_type_them(number, spellings):
    assert [NUMBER.read(each) for each in spellings] == [number] * len(spellings)


@pytest.mark.parametrize(
    "typed",
    ["1,250", "1.250", "25 years", "20-25", "2 5", "1,2,3", "nan", "inf", "1e99", "1_0", "."],
)
def test_what_is_not_plainly_one_number_is_refused(typed):
    with pytest.raises(ValueError, match=r"two numbers|not a number|must be from"):
        NUMBER.read(typed)


@given(st.integers(-(10**9), 10**9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_with_its_marks_reads_back(cents, marks):
    typed = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_number(typed) == cents / 100


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("height", "ready questions are age, vision and comments"),
        ({"name": "age"}, "name of its own"),
        ({"name": "condition"}, "another meaning"),
        ({"name": "=cmd"}, "pattern"),
        ({"kind": "choice", "choices": "Yes\nyes"}, "all different"),
        ({"kind": "scale", "least": 0, "most": 11}, "at most 11"),
        ({"kind": "scale", "least": 0.5}, "whole numbers"),
        ({"least": 3, "most": 3}, "below its highest"),
        ({"choices": ["a", "b"]}, "no use for `choices`"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused(question, words):
    if isinstance(question, dict):
        question = NUMBER.model_dump() | question
    with pytest.raises(ValidationError, match=words):
        Protocol(slug="s", title="t", pictures=[1], questions=["age", question])


@pytest.mark.parametrize(
    ("side", "label", "members"),
    [
        ("18-39", "18 to 39", [18, 39]),
        ("-3 to -1", "-3 to -1", [-3, -1]),
        ("-3--1", "-3 to -1", [-3, -1]),
        ("39,5+", "39.5 or more", [39.5, 40]),
        ("Under 18", "under 18", [-3, -1, 0]),
        (">39", "over 39", [39.5, 40]),
        ("≤0", "up to 0", [-3, -1, 0]),
        ("-1", "-1", [-1]),
    ],
)
def test_a_side_is_a_number_or_a_range_and_its_label_means_the_same(side, label, members):
    other = "-9" if 40 in members else "99"
    group, _ = two_groups(NUMBER, side, other)
    assert [n for n in (None, -3, -1, 0, 18, 39, 39.5, 40) if group.holds(n)] == members
    assert group.label == label
    assert two_groups(NUMBER, label, other)[0] == group


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ("18-40", "40+", "in both"),
        ("5", "<9", "in both"),
        ("young", "40+", "such as"),
        ("9-1", "40", "no answer"),
    ],
)
def test_sides_that_overlap_or_mean_nothing_are_refused(a, b, words):
    with pytest.raises(Invalid, match=words):
        two_groups(NUMBER, a, b)
