import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery import UsageError
from gleanery.files.readers import sheet, tables
from gleanery.files.readers.sheet import ReadOptions

TEXT = "name,city,code\nRenée Müller,Köln,007\nZoë Brel,Liège,012\nInes Varga,Porto,310\n"
HEADERS = ["name", "city", "code"]
ROWS = [
    ["Renée Müller", "Köln", "007"],
    ["Zoë Brel", "Liège", "012"],
    ["Ines Varga", "Porto", "310"],
]


def read(content, name="t.csv", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tables.read_sheet(Path(name), ReadOptions(**options))


def refusal(content, name="t.csv", **options):
    with pytest.raises(UsageError) as raised:
        read(content, name, **options)
    return raised.value.explain("cli")


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        *(TEXT.replace(",", mark) for mark in ";\t|"),
        *(TEXT.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", "\n,,\n", ",,\n")),
        *(
            TEXT.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        "sep=:\n" + TEXT.replace(",", ":"),
        "".join(f",{line}\n" for line in TEXT.splitlines()),
        "".join('"' + line.replace(",", '", "') + '"\n' for line in TEXT.splitlines()),
        f"```csv\n{TEXT}```\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    table = read(content)
    assert (table.headers, table.rows, table.warnings) == (HEADERS, ROWS, [])


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((name, TEXT) for name in ("cp1252", "mac-roman")),
        ("cp1252", "item;price\nOak frame;4,50 €\nPine frame;3,50 €\n"),
        ("cp1252", "name,bio\nInes,It’s “fine” – really\n"),
        ("cp1250", "name,city\nŁukasz Żółć,Łódź\nMałgorzata Wiśniewska,Gdańsk\n"),
        ("cp1251", "name,city\nИван Петров,Москва\n"),
        ("cp932", "name,city\n山田太郎,東京\n佐藤花子,大阪\n"),
    ],
)
def test_a_code_page_is_guessed_and_the_guess_is_told(encoding, text):
    table = read(text.encode(encoding))
    assert table.rows == read(text).rows
    assert "`encoding`" in table.warnings[0].hint
    assert read(text.encode(encoding), encoding=encoding).warnings == []


@pytest.mark.parametrize(
    "above",
    [
        "Our artists\n",
        "Our artists,,\n,,\n",
        "Our artists, spring 2026\n",
        "Report\nExported:,2026-01-05\nBy:,Noor\n\n",
        "# made by hand, do not edit, ask first\n\n",
    ],
)
def test_a_title_above_the_header_is_left_out_and_told(above):
    table = read(above + TEXT)
    assert (table.headers, table.rows) == (HEADERS, ROWS)
    assert table.numbers[0] == above.count("\n") + 2
    assert "above the header" in table.warnings[0]


def test_notes_totals_and_repeated_headers_are_left_out_unless_the_header_row_is_named():
    text = TEXT + "name,city,code\nTotal,,329\n\nSource: our files\n"
    table = read(text)
    assert (table.rows, len(table.warnings)) == (ROWS, 2)
    assert len(read(text, header_row=1).rows) == 6


def test_blank_and_repeated_headers_get_names_and_ragged_rows_keep_their_cells():
    table = read("name,,name,name_2\nInes,a\nNoor,b,c,d,e\nÅsa,f,g,h\n")
    assert table.columns == ["name", "column_2", "name_3", "name_2", "column_5"]
    assert table.rows[:2] == [["Ines", "a", None, None, None], ["Noor", "b", "c", "d", "e"]]
    assert table.overlong == {3}


@pytest.mark.parametrize(
    ("text", "headers", "first"),
    [
        (",name\n0,Ines\n1,Noor\n", ["", "name"], ["0", "Ines"]),
        (
            "name,city,\nInes,Porto,\nNoor,Oslo,x\nJo,Ely,\n",
            ["name", "city", ""],
            ["Ines", "Porto", ""],
        ),
        ("name,2024,2025\nInes,3,4\n", ["name", "2024", "2025"], ["Ines", "3", "4"]),
        ("name;price\nKiln;1,5\nOrchard;2,5\n", ["name", "price"], ["Kiln", "1,5"]),
        ('name\n"Varga, Ines"\n"Brel, Tomás"\n', ["name"], ["Varga, Ines"]),
        ("name\nInes\n\nNoor\n", ["name"], ["Ines"]),
        ("name\nVarga, Ines\nNoor\nJo\n", ["name"], ["Varga, Ines"]),
        ("name\ttags, more\nA\tb, c\nD\te, f\n", ["name", "tags, more"], ["A", "b, c"]),
        ("name\n\nInes\nNoor\nÅsa\n", ["name"], ["Ines"]),
        ('name\tnote\n"Big" Jo\t7" disc\n', ["name", "note"], ['"Big" Jo', '7" disc']),
        ('name,bio\nInes,"one\n""two"", three"\n', ["name", "bio"], ["Ines", 'one\n"two", three']),
    ],
)
def test_awkward_tables(text, headers, first):
    table = read(text)
    assert (table.headers, table.rows[0]) == (headers, first)


@pytest.mark.parametrize(
    ("text", "option", "first"),
    [
        ("a,b;c\nd,e;f\n", {"separator": ";"}, ["d,e", "f"]),
        ("who\nVarga, Ines\nBrel, Tomás\n", {"separator": "none"}, ["Varga, Ines"]),
        ("Ines,1961\nNoor,1975\n", {"header_row": 0}, ["Ines", "1961"]),
        ("name\nZoë Müller\n".encode() + b"Ren\xe9e\n", {"encoding": "latin-1"}, ["ZoÃ« MÃ¼ller"]),
    ],
)
def test_what_is_ambiguous_names_the_flag_that_settles_it(text, option, first):
    assert "--" + next(iter(option)).replace("_", "-") in refusal(text)
    assert read(text, **option).rows[0] == first


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", " \n,,\n", "it is empty"),
        ("t.csv", 'name,city\nInes,Porto\nNoor,"Os', "row 3 opens a quote"),
        ("t.csv", b"%PDF-1.7", "a PDF file"),
        ("t.csv", bytes(range(256)) * 4, "neither text nor a workbook"),
        ("t.xls", "<html><table>", "HTML or XML"),
        ("t.md", TEXT, ".md is not the ending of a table"),
        ("t.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("t.json", '[{"a": 1},\n{"a": ]', "line 2, column 7"),
        ("t.json", '[{"a": 1}, 2]', "row 2 is not an object"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.json", '[{"a": "\\ud83d"}]', "half of a character"),
        ("t.csv", "a," * 3000, "limit of 2,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_table_is_refused_with_its_cause(name, content, cause):
    assert cause in refusal(content, name)


def test_size_is_limited(monkeypatch):
    with Path("big.csv").open("wb") as file:
        file.truncate(251 << 20)
    with pytest.raises(UsageError, match="limit of 250 MB"):
        tables.read_sheet(Path("big.csv"), ReadOptions())
    monkeypatch.setattr(sheet, "MAX_SHEET_ROWS", 3)
    assert "limit of 3 rows" in refusal(TEXT)


def test_content_counts_before_the_ending():
    table = read(TEXT.replace(",", "\t"), "t.xls")
    assert table.rows == ROWS
    assert "Despite its ending" in table.warnings[0]


OBJECTS = [dict(zip(HEADERS, row, strict=True)) for row in ROWS]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.json", json.dumps(OBJECTS)),
        ("t.json", json.dumps({"tags": ["a"], "data": {"total": 3, "items": OBJECTS}})),
        ("t.json", json.dumps([HEADERS, *ROWS])),
        ("t.json", "\n".join(map(json.dumps, OBJECTS))),
        ("t.jsonl", "\r\n\r\n".join(map(json.dumps, OBJECTS))),
    ],
)
def test_json_in_its_usual_shapes(name, text):
    table = read(text, name)
    assert (table.headers, table.rows) == (HEADERS, ROWS)


def test_nested_objects_become_columns():
    show = {"venue": {"name": "Kiln"}, "cast": [{"name": "Ines"}, {"name": "Noor"}], "n": 1}
    table = read(json.dumps([show, {"venue": None, "n": 2}]), "t.json")
    assert table.columns == ["venue.name", "cast.name", "n"]
    assert table.rows == [["Kiln", ["Ines", "Noor"], 1], [None, None, 2]]
    assert read(json.dumps(show), "t.jsonl").rows == table.rows[:1]


def test_one_of_several_lists_is_chosen_by_its_key():
    text = json.dumps({"artists": OBJECTS, "venues": [{"name": "Kiln"}]})
    assert "--sheet from: 'artists', 'venues'" in refusal(text, "t.json")
    assert read(text, "t.json", sheet="venues").rows == [["Kiln"]]


@settings(max_examples=300)
@given(st.text(',;\t"\r\n #1a:[{}]\x00é', max_size=40), st.sampled_from([None, 0, 2]))
def test_any_text_gives_a_rectangle_or_a_message(text, header_row):
    try:
        table = read(text, header_row=header_row)
    except UsageError as error:
        assert str(error).endswith(".")
    else:
        assert {len(row) for row in table.rows} <= {len(set(table.columns))}
