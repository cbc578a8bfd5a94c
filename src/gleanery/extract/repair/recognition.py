"""Tells which of a page's items are rows seen before, whatever markup they now wear."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import Cells, Field
from gleanery.extract.repair.memory import CLIP, Memory, texts_of
from gleanery.extract.repair.prices import is_marked_former
from gleanery.html.document import Document
from gleanery.html.text import STRUCK_TAGS

TELLING_ATTRIBUTES = ("alt", "title", "datetime", "content", "aria-label")
_MAX_ELEMENTS = 400


@dataclass(frozen=True)
class Contents:
    """All that one item shows."""

    values: frozenset[str]
    """Each element's text, each run of text, and each address."""
    standing: frozenset[str]
    """The texts and addresses that are neither struck out, hidden nor in an attribute."""
    runs: tuple[str, ...]
    text: str

    @classmethod
    def of(cls, document: Document, row: Row) -> "Contents":
        tree = document.tree
        parts = tree.elements_of(row.parts)
        if not parts:
            cells = frozenset(t[:CLIP] for cell in row.cells.values() for t in texts_of(cell))
            return cls(cells, cells, (), "")
        standing: set[str] = set()
        others: set[str] = set()
        for element in (e for part in parts for e in tree.within(part)[:_MAX_ELEMENTS]):
            is_struck = any(e.tag in STRUCK_TAGS for e in (element, element.parent or element))
            is_struck |= element.length < 30 and is_marked_former(element.node)
            (others if is_struck or element.hidden else standing).add(element.text)
            others.update(map(element.get, TELLING_ATTRIBUTES))
            if element.tag in ("a", "img"):
                attribute = "href" if element.tag == "a" else "src"
                standing.add(read_cell(document, element.node, attribute))
        runs = [leaf.value for leaf in tree.leaves_of(tuple(parts)) if leaf.length]
        values = frozenset(text[:CLIP] for text in (*standing, *others, *runs) if text)
        shown = frozenset(text[:CLIP] for text in standing)
        return cls(values, shown, tuple(runs), " ".join(runs))

    def shows(self, value: str) -> float:
        """1 for a value on its own, and less for one that stands amid other words."""
        if value in self.values:
            return 1.0
        is_within = value in self.text and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", self.text)
        return 0.8 if is_within else 0.0


def recognise(
    items: Sequence[Contents], memory: Memory, fields: Sequence[Field]
) -> dict[int, Cells]:
    """By the item's number, the remembered row that it is."""
    weights = _weights(memory, fields)
    has_names = any(weight >= 1 for weight in weights.values())
    scored = []
    for place, cells in enumerate(memory.rows):
        own = [(w, texts[0]) for n, w in weights.items() if (texts := texts_of(cells.get(n)))]
        names = [value for weight, value in own if weight >= 1]
        whole = sum(weight for weight, _ in own)
        for number, item in enumerate(items) if whole else ():
            if has_names and not any(map(item.shows, names)):
                continue
            score = sum(weight * item.shows(value) for weight, value in own) / whole
            if score >= (0.45 if has_names else 0.79):
                scored.append((score, number, place))
    pairs: dict[int, tuple[float, int]] = {}
    taken = set()
    for score, number, place in sorted(scored, key=lambda match: -match[0]):
        if number not in pairs and place not in taken:
            pairs[number] = (score, place)
            taken.add(place)
    # A new row may share a name with an old one, but matches less well than the old rows do.
    scores = sorted((score for score, _ in pairs.values()), reverse=True)
    least = 0.75 * scores[len(scores) // 4] if len(scores) > 2 else 0.75
    return {n: memory.rows[place] for n, (score, place) in sorted(pairs.items()) if score >= least}


def _weights(memory: Memory, fields: Sequence[Field]) -> dict[str, float]:
    """How much each column says of which row it is. From 1 up, it names the row."""
    weights, of_numbers, roles = {}, {}, Roles.of(fields)
    for field in fields:
        values = [texts[0] for cells in memory.rows if (texts := texts_of(cells.get(field.name)))]
        if values and not field.relative:
            variety = len(set(values)) / len(values)
            if field.type == "number":
                of_numbers[field.name] = 0.5 * variety
            elif field.type != "date" and variety >= 0.9 and len(values) >= 0.8 * len(memory.rows):
                weights[field.name] = 2.0 if field.name in roles else 1.0
            else:
                weights[field.name] = 0.5 * variety
    return weights if sum(weights.values()) >= 0.5 else weights | of_numbers
