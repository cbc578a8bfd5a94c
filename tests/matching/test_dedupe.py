import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.matching import made_up
from gleanery import UsageError, dedupe
from gleanery.core.entities.types import preset_types
from gleanery.matching.clustering import Pair, cluster
from gleanery.matching.matcher import Matcher

OTHERS = {
    "artists": [{"name": "Joan Miró", "birth_year": 1893}, {"name": "Agnes Martin"}],
    "galleries": [{"name": "White Cube"}, {"name": "Serpentine Gallery"}],
    "events": [{"title": "Dawn Chorus", "start_ts": "2027-05-01T06:00:00"}, {"title": "Ledger"}],
}
SHOW = {"title": "Night Swim", "venue_name": "Old Mill", "start_ts": "2027-03-04T20:00:00"}


def judged(type, a, b):
    """The probability and the reasons of a pair among four records."""
    a, b = ({"name": one} if isinstance(one, str) else one for one in (a, b))
    matcher = Matcher([a, b, *OTHERS[type]], entity_type=preset_types()[type], also=[(0, 1)])
    assert matcher.clusters()[2:] in ([1, 2], [2, 3])
    return next(p for a, b, p in matcher.pairs(0) if (a, b) == (0, 1)), matcher.reasons(0, 1)


@pytest.mark.parametrize(
    ("type", "a", "b", "reason"),
    [
        ("artists", "Pablo Picasso", "Picasso, Pablo", "name in another order"),
        ("artists", "Frantisek Kupka", "František Kupka", "same name"),
        (
            "artists",
            {"name": "J. M. W. Turner", "birth_year": 1775},
            {"name": "Joseph Mallord William Turner", "birth_year": 1775},
            "same birth year",
        ),
        ("galleries", "MoMA", "The Museum of Modern Art", "name as an acronym"),
        ("galleries", "Gagosian", "Gagosian Gallery", "one name within the other"),
        (
            "galleries",
            {"name": "Weir & Co", "website": "https://www.weir.example/en/"},
            {"name": "Weir Projects Leeds", "website": "http://weir.example"},
            "same website",
        ),
        (
            "galleries",
            {"name": "Weir & Co", "phone": "+44 113 496 0000"},
            {"name": "Weir Projects Leeds", "phone": "0113 4960000"},
            "same phone",
        ),
        ("events", SHOW, SHOW | {"title": "NIGHT SWIM!", "start_ts": "2027-03-04"}, "same start"),
        (
            "events",
            SHOW | {"doors_ts": "2027-03-04T19:00:00"},
            SHOW | {"start_ts": "2027-03-04T19:00:00"},
            "same start",
        ),
    ],
)
def test_one_thing_written_two_ways_is_a_likely_pair(type, a, b, reason):
    probability, reasons = judged(type, a, b)
    assert probability >= 0.85
    assert reason in reasons


@pytest.mark.parametrize(
    ("type", "a", "b", "reason"),
    [
        (
            "artists",
            {"name": "John Smith", "birth_year": 1652},
            {"name": "John Smith", "birth_year": 1952},
            "different birth year",
        ),
        ("artists", "Pieter Bruegel the Elder", "Pieter Bruegel the Younger", "junior and senior"),
        ("artists", "Pablo Picasso", "Paloma Picasso", "different first name"),
        ("artists", "Tomás Brel", "Tomás Brel Trio", "one is a group"),
        ("galleries", "Lisson Gallery", "Pace Gallery", "different name"),
        ("events", SHOW, SHOW | {"start_ts": "2027-03-05T20:00:00"}, "different start"),
        ("events", SHOW, SHOW | {"venue_name": "Town Hall"}, "different venue name"),
    ],
)
def test_look_alikes_are_kept_apart(type, a, b, reason):
    probability, reasons = judged(type, a, b)
    assert probability < 0.5
    assert reason in reasons


def test_a_household_and_namesakes_stay_apart():
    columns = ("name", "email", "phone", "company", "address", "notes")
    rows = [
        ("Robert Hale", "rob@acme.example", "617-555-0101", "Acme", "12 Elm St", "donor"),
        ("Susan Hale", "sue@mail.example", "617-555-0101", "", "12 Elm St", "wife of Robert"),
        ("Maria Garcia", "mg@uni.example", "212-555-0110", "State University", "4 Park Ave", ""),
        ("María García", "", "(212) 555 0110", "", "", ""),
        ("Maria Garcia", "m@crumb.example", "305-555-0177", "Crumb Bakery", "88 Ocean Dr", ""),
    ]
    assert dedupe([dict(zip(columns, row, strict=True)) for row in rows]) == [0, 1, 2, 2, 3]


