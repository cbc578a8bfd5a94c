"""Doubtful pairs go to a file, are answered in a spreadsheet, and come back."""

from pathlib import Path

import pytest
from openpyxl import load_workbook
from support.deduping import ADA, BO, CY, DEE, EVE, HEADER, column, facts, numbers, read, run, write

from gleanery.core.errors import UsageError
from gleanery.deduplication.row_keys import RowKeys
from gleanery.files.readers.sheet import Sheet
from gleanery.matching.feedback.readings import Reading
from gleanery.matching.matcher import Matcher

ADA_2, BO_2 = ["A. Quillfeather", *ADA[1:]], ["Lindqvist, Bo", *BO[1:3], ""]
ROWS = [ADA, BO, CY, ADA_2, BO_2]
STRICT = "--min-probability 0.9999"  # so that every likely pair is left to the user


def write_pairs(rows=ROWS, name="pairs.csv"):
    write("in.csv", [HEADER, *rows])
    return facts(f"in.csv -o out.csv --doubtful {name} {STRICT}")


def answer(**by_town):
    header, *lines = read("pairs.csv")
    for line in lines:
        line[0] = next((word for town, word in by_town.items() if town in line), "")
    write("pairs.csv", [header, *lines])


def answered(more=STRICT):
    return facts(f"in.csv -o out.csv --answers pairs.csv {more}")


def test_pairs_stand_side_by_side_with_the_first_question_on_top():
    assert write_pairs()["doubtful_pairs"] == 2
    header, *lines = read("pairs.csv")
    assert header[:5] == ["answer", "probability", "now", "name (A)", "name (B)"]
    assert {tuple(line[3:5]) for line in lines} == {(ADA[0], ADA_2[0]), (BO[0], BO_2[0])}
    assert all(line[0] == "" and float(line[1]) > 0.1 and line[2] == "apart" for line in lines)
    assert all("same email" in reasons for reasons in column("pairs.csv", "reasons"))
    asked = run(f"in.csv -o out.csv --ask {STRICT}").stderr
    assert lines[0][4] in asked.partition("Question 1")[0]


@pytest.mark.parametrize(
    ("yes", "no"),
    [("y", "n"), (" Yes ", "NO."), ("x", ""), ("1", "0"), ("TRUE", "FALSE"), ("same", "different"),
     ("WAHR", "FALSCH"), ("Sí", "não"), ("✔️", "❌"), ("ＹＥＳ", "?")],
)  # fmt: skip
def test_answers_are_understood_as_people_type_them(yes, no):
    write_pairs()
    answer(Leeds=yes, York=no)
    answered()
    assert numbers("out.csv") == [1, 2, 3, 1, 4]


def test_a_no_splits_a_cluster_and_the_rows_say_so():
    write_pairs()
    answer(Leeds="yes", York="no")
    assert answered("")["answers"] == 2
    assert numbers("out.csv") == [1, 2, 3, 1, 4]
    assert column("out.csv", "cluster_probability") == ["1.0"] * 5
    reasons = column("out.csv", "cluster_reasons")
    assert reasons[:2] == ["joined by your answer", "kept apart from cluster 4 by your answer"]


def test_a_workbook_is_answered_in_place():
    write_pairs(name="pairs.xlsx")
    book = load_workbook("pairs.xlsx")
    book.active["A2"], book.active["A3"] = True, 1
    book.save("pairs.xlsx")
    run(f"in.csv -o out.csv --answers pairs.xlsx {STRICT}")
    assert numbers("out.csv") == [1, 2, 3, 1, 2]


def test_answers_survive_a_spreadsheet_that_sorts_and_mangles_them():
    write_pairs()
    answer(Leeds="ja", York="ja")
    header, *lines = read("pairs.csv")
    mangled = [
        ["2,08E+09" if cell[:2] in ("02", "01") else cell for cell in line] for line in lines
    ]
    rows = [[*header, "my notes"], *([*line, "geprüft"] for line in reversed(mangled))]
    write("pairs.csv", [row[::-1] for row in rows], ";", "cp1252")
    assert answered()["answers"] == 2
    assert numbers("out.csv") == [1, 2, 3, 1, 2]


def test_answers_follow_rows_that_were_sorted_added_to_and_edited():
    write_pairs()
    answer(Leeds="yes", York="yes")
    moved = [*ADA_2[:3], "Bristol"]
    write("in.csv", [HEADER, DEE, BO_2, moved, EVE, CY, BO, ADA])
    (warning,) = answered()["warnings"]
    assert numbers("out.csv") == [1, 2, 3, 4, 5, 2, 3]
    assert "Used 1 answer on rows that have been edited" in warning


def test_answers_survive_a_new_column_and_the_loss_of_their_keys():
    write_pairs()
    answer(Leeds="yes", York="yes")
    write("pairs.csv", [line[:-3] for line in read("pairs.csv")])
    write("in.csv", [["seen", *HEADER], *([n, *row] for n, row in enumerate(ROWS[::-1]))])
    answered()
    assert numbers("out.csv") == [1, 2, 3, 1, 2]


