"""Tables that do not say what one thing is, and the answers that settle it."""

import csv
import random

import pytest

from gleanery import dedupe
from gleanery.matching.matcher import Matcher

FIRMS = "Alderton Brisco Calloway Dunmore Elgin Foxley Garth Holmwood Ivel Jessop".split()
STREETS = "Mill Quay Park Station Church Orchard Bridge Castle Market Abbey Ferry Heath".split()


def branches():
    chance = random.Random(1)
    return [
        {
            "name": f"{firm} Bakery",
            "address": f"{chance.randrange(1, 400)} {street} Road",
            "phone": f"555-{chance.randrange(200, 999)}-{chance.randrange(1000, 9999)}",
            "thing": firm,
        }
        for firm in FIRMS
        for street in chance.sample(STREETS, 4)
    ]


def sizes_in_a_column():
    return [
        {"name": f"{firm} Portable Drive", "capacity": size, "thing": firm}
        for firm in FIRMS
        for size in ("250 GB", "500 GB", "1 TB", "2 TB")
    ]


def sizes_in_the_name():
    return [
        {"name": f"{row['name']} {row['capacity']}", "thing": row["thing"]}
        for row in sizes_in_a_column()
    ]


TABLES = [branches, sizes_in_a_column, sizes_in_the_name]


def compared(rows):
    return [{key: value for key, value in row.items() if key != "thing"} for row in rows]


@pytest.mark.parametrize("table", TABLES)
def test_the_branch_and_the_variant_are_assumed(table):
    matcher = Matcher(compared(table()))
    (reading,) = matcher.readings()
    assert matcher.clusters() == list(range(40))
    assert (reading.separates, reading.answered) == (True, False)
    assert matcher.reading_asked(matcher.question()) == reading


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("questions", [1, 3])
def test_the_first_answers_make_the_firm_or_the_model_the_thing(table, questions):
    found = dedupe(
        table(),
        id_field="thing",
        ask=lambda a, b: a["thing"] == b["thing"],
        max_questions=questions,
    )
    assert found == [number for number in range(10) for _ in range(4)]


@pytest.mark.parametrize("table", TABLES)
def test_one_no_confirms_the_reading(table):
    matcher = Matcher(compared(table()))
    matcher.answer(*matcher.question(), False)
    (reading,) = matcher.readings()
    assert (reading.separates, reading.answered) == (True, True)
    assert matcher.reading_asked(matcher.question()) is None


def test_an_exception_does_not_overturn_the_reading():
    matcher = Matcher(compared(branches()))
    for same in (True, False):
        matcher.answer(*matcher.question(), same)
    assert matcher.readings()[0].separates
    assert len(set(matcher.clusters())) == 39


def test_the_summary_says_the_reading_and_a_file_of_answers_changes_it(cli, tmp_path):
    rows, table, pairs = compared(branches()), tmp_path / "shops.csv", tmp_path / "pairs.csv"
    write(table, rows)
    first = cli("dedupe", table, "-o", tmp_path / "a.csv", "--doubtful", pairs)
    assert "Assumed: Rows of one name that differ in address are different" in said(first)
    with pairs.open(encoding="utf-8-sig") as file:
        lines = list(csv.DictReader(file))
    write(pairs, [lines[0] | {"answer": "yes"}, *lines[1:]])
    second = cli("dedupe", table, "-o", tmp_path / "b.csv", "--answers", pairs)
    assert "40 rows, 10 clusters" in said(second)
    assert "the organisation is the thing" in said(second)


def said(done):
    return " ".join(done.stderr.split())


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
