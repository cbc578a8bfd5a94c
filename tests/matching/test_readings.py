"""Tables that do not say what one thing is, and the answers that settle it."""

import csv
import random

import pytest

from gleanery import dedupe
from gleanery.core.errors import UsageError
from gleanery.matching.compare.variants import without_traits
from gleanery.matching.feedback.readings import TableAnswer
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
    assert "Assumed: Rows of one name that differ in address are mostly taken for" in said(first)
    lines = read(pairs)
    write(pairs, [lines[0] | {"answer": "yes"}, *lines[1:]])
    second = cli("dedupe", table, "-o", tmp_path / "b.csv", "--answers", pairs)
    assert "40 rows, 10 clusters" in said(second)
    assert "the organisation is the thing" in said(second)


def phones():
    return [
        {"title": f"{firm} Phone X{n}70 {size} {colour}"}
        for n, firm in enumerate(FIRMS)
        for size in ("64GB", "128GB")
        for colour in ("Black", "White")
    ]


def invoices():
    return [
        {"customer": f"{firm} Ltd", "invoice date": f"2024-{month:02}-01", "amount": f"{n}50.00"}
        for n, firm in enumerate(FIRMS, 1)
        for month in range(1, 5)
    ]


def answer_file(cli, tmp_path, rows, answer):
    """The table, and its file of pairs with the first question on each reading answered."""
    table, pairs = tmp_path / "table.csv", tmp_path / f"{answer}.csv"
    write(table, rows)
    cli("dedupe", table, "-o", tmp_path / "first.csv", "--doubtful", pairs)
    firsts = [line for line in read(pairs) if line["settles"].startswith("This answer")]
    write(pairs, [line | {"answer": answer} for line in firsts])
    return table, pairs


NEW_SHOPS = [
    {"name": "Elgin Bakery", "address": "9 Dock Lane", "phone": "555-111-2020"},
    {"name": "Zephyr Kites", "address": "1 Sea View", "phone": "555-131-4545"},
    {"name": "Zephyr Kites", "address": "77 Fell Lane", "phone": "555-170-8686"},
]


@pytest.mark.parametrize("flags", [(), ("--merged",)])
def test_the_output_keeps_a_settled_reading_for_new_rows(cli, tmp_path, flags):
    table, pairs = answer_file(cli, tmp_path, compared(branches()), "yes")
    output, new = tmp_path / "out.csv", tmp_path / "new.csv"
    cli("dedupe", table, "-o", output, "--answers", pairs, *flags)
    write(new, NEW_SHOPS)
    assert "rows, 11 clusters" in said(cli("dedupe", output, new))


def test_a_reading_that_concerns_no_rows_now_is_still_kept(cli, tmp_path):
    table, pairs = answer_file(cli, tmp_path, phones(), "yes")
    merged, again = tmp_path / "merged.csv", tmp_path / "again.csv"
    cli("dedupe", table, "-o", merged, "--answers", pairs, "--merged")
    cli("dedupe", merged, "-o", again, "--merged")
    write(again, [*read(again), {"title": "Alderton Phone X070 256GB Red"}])
    assert "11 rows, 10 clusters" in said(cli("dedupe", again))


def test_an_answer_for_the_whole_table_outlives_its_rows(cli, tmp_path):
    table, pairs = answer_file(cli, tmp_path, compared(branches()), "yes")
    write(table, NEW_SHOPS)
    assert "3 rows, 2 clusters" in said(cli("dedupe", table, "--answers", pairs))


def test_a_newer_answer_overrules_the_noted_reading(cli, tmp_path):
    table, yes = answer_file(cli, tmp_path, compared(branches()), "yes")
    no = answer_file(cli, tmp_path, compared(branches()), "no")[1]
    cli("dedupe", table, "-o", tmp_path / "out.csv", "--answers", yes)
    assert "40 rows, 40 clusters" in said(cli("dedupe", tmp_path / "out.csv", "--answers", no))


def test_a_reading_on_a_column_that_is_not_compared_is_dropped_aloud(cli, tmp_path):
    table, pairs = answer_file(cli, tmp_path, compared(branches()), "yes")
    done = cli("dedupe", table, "--answers", pairs, "--columns", "name,phone")
    assert "Dropped your answer on rows that differ in address" in said(done)


