"""Runs `gleanery dedupe` in the test's own process, on small tables of people."""

import csv
import json
from pathlib import Path

from typer.testing import CliRunner

from gleanery.cli.main import app

HEADER = ["name", "email", "phone", "town"]
ADA = ["Ada Quillfeather", "ada@quill.example", "020 7946 0101", "Leeds"]
BO = ["Bo Lindqvist", "bo@lind.example", "0113 496 0222", "York"]
CY = ["Cyrus Okonkwo", "cy@okon.example", "0161 496 0333", "Hull"]
DEE = ["Deepa Raghunathan", "dr@ragh.example", "0117 496 0444", "Bath"]
EVE = ["Évelyne Marchetti", "em@march.example", "0131 496 0555", "Ely"]


def run(line, replies=""):
    done = CliRunner().invoke(app, ["dedupe", *line.split()], replies, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def facts(line):
    return json.loads(run(f"{line} --json").stdout)


def write(name, rows, separator=",", encoding="utf-8"):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def read(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def column(name, header):
    headers, *rows = read(name)
    return [row[headers.index(header)] for row in rows]


def numbers(name):
    return [int(cell) if cell else None for cell in column(name, "cluster")]
