import pytest

from gleanery.core.values.dates.cells import is_older_in_short


@pytest.mark.parametrize(
    ("younger", "older"),
    [("45s", "2m"), ("59 mins", "1h"), ("23 hrs", "1d"), ("6 days", "1wk"), ("11mo", "1y")],
)
def test_short_ages_are_compared_across_units(younger, older):
    assert is_older_in_short(younger, older)
    assert not is_older_in_short(older, younger)


def test_a_count_is_no_age():
    assert not is_older_in_short("3 votes", "4 votes")
