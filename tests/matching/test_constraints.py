"""What a user can lay down beforehand: columns that must match, how sure a merge is, and skips."""

import pytest

from gleanery import dedupe
from gleanery.core.errors import UsageError
from gleanery.matching.matcher import Matcher

ADA = {"name": "Ada Quillfeather", "email": "ada@quill.example", "city": "Leeds"}


def clusters_under(column, values):
    return Matcher([ADA] * len(values), must_match={column: values}).clusters()


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("city", ["São Paulo", "SAO  PAULO", "sao-paulo"]),
        ("artist", ["Pablo Picasso", "Picasso, Pablo"]),
        ("phone", ["+44 20 7946 0958", "020 7946 0958", "(020) 7946-0958"]),
        ("born", ["1990-03-04", "4 March 1990", "03/04/1990", "1990"]),
        ("born", ["1990-03-04", "04/03/1990", "04.03.1990"]),
        ("price", ["$1,200.00", "1200", 1200.0]),
        ("zip", ["02134", 2134, "02134 "]),
        ("zip", ["02134", "02134-1234", "2134.0"]),
        ("weight", ["1.1 kg", "1100 g"]),
        ("Preis", ["1.200,50 €", "1200,5"]),
        ("site", ["https://www.quill.example/", "quill.example"]),
        ("tags", [["a", "b"], ["B", "A"]]),
        ("country", ["UK", "n/a", None, ""]),
    ],
)
def test_another_way_of_writing_a_value_is_no_difference(column, values):
    assert clusters_under(column, values) == [0] * len(values)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("blood", ["A+", "A-"]),
        ("size", ["1.5 L", "15 L"]),
        ("size", ["5 kg", "5 lb"]),
        ("price", ["$5", "€5"]),
        ("born", ["1990-03-04", "1990-03-05"]),
        ("model", ["XR-1.5", "XR-15"]),
        ("city", ["東京", "京都"]),
        ("country", ["NA", "ZA"]),
        ("sku", ["12345-6789", "12345-1111"]),
        ("price", ["5 USD", "5 CAD"]),
        ("floor", ["0", "1"]),
    ],
)
def test_rows_that_differ_in_a_column_that_must_match_stay_apart(column, values):
    assert clusters_under(column, values) == [0, 1]


def test_a_blank_does_not_tie_together_rows_that_differ():
    records = [ADA | {"country": country} for country in ("UK", None, "US", "uk")]
    found = dedupe(records, must_match=["country"])
    assert found[0] == found[3] != found[2]


def test_many_copies_are_split_by_a_column_that_is_not_compared():
    assert clusters_under("country", ["UK", "US", "DE"] * 4) == [0, 1, 2] * 4


@pytest.mark.parametrize("copies", [3, 9])
def test_rows_that_must_stay_apart_are_never_asked_about(copies):
    records = [{"name": "Ada Quillfeather"}] * copies
    matcher = Matcher(records, must_match={"country": [f"land {n}" for n in range(copies)]})
    assert matcher.question() is None
    assert matcher.pairs(0.01) == []


def test_a_yes_against_a_column_that_must_match_is_refused_even_through_a_blank():
    matcher = Matcher([ADA] * 3, must_match={"country": ["UK", "", "US"]})
    matcher.answer(1, 2, True)
    with pytest.raises(UsageError, match="differ in country"):
        matcher.answer(0, 1, True)
    assert matcher.clusters() == [0, 1, 1]
    assert matcher.question() is None


def test_rows_join_only_from_the_least_probability_up():
    records = [{"name": "Pablo Picasso"}, {"name": "Joan Miró"}, {"name": "Pablo Picaso"}]
    (pair,) = [pair for pair in Matcher(records).pairs(0.001) if pair[:2] == (0, 2)]
    assert dedupe(records, min_probability=pair.probability * 0.99) == [0, 1, 0]
    assert dedupe(records, min_probability=(pair.probability + 1) / 2) == [0, 1, 2]


@pytest.mark.parametrize("value", [0, 1, 90, -0.1, float("nan"), "0.9", True, None])
def test_a_probability_that_is_none_is_refused(value):
    with pytest.raises(UsageError, match="between 0 and 1"):
        dedupe([ADA], min_probability=value)


def test_an_unknown_field_that_must_match_is_named():
    with pytest.raises(UsageError, match="Did you mean city"):
        dedupe([ADA], must_match="cty")


def test_a_skipped_question_is_not_asked_again_nor_through_copies():
    names = ["Ada Quill", "Ada Quill", "Ada Quil", "Bo Lind", "Bo Lindt", *["Untitled"] * 6]
    matcher = Matcher([{"name": name} for name in names])
    asked = []
    while (pair := matcher.question()) and len(asked) < 50:
        asked.append(tuple(sorted(names[n] for n in pair)))
        matcher.skip(*pair)
    assert 2 <= len(asked) == len(set(asked))
