"""Two columns that are taken to hold the same thing, and the grounds for that."""

from dataclasses import dataclass

from gleanery.matching.linking.likeness import Agreement
from gleanery.matching.linking.shared import Basis, Shared


@dataclass
class Link:
    sides: list[Shared]
    basis: Basis
    score: float
    agreement: Agreement
    header: float = 0
    """How alike the headers are."""
