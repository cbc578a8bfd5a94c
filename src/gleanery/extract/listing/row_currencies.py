"""Each row's own currency, on a page whose markup gives one sign several meanings."""

from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from gleanery.core.values.context import Culture
from gleanery.core.values.currencies import currencies_of, currency_code
from gleanery.core.values.numbers import scan_number
from gleanery.extract.listing.plan import Cells
from gleanery.html.stated_currencies import currencies_within


def add_currency(
    cells: Cells, parts: Sequence[LexborNode], record: dict[str, str], culture: Culture
) -> None:
    """Write the row's code after its prices: `$5 CAD`. `record` is its JSON-LD, if it has any."""
    stated = {code for part in parts for code in currencies_within(part)}
    stated = stated or {record.get("price", "").rpartition(" ")[2].upper()}
    if len(stated) != 1:
        return
    (code,) = stated
    for name, cell in cells.items():
        number = scan_number(cell, culture) if isinstance(cell, str) else None
        if number and number.sign and code in currencies_of(number.sign):
            if currency_code(number.sign, culture) != code and not number.unit:
                cells[name] = f"{cell} {code}"