def test_an_undated_listing_does_not_tie_two_nights_together():
    nights = [SHOW, SHOW | {"start_ts": "2027-03-05T20:00:00"}, SHOW | {"start_ts": None}]
    found = dedupe(nights)
    assert found[0] != found[1]
    assert Matcher(nights).reasons(0, 2)[0] == "another record fits too"


@pytest.mark.parametrize(
    ("records", "clusters"),
    [
        ([], []),
        ([{}, {"name": None}], [0, 1]),
        ([{"name": "Ada Reyl"}] * 500, [0] * 500),
        ([{"id": 1, "name": "Ada Reyl"}, {"id": 2, "name": "Reyl, Ada"}], [0, 0]),
    ],
)
def test_tiny_and_repetitive_tables(records, clusters):
    assert dedupe(records) == clusters


def test_the_order_of_the_records_decides_nothing():
    records = made_up(400)[0]
    order = random.Random(1).sample(range(400), 400)
    plain, shuffled = dedupe(records), dedupe([records[n] for n in order])
    assert len({(plain[n], shuffled[at]) for at, n in enumerate(order)}) == len({*plain}) < 300


@pytest.mark.parametrize("same", [True, False])
def test_answers_are_obeyed_and_never_asked_for_twice(same):
    records, asked = [r | {"row": n} for n, r in enumerate(made_up(200)[0])], []

    def ask(a, b):
        asked.append((a["row"], b["row"]))
        return same

    found = dedupe(records, id_field="row", ask=ask, max_questions=15)
    assert len(asked) == len({*asked}) == 15
    assert {found[a] == found[b] for a, b in asked} == {same}


def test_answers_teach_about_pairs_that_were_not_asked():
    people = [record for record in made_up(900)[0] if "," not in record["name"]][::6]
    records = [{"name": p["name"], "team": team} for p in people for team in ("Owls", "Larks")]
    answers = [(n, n + 1, False) for n in range(0, 60, 2)]
    last = (len(records) - 2, len(records) - 1)
    before, after = (
        next(p for *pair, p in Matcher(records, answers=given).pairs(0) if (*pair,) == last)
        for given in ([], answers)
    )
    assert after < before - 0.1


def test_dismissing_two_copies_parts_them_all():
    records = [{"title": "Untitled"}] * 8 + [{"title": "Low Water"}] * 2
    found = dedupe(records, ask=lambda a, b: a["title"] != "Untitled")
    assert (len({*found[:8]}), found[8] == found[9]) == (8, True)


def test_new_records_are_matched_without_the_old_pairs():
    records = made_up(300)[0]
    state = Matcher(records).state()
    matcher = Matcher([*records, records[7] | {"town": None}], fresh=[300], state=state)
    pairs = [(a, b) for a, b, _ in matcher.pairs(0.5)]
    assert (7, 300) in pairs
    assert all(300 in pair for pair in pairs)


PLACES = st.integers(0, 7)
LINKS = st.lists(st.tuples(PLACES, PLACES), max_size=6)


@given(st.lists(st.builds(Pair, PLACES, PLACES, st.floats(0, 1)), max_size=20), LINKS, LINKS)
def test_no_cluster_holds_a_dismissed_pair(pairs, together, apart):
    found = cluster(8, pairs, together=together, apart=apart)
    assert not any(found[a] == found[b] for a, b in apart if a != b)


@pytest.mark.parametrize(
    ("records", "options", "complaint"),
    [
        ("people.csv", {}, "list of dicts"),
        ([["Ada"]], {}, "not a dict"),
        ([{"name": "Ada"}], {"id_field": "nmae"}, "Did you mean name"),
        ([{"name": "Ada Reyl"}, {"name": "A. Reyl"}], {"ask": lambda a, b: "no"}, "True or False"),
    ],
)
def test_wrong_arguments_are_named(records, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        dedupe(records, **options)
