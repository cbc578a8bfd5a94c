"""Pages of more items than a check looks at."""

import threading

import pytest
from support.catalogue import card, page

from gleanery.core.errors import StopRequested
from gleanery.core.stopping import interruptible
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.repair.memory import Memory
from gleanery.extract.repair.sample import ItemSample
from gleanery.html.document import Document


def listing(numbers):
    """Only the later works have an artist."""
    cards = (card(n, **{"artist": ""} if n < 450 else {}) for n in numbers)
    return page(f'<div>{"".join(cards)}</div><a href="/more">Exhibitions</a>')


@pytest.fixture
def long(site, workspace):
    site.pages["/"] = listing(range(1, 1501))
    assert workspace.scrape(site.url, name="long").items == 1500


def test_no_search_starts_for_the_same_markup(site, workspace, long, monkeypatch):
    monkeypatch.delattr("gleanery.extract.repair.item_search.find_choices")
    assert workspace.run("long").items == 1500
    site.pages["/"] = listing(range(3, 1510))
    assert workspace.run("long").items == 1507


def test_a_redesign_is_repaired_for_every_row(site, workspace, long):
    before = list(workspace.rows("long"))
    site.pages["/"] = site.pages["/"].replace('"card"', '"tile"').replace('"price"', '"cost"')
    assert len(workspace.run("long").repairs) == 2
    assert list(workspace.rows("long")) == before


def test_a_check_ends_once_its_job_is_stopped():
    document, stop = Document(listing(range(1, 9)), "https://example.org/"), threading.Event()
    stop.set()
    with interruptible(stop), pytest.raises(StopRequested):
        ItemSample([document], ListPlan(".card", ()), Memory())