def test_an_answer_on_a_deleted_row_does_not_pass_to_its_lookalike():
    sister = ["Ida Quillfeather", "ida@quill.example", *ADA[2:]]
    write_pairs([ADA, ADA_2, sister, BO])
    header, *lines = read("pairs.csv")
    write("pairs.csv", [header, *(["y", *line[1:]] for line in lines if sister[0] not in line)])
    write("in.csv", [HEADER, ADA, sister, BO])
    (warning,) = answered()["warnings"]
    assert numbers("out.csv") == [1, 2, 3]
    assert "Left out 1 answer" in warning


def test_a_deleted_row_is_not_found_in_a_crowd_of_lookalikes():
    rows = [[f"Disk drive {size} GB", "Northgate", "SATA"] for size in range(100, 140)]

    def keys(rows):
        return RowKeys(rows, Sheet(["name", "maker", "bus"], rows, range(len(rows))), None)

    for place, row in enumerate(rows):
        values = dict(zip(["name", "maker", "bus"], row, strict=True))
        rest = keys(rows[:place] + rows[place + 1 :])
        assert rest.find(keys(rows).key_of(place), values) is None


def test_identical_rows_can_be_told_apart():
    write_pairs([ADA, BO, ADA])
    answer(Leeds="no")
    answered("")
    assert numbers("out.csv") == [1, 2, 3]


def test_answers_for_another_table_are_refused():
    write_pairs()
    answer(Leeds="yes")
    write("in.csv", [HEADER, DEE, EVE])
    with pytest.raises(UsageError, match="another table"):
        answered()


@pytest.mark.parametrize(
    ("words", "message"),
    [({"Leeds": "yse"}, "'yse' in row"), ({"Leeds": "x", "York": "✓"}, "could mean either")],
)
def test_an_unclear_answer_is_named(words, message):
    write_pairs()
    answer(**words)
    with pytest.raises(UsageError, match=message):
        answered()


def test_answers_that_contradict_each_other_are_named():
    write_pairs([ADA, ADA_2, ["Quillfeather, Ada", *ADA[1:]]])
    header, *lines = read("pairs.csv")
    write("pairs.csv", [header, *([w, *line[1:]] for w, line in zip("yny", lines, strict=True))])
    with pytest.raises(UsageError, match=r"row 3 of pairs.csv says .* row [24] .* and row [24]"):
        answered()


def test_a_yes_against_a_column_that_must_match_is_named():
    write_pairs()
    answer(Leeds="yes")
    with pytest.raises(UsageError, match=r"row \d of pairs.csv .* differ in 'name'"):
        answered("--must-match town,name")


@pytest.mark.parametrize(
    "flags", ["-o out.csv --doubtful pairs.csv", "-o pairs.csv --answers pairs.csv"]
)
def test_an_answered_file_is_never_written_over(flags):
    write_pairs()
    write_pairs()
    answer(Leeds="yes")
    before = Path("pairs.csv").read_bytes()
    with pytest.raises(UsageError, match=r"pairs\.csv"):
        run(f"in.csv {flags}")
    assert Path("pairs.csv").read_bytes() == before


def test_another_file_is_neither_read_as_pairs_nor_written_over():
    write("in.csv", [HEADER, *ROWS])
    write("other.csv", [HEADER, DEE])
    for flag in ("--answers", "--doubtful"):
        with pytest.raises(UsageError, match="not a file of pairs"):
            run(f"in.csv -o out.csv {flag} other.csv")


def test_answers_at_the_terminal_are_kept_in_the_file_and_in_the_output():
    write("in.csv", [HEADER, ADA, ADA_2, BO, BO_2])
    run("in.csv -o asked.csv --ask --max-questions 2 --doubtful pairs.csv", "y\nn\n")
    expected = numbers("asked.csv")
    assert (column("pairs.csv", "answer"), len(set(expected))) == (["yes", "no"], 3)
    for flags in (STRICT, ""):
        answered(flags)
        assert numbers("out.csv") == expected
        run(f"asked.csv -o again.csv {flags}")
        assert read("again.csv") == read("asked.csv")


def test_a_new_answer_overrules_one_that_the_output_carries():
    write_pairs()
    answer(Leeds="no")
    answered("")
    answer(Leeds="yes")
    (warning,) = facts("out.csv -o again.csv --answers pairs.csv")["warnings"]
    assert numbers("again.csv") == [1, 2, 3, 1, 2]
    assert "Dropped 1 answer" in warning


def test_a_reading_is_said_in_the_summary_the_file_and_the_question(monkeypatch):
    reading = Reading(("town",), True, False, "Rows with another town are different things")
    monkeypatch.setattr(Matcher, "readings", lambda self: [reading])
    monkeypatch.setattr(Matcher, "reading_asked", lambda _, pair: reading if 0 in pair else None)
    found = write_pairs([ADA, ADA_2])
    assert found["readings"] == [reading._asdict() | {"columns": ["town"]}]
    assert "differ only in town" in column("pairs.csv", "settles")[0]
    said = run("in.csv -o out.csv --ask").stderr
    assert "holds for the whole table" in said.partition("Question 1")[0]
    assert f"Assumed: {reading.description}. If that is wrong, answer yes" in said
