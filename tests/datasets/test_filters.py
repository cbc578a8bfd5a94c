import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery import UsageError
from gleanery.datasets.filters import Condition, format_condition, parse_conditions
from gleanery.datasets.views import Frame

TYPES = {
    "title": "string",
    "price": "number",
    "date": "date",
    "tags": "string",
    "in stock": "string",
}
ROWS = {
    "a": ("Salt and Pepper", 99.5, "2025-01-31T18:00:00", ["Öl", "ink"], "yes"),
    "b": ("Émile's harbour", 100, "2025-02-01", [], None),
    "c": ("zinc", None, None, ["ink"], ""),
    "d": ("Apple", -3, "2024", None, "no"),
}
FRAME = Frame(
    [{"name": name, "type": type} for name, type in TYPES.items()],
    ((id, dict(zip(TYPES, row, strict=True))) for id, row in ROWS.items()),
)


def ids(places):
    return "".join(FRAME.ids[place] for place in places)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("price < 100", "ad"),
        ("price<=100 AND price>0", "ab"),
        ("price != 100", "ad"),
        ("price is empty", "c"),
        ("title = salt and pepper", "a"),
        ("title contains emile's and price = 1e2", "b"),
        ('title ~ "and" and "in stock" is not null', "a"),
        ('"in stock" is empty', "bc"),
        ("date <= 2025-01-31", "ad"),
        ("date = 2025", "ab"),
        ("date > 2025-01-31 12:00", "ab"),
        ("tags = ol", "a"),
        ("tags != öl", "c"),
        ("title contains %", ""),
        ("", "abcd"),
    ],
)
def test_a_filter_compares_by_the_type_of_its_field(where, expected):
    assert ids(np.flatnonzero(FRAME.matching(parse_conditions([where])))) == expected


@pytest.mark.parametrize(
    ("where", "complaint"),
    [
        ("prize < 1", "Did you mean price"),
        ("price < cheap", "holds numbers"),
        ("price < nan", "holds numbers"),
        ("date > yesterday", "holds dates"),
        ("price", "cannot be read"),
        ("price => 3", "cannot be read"),
        ("title = a or title = b", "has no `or`"),
    ],
)
def test_a_wrong_filter_says_what_to_write(where, complaint):
    with pytest.raises(UsageError, match=complaint):
        FRAME.matching(parse_conditions([where]))


@pytest.mark.parametrize(
    ("sort", "expected"), [("price", "dabc"), ("-price", "badc"), ("title", "dbac")]
)
def test_empty_cells_come_last_in_either_order(sort, expected):
    assert ids(FRAME.ordered(FRAME.matching([]), sort)) == expected


@given(st.text(min_size=1, max_size=50))
def test_any_value_can_be_written_as_a_filter(value):
    condition = Condition("in stock", "contains", value)
    assert parse_conditions([format_condition(condition)]) == [condition]
