"""What a recipe remembers of its last good run, to know its columns again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.plan import Cell, Cells, Field
from gleanery.extract.repair.places import Place, kind_of, markup_of, neighbours_of, place_of
from gleanery.extract.repair.prices import is_other_price
from gleanery.html.document import Document

T = TypeVar("T")

CLIP = 200
MAX_ROWS = 200
_MAX_CELLS = 3000
_MAX_EXAMPLES = 12


@dataclass
class Memory:
    rows: list[Cells] = field(default_factory=list)
    """The first rows as displayed, with long values clipped."""
    examples: dict[str, list[str]] = field(default_factory=dict)
    """A few values of each column, which outlast the runs in which it is empty."""
    places: dict[str, Place] = field(default_factory=dict)
    markup: dict[str, float] = field(default_factory=dict)
    neighbours: list[str] = field(default_factory=list)
    """The kinds of element that stood among page one's items without being any."""
    other_prices: list[str] = field(default_factory=list)
    """The columns that held former prices or instalments."""
    page_one: int = 0
    """How many rows the first page had."""
    pages: int = 0
    total: int = 0
    filled: dict[str, int] = field(default_factory=dict)
    fingerprint: str = ""
    """Of the first page's rows, with their markup."""

    def observe(self, document: Document, rows: list[Row], fields: Sequence[Field]) -> None:
        """Take in one more page of a run."""
        if not self.pages:
            self.page_one, self.markup = len(rows), markup_of(document, rows)
            self.fingerprint = fingerprint_of(rows)
            self.neighbours = sorted(set(map(kind_of, neighbours_of(document, rows))))[:50]
        self.pages += 1
        self.total += len(rows)
        for row in rows:
            if len(self.rows) < min(MAX_ROWS, _MAX_CELLS // max(len(self.filled), 1)):
                self.rows.append({name: clipped(cell) for name, cell in row.cells.items()})
            for name, cell in row.cells.items():
                self.filled[name] = count = self.filled.get(name, 0) + 1
                if count <= _MAX_EXAMPLES:
                    self.examples.setdefault(name, []).extend(texts_of(clipped(cell))[:3])
        for name in (f.name for f in fields if f.money and f.name not in self.other_prices):
            read = (row for row in rows if name in row.nodes)
            if any(is_other_price(row.nodes[name], texts_of(row.cells[name])[0]) for row in read):
                self.other_prices.append(name)
        for new in (f for f in fields if f.name in self.filled and f.name not in self.places):
            nodes = [row.nodes[new.name] for row in rows if new.name in row.nodes]
            self.places[new.name] = place_of(document, nodes, rows, new.attribute)

    def inherit(self, earlier: "Memory", names: Sequence[str]) -> None:
        """Keep what an earlier run knew of these columns, where this one found them empty."""
        for name in names:
            if name not in self.examples and name in earlier.examples:
                self.examples[name], self.places[name] = (
                    earlier.examples[name],
                    earlier.places[name],
                )

    def renamed(self, names: dict[str, str]) -> "Memory":
        """The memory of only these columns, under their new names."""

        def moved(by_name: dict[str, T]) -> dict[str, T]:
            return {names[name]: held for name, held in by_name.items() if name in names}

        return Memory(
            [moved(cells) for cells in self.rows],
            moved(self.examples),
            moved(self.places),
            self.markup,
            self.neighbours,
            [names[name] for name in self.other_prices if name in names],
            self.page_one,
            self.pages,
            self.total,
            moved(self.filled),
        )

    def fill(self, name: str) -> float:
        """The share of the rows that had a value in the column."""
        return self.filled.get(name, 0) / self.total if self.total else 0.0

    def values(self, name: str) -> list[str]:
        kept = [text for cells in self.rows for text in texts_of(cells.get(name))]
        return kept if len(kept) >= len(self.examples.get(name, ())) else self.examples[name]


def fingerprint_of(rows: Sequence[Row]) -> str:
    """The markup counts too: a selector may read the same price after it was struck out."""
    said = [(sorted(row.cells.items()), row.html) for row in rows]
    return hashlib.blake2b(json.dumps(said).encode(), digest_size=12).hexdigest()


def clipped(cell: Cell) -> Cell:
    return cell[:CLIP] if isinstance(cell, str) else [text[:CLIP] for text in cell[:20]]


def texts_of(cell: Cell | None) -> list[str]:
    return [cell] if isinstance(cell, str) else cell or []
