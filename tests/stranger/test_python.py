import asyncio
import sys
from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
from support import hubs
from support.catalogue import card, serve_listing, titles
from support.venue import marked

from gleanery import GleaneryError, UsageError, Workspace
from gleanery.files.exporters.columnar import as_pandas, as_polars
from gleanery.files.exporters.table import ExportColumn, ExportTable


def test_all_three_features_work_where_an_event_loop_is_already_running(site, chromium):
    site.pages = {"/venue": marked("Kiln Night"), "/hub": hubs.hub(*hubs.ON_BEES)}

    async def notebook_cell():
        with Workspace.open() as workspace:
            assert workspace.scrape(serve_listing(site), name="works", engine="browser").complete
            assert workspace.search("viaduct", dataset="works")["items"]
            workspace.add(f"{site.url}/hub")
            assert workspace.collect(topic=hubs.BEES).promoted == 5
            workspace.crawl(f"{site.url}/venue", background=True)
            workspace.work(until_idle=True)
            workspace.approve(type="events")
            assert workspace.find_duplicates().complete
            await asyncio.sleep(0)
            return pd.DataFrame(workspace.golden_records("events"))

    assert list(asyncio.run(notebook_cell())["title"]) == ["Kiln Night"]


def test_a_dataset_becomes_a_typed_data_frame(site, workspace):
    url = serve_listing(site, card=lambda n: card(n, price="") if n == 2 else card(n))
    workspace.scrape(url, name="works")
    pandas, polars = workspace.to_pandas("works"), workspace.to_polars("works")
    assert list(pandas["title"]) == list(polars["title"]) == titles(20)
    assert pandas["date"][0].date() == polars["date"][0] == date(2025, 12, 30)
    assert pandas["price"].isna().sum() == polars["price"].null_count() == 1
    cheap = workspace.to_polars("works", where="price < 220", sort="-price")
    assert list(cheap["price"]) == [212.5, 137.5]


@pytest.mark.parametrize("count", [0, 200])
def test_a_column_keeps_its_type_however_late_its_first_value_comes(count):
    columns = [
        ExportColumn("n", "number"),
        ExportColumn("at", "date"),
        ExportColumn("tags", multiple=True),
    ]
    last = {"n": 3, "at": "2031-03-04T19:30:00+01:00", "tags": ["a", "b"]}
    table = ExportTable(columns, lambda: iter([dict.fromkeys(last)] * count + [last]))
    expected = (3, datetime(2031, 3, 4, 18, 30, tzinfo=UTC), ["a", "b"])
    assert as_polars(table).row(-1) == tuple(as_pandas(table).iloc[-1]) == expected
    assert (as_polars(table)["n"].dtype, as_pandas(table)["n"].dtype) == (pl.Int64, "Int64")


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(GleaneryError, match="pip install polars"):
        as_polars(ExportTable([], lambda: iter(())))


def test_an_object_in_place_of_a_name_or_a_path_is_wrong_usage(site, each_workspace):
    run = each_workspace.scrape(serve_listing(site), name="works")
    with pytest.raises(UsageError, match="not an object of type Run"):
        each_workspace.to_pandas(run)
    with pytest.raises(UsageError, match=r"path is needed .* DataFrame"):
        each_workspace.import_file(pd.DataFrame(), "artists")