def test_settled_different_things_are_not_tied_together_by_a_blank():
    rows = [
        {"name": f"{firm} Bakery", "state": state, "phone": f"555-{n}01-7{n}43"}
        for n, firm in enumerate(FIRMS)
        for state in ("Ohio", "Utah", "")
    ]
    matcher = Matcher(rows)
    assert len(set(matcher.clusters())) < 20
    matcher.answer_for_table([TableAnswer(("state",), separates=True)])
    clusters = matcher.clusters()
    assert all(clusters[n] != clusters[n + 1] for n in range(0, 30, 3))


def test_a_no_to_namesakes_does_not_split_a_person_who_has_moved():
    rows = [
        {"name": f"Emma {firm}", "dob": f"19{60 + n}-03-14", "phone": f"555-{n}01-7{n}43"}
        | {"address": f"{n + 4} {STREETS[n]} Road"}
        for n, firm in enumerate(FIRMS)
    ]
    matcher = Matcher([*rows, rows[0] | {"address": "210 Heath Lane"}])
    matcher.answer_for_table([TableAnswer(("address", "dob", "phone"), separates=True)])
    assert matcher.clusters() == [*range(10), 0]


def test_settled_different_things_include_values_that_look_a_little_alike():
    artists = ("Ada Okafor", "Ben Lindqvist", "Lin Zhou")
    matcher = Matcher([{"title": f"{f} Road", "artist": one} for f in FIRMS for one in artists])
    matcher.answer_for_table([TableAnswer(("artist",), separates=True)])
    assert matcher.clusters() == list(range(30))


def test_one_no_makes_the_invoice_the_thing_and_not_the_customer():
    matcher = Matcher(invoices())
    (reading,) = matcher.readings()
    assert (reading.columns, len(set(matcher.clusters()))) == (("invoice date",), 10)
    matcher.answer(*matcher.question(), False)
    assert matcher.clusters() == list(range(40))


def test_a_question_shows_and_settles_only_the_difference_that_it_names():
    rows = phones()
    matcher = Matcher(rows)
    pair = matcher.question()
    assert matcher.reading_asked(pair).columns == ("size",)
    assert len({rows[record]["title"].split()[-1] for record in pair}) == 1
    matcher.answer(*pair, True)
    assert [reading.answered for reading in matcher.readings()] == [True, False]


def test_later_questions_on_a_reading_say_that_they_check_the_first(cli, tmp_path):
    write(tmp_path / "shops.csv", compared(branches()))
    cli("dedupe", tmp_path / "shops.csv", "--doubtful", tmp_path / "pairs.csv")
    leads = [line["settles"][:11] for line in read(tmp_path / "pairs.csv")[:3]]
    assert leads == ["This answer", "This checks", "This checks"]


def test_a_column_that_must_match_is_not_traded_for_a_wider_one():
    people = [(f"{firm} Bakery", f"{n + 3} Mill Road", f"{n}4015") for n, firm in enumerate(FIRMS)]
    rows = [dict(zip(("name", "street", "zip"), one, strict=True)) for one in people]
    rows += [{"Shop": name, "Postal address": f"{street}, {zip_}"} for name, street, zip_ in people]
    with pytest.raises(UsageError, match="Give it a column of its own"):
        dedupe(rows, must_match="zip")


def read(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def said(done):
    return " ".join(done.stderr.split())


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def test_a_name_without_its_colour_keeps_its_model_number():
    assert (
        without_traits("Kestrel DSC-H2 Camera, Black/Silver", ["colour"])
        == "Kestrel DSC-H2 Camera,"
    )


def test_a_title_by_another_artist_is_another_work_until_an_answer_says_otherwise():
    rows = [
        {"title": f"{street} Song", "artist": artist}
        for street in STREETS
        for artist in ("Ines Varga", "The Foxley Brothers")
    ]
    assert dedupe(rows) == list(range(24))
    found = dedupe(rows, ask=lambda a, b: a["title"] == b["title"], max_questions=3)
    assert found == [number // 2 for number in range(24)]
