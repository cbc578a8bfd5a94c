"""Reads the Markdown pages, for the tests that compare them with the program."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def reference(name):
    return (ROOT / "docs" / "reference" / f"{name}.md").read_text("utf-8")


def without_examples(text):
    return re.sub(r"(?s)```.*?```", "", text)


def code_spans(text):
    return re.findall(r"`([^`\n]+)`", without_examples(text))


def table_rows(text, heading):
    """The rows, as lists of cells, of every table whose first column has this heading."""
    rows = []
    for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
        header, _, *body = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in table.splitlines()
        )
        if header[0] == heading:
            rows += body
    return rows


def first_column(text, heading):
    """The code spans in the first column of those tables."""
    return [span for row in table_rows(text, heading) for span in code_spans(row[0])]
