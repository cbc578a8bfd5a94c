"""Moved."""

from gleanery.extract.listing.typed_rows import TypedRow as TypedRow
from gleanery.extract.listing.typed_rows import cell_name as cell_name
from gleanery.extract.listing.typed_rows import currency_name as currency_name
