import pytest

from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.dates.text import find_dates


@pytest.mark.parametrize(
    ("text", "language", "month"),
    [("3 fevrier 2027", "fr", 2), ("3. Maerz 2027", "de", 3), ("3 Sept 2027", "en", 9)],
)
def test_a_cell_and_running_text_know_the_same_spellings_of_months(text, language, month):
    assert scan_date(text, language).day_first == (2027, month, 3)
    assert [m.first for m in find_dates(text, language, "dmy").mentions] == [(2027, month, 3)]


@pytest.mark.parametrize("text", ["MacBook Pro 2021", "Segway E2 Pro", "Echo Dot Gen 3"])
def test_a_foreign_abbreviation_in_a_name_is_no_month(text):
    assert scan_date(text, "en") is None


@pytest.mark.parametrize(
    ("text", "language"),
    [("vydáno pro 2021", "cs"), ("vydáno 3. pro 2021", "en"), ("pro 2021", "en")],
)
def test_it_is_one_in_its_language_in_a_full_date_or_alone(text, language):
    assert scan_date(text, language).day_first[:2] == (2021, 12)
