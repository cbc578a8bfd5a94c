"""What must hold of each parser whatever it is given, for the property tests and the fuzzer.

Each check takes bytes, and passes if the parser gives a sound result or a `GleaneryError`.
"""

import json
import math
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from gleanery import GleaneryError, UsageError, read_listing
from gleanery.core.entities.cleaning import clean_value
from gleanery.core.entities.types import EntityField, read_type
from gleanery.core.urls import canonical_url, is_web, origin, resolve, web_url
from gleanery.core.urls.resources import find_resource
from gleanery.core.values.columns import ColumnEvidence, Format
from gleanery.core.values.context import Context, Culture
from gleanery.crawl.traps import TrapDetector, is_paged_or_dated, malformed_reason
from gleanery.crawl.urls import clean_url, hash_url
from gleanery.datasets.filters import parse_conditions
from gleanery.files.readers.sheet import ReadOptions
from gleanery.files.readers.tables import read_sheet
from gleanery.files.readers.taxonomy import read_taxonomy
from gleanery.files.readers.url_lists import read_url_file
from gleanery.scrape.recipes.file_format import read_recipe
from support.catalogue import card

_NOW = datetime(2031, 3, 4, tzinfo=UTC)
_LANGUAGES = ("en", "de", "fr", "ru", "ja", "ar")
_FOLDER = tempfile.TemporaryDirectory()


def urls(given):
    text = given.decode("utf-8", "replace")
    found = [resolve("https://a.example/b/c?d", text)]
    with suppress(UsageError):
        found.append(web_url(text))
    for url in filter(is_web, filter(None, found)):
        assert origin(url).host
        assert canonical_url(canonical_url(url)) == canonical_url(url)
        assert is_web(clean_url(url)) and hash_url(clean_url(url)) == hash_url(url)
        resource = find_resource(url)
        assert is_web(resource.url) and find_resource(resource.url).key == resource.key
        if not malformed_reason(url):
            TrapDetector().is_suspect(url, None)
            TrapDetector().skip_reason(url, url)
            is_paged_or_dated(url)


def values(given):
    language = _LANGUAGES[len(given) % len(_LANGUAGES)]
    cells = given.decode("utf-8", "replace").split("\n")[:6]
    context = Context(Culture.of_page(language, "https://a.example/"), _NOW)
    evidence = ColumnEvidence.of(cells, context)
    formats = [evidence.as_type(kind, context, Format()) for kind in ("number", "date")]
    for format in [evidence.decide(context, Format()), *formats]:
        for value in filter(None, (format.convert(cell, context) for cell in cells)):
            if format.type == "number":
                assert math.isfinite(value)
            elif format.type == "date":
                datetime.fromisoformat(value if len(value) > 7 else f"{value}-01")
    for kind in ("number", "year", "date", "url", "email", "phone"):
        with suppress(UsageError):
            value = clean_value(field := EntityField(kind=kind), cells[0])
            json.dumps(value, allow_nan=False)
            assert kind != "date" or clean_value(field, value) == value
    with suppress(UsageError):
        parse_conditions(cells[:1])


def listings(given):
    """The first line is an item's markup, in which `#` is its number."""
    item, _, rest = given.partition(b"\n")
    html = b"".join(item.replace(b"#", b"%d" % n) for n in range(8, 13)) + rest
    with suppress(GleaneryError):
        listing = read_listing(html, "https://a.example/list")
        assert len({tuple(item) for item in listing.items}) <= 1
        assert listing.next_url is None or is_web(listing.next_url)
        stored = json.dumps(listing.items, allow_nan=False, ensure_ascii=False)
        assert b"\\u0000" not in stored.encode().replace(b"\\\\", b"")


def _table(path):
    sheet = read_sheet(path, ReadOptions())
    assert {len(row) for row in sheet.rows} <= {len(set(sheet.columns))}


def _url_list(path):
    read_url_file(path, wants_feeds=True)


READERS = [
    *((_table, ending) for ending in ("csv", "tsv", "json", "jsonl", "xlsx")),
    *((_url_list, ending) for ending in ("txt", "csv", "md", "html", "opml", "bib")),
    *((read_taxonomy, ending) for ending in ("txt", "md", "csv", "json", "yaml", "toml")),
    (read_recipe, "toml"),
    (read_type, "toml"),
]


def files(given):
    """The first byte chooses the reader."""
    reader, ending = READERS[given[0] % len(READERS) if given else 0]
    (path := Path(_FOLDER.name, f"given.{ending}")).write_bytes(given[1:])
    with suppress(GleaneryError):
        reader(path)


def _pieces(text):
    return [piece.encode() for piece in text.split("|")]


# Each check, with the pieces that its input is likely to be made of.
CHECKS = {
    urls: _pieces(
        "https://|http://|//|www.|a.example|xn--|ü|[::1]|1.2.3.4|:80|user:pw@|/|..|?|&|=|;|#|#/|%|%2F"
        "|%00|utm_source=x|url=|https%3A%2F%2Fb.example|sid=1a2b3c4d5e|arxiv.org/pdf/2401.00001v2"
        "|doi.org/10.1000/x|youtu.be/|web.archive.org/web/2020/|index.html|2031-03| |\\"
    ),
    values: _pieces(
        "1|12|31|2031|0|9999|.|,|-|/|:| |\n|'|$|€|%|k|Mio|(|)|e9|T|Z|+02:00|pm|März|Feb|марта|年|月"
        "|日|ago|vor|days|Tagen|years|today|٣|²|@|<| and |is empty"
    ),
    listings: _pieces(
        "<ul>|<li>|</li>|<div>|</div>|<table>|<tr>|<td>|<th>|<dl>|<dt>|<dd>|<h2>|</h2>|<b>|<br>|</a>"
        "|<a href='/w/#'>|<a class=next href=?page=2>|<td rowspan=3>|<td colspan=0>|<img src=#.png>"
        "|<p class='a:b #'>|<p id=#>|<x:y>|<svg>|<time datetime=2031-03-#>|<base href=x:>|Price: "
        f"|$#.50|word #|# hours ago|Next| · |\0|\n|<meta charset=utf-16>|{card(1)}"
    ),
    files: _pieces(
        ',|;|\t|"|\n|\r\n|  |- |# |: |[|]|{|}| = |1|name|url|é|\ufeff|\0|sep=;|https://a.example/1'
        '|[a](|)|<a href="|">|<opml>|<outline xmlUrl="|@article{k,|doi={10.1/x}|&a |*a|null|1e999'
        '|name = "a"\n|[fields.a]\n|[[fields]]\n|[items]\n|selector = "p"\n|kind = |PK\x03\x04'
    ),
}
