"""Moved."""

from gleanery.extract.listing.typed_rows import TypedRow as TypedRow
from gleanery.extract.listing.typed_rows import cell_name as cell_name
from gleanery.extract.listing.typed_rows import convert_row as typed_row  # noqa: F401 moved
from gleanery.extract.listing.typed_rows import currency_name as currency_name
from gleanery.extract.listing.typed_rows import decide_formats as settle_fields  # noqa: F401 moved
from gleanery.extract.listing.typed_rows import gather_evidence as tally  # noqa: F401 moved
