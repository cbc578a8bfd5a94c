from datetime import UTC, datetime

import pytest

from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context, Culture
from gleanery.core.values.dates.time_zones import find_zone, split_zone, with_offset

JULY, JANUARY = "2027-07-08T20:00:00", "2027-01-08T20:00:00"


@pytest.mark.parametrize(
    ("moment", "zone", "offset"),
    [
        (JULY, "EST", "-04:00"),
        (JANUARY, "EDT", "-05:00"),
        (JULY, "Pacific Time", "-07:00"),
        (JULY, "BST", "+01:00"),
        (JULY, "CET", "+02:00"),
        (JANUARY, "AEST", "+11:00"),
        (JULY, "GMT+5:30", "+05:30"),
        (JULY, "europe/lisbon", "+01:00"),
    ],
)
def test_a_zone_is_the_clock_of_a_place_all_year_round(moment, zone, offset):
    assert with_offset(moment, zone) == moment + offset


def test_the_country_or_the_language_settles_a_name_with_several_meanings():
    assert with_offset(JULY, "IST") is None
    assert with_offset(JULY, "IST", Culture("en", "IE")) == f"{JULY}+01:00"
    assert find_zone("CST", Culture("zh")) == ("Asia/Shanghai", ())
    assert find_zone("CST") == ("America/Chicago", ("Asia/Shanghai",))
    assert find_zone("BST", Culture("en", "BD")).name == "Asia/Dhaka"


@pytest.mark.parametrize(
    ("text", "language", "zone"),
    [
        ("8 July, 8pm ET", "en", "ET"),
        ("8-10 p.m. (Eastern Time), 8 July", "en", "Eastern Time"),
        ("8pm est", "en", "est"),
        ("20 Uhr MESZ", "de", "MESZ"),
        ("20:00 UTC-5", "en", "UTC-5"),
        ("20H ET 22H", "fr", ""),
        ("20:00 est complet", "fr", ""),
        ("7pm Central Library", "en", ""),
        ("7pm WEST STAGE", "en", ""),
        ("7pm Estate sale", "en", ""),
    ],
)
def test_a_zone_is_told_from_the_words_that_follow_a_time(text, language, zone):
    assert split_zone(text, language)[1] == zone


@pytest.mark.parametrize(
    ("cell", "territory", "moment"),
    [
        ("July 8, 2027 8pm EST", None, f"{JULY}-04:00"),
        ("Fri, 8 Jan 2027, 8:00 PM (Pacific Time)", None, f"{JANUARY}-08:00"),
        ("8 July 2027, 20:00–22:00 CEST", None, f"{JULY}+02:00"),
        ("8 July 2027 20:00 GMT", None, f"{JULY}+00:00"),
        ("8 July 2027 8pm IST", "IN", f"{JULY}+05:30"),
        ("8 July 2027 8pm CST", "US", f"{JULY}-05:00"),
        ("8 July 2027 8pm IST", None, None),
        ("8 July 2027 8pm CST", None, None),
    ],
)
def test_a_column_of_dates_has_each_zones_offset_or_stays_text(cell, territory, moment):
    context = Context(Culture("en", territory), datetime.now(UTC))
    format = ColumnEvidence.of([cell] * 3, context).decide(context)
    assert format.convert(cell, context) == (moment or cell)
