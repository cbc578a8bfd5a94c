"""What a Source keeps of the page that it was learned from."""

from gleanery.core.records import utc_now
from gleanery.core.text import storable
from gleanery.core.values.context import Context
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.typed import typed_row
from gleanery.html.document import Document
from gleanery.html.markdown import to_markdown
from gleanery.scrape.sources import EXCERPT_LENGTH, Sample

_SAMPLE_ITEMS = 5


def sample_of(document: Document, plan: ListPlan, screenshot: bytes | None) -> Sample:
    rows = extract(document, plan)[:_SAMPLE_ITEMS]
    context = Context(document.culture, utc_now())
    html = storable("".join(row.html for row in rows) or document.html[:50_000])
    return Sample(
        markdown_excerpt=to_markdown(html, document.base)[:EXCERPT_LENGTH],
        html_excerpt=html[:EXCERPT_LENGTH],
        sample_items=[typed_row(row.cells, plan.fields, context) for row in rows],
        screenshot=screenshot,
    )
