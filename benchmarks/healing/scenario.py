"""One listing under one redesign: its pages and true rows, before and after."""

from collections.abc import Collection
from dataclasses import dataclass
from html import escape
from math import ceil
from random import Random

from benchmarks.healing import redesigns
from benchmarks.healing.layouts import as_cards, as_table, build_body, own_layout, page_path
from benchmarks.healing.listing import Listing, true_rows
from benchmarks.healing.markup import Node, render
from benchmarks.healing.values import Row

REDESIGNS = {
    "classes": "classes renamed",
    "wrappers": "wrappers added",
    "tags": "tags changed",
    "reorder": "fields reordered",
    "cards": "table to cards",
}
EXTRAS = {
    "all-five": "all five at once",
    "all-new": "all rows new",
    "removed": "a column removed",
    "none": "no redesign",
}


@dataclass(frozen=True)
class Version:
    layout: Node
    rows: list[Row]
    pages: dict[str, str]


class Scenario:
    def __init__(self, listing: Listing, redesign: str, seed: int) -> None:
        self.listing = listing
        self._site_seed = f"{seed}/{listing.name}"
        self._seed = f"{self._site_seed}/{redesign}"
        self._old, self._new = true_rows(
            listing, Random(self._site_seed), 1 if redesign == "all-new" else 1 / 3
        )
        self.steps = {
            "all-five": list(REDESIGNS),
            "all-new": [Random(self._seed).choice(list(REDESIGNS))],
            "removed": [],
            "none": [],
        }.get(redesign, [redesign])

    def before(self) -> Version:
        layout = as_table(self.listing) if "cards" in self.steps else own_layout(self.listing)
        return self._version(layout, self._old, [])

    def after(self, without: str | None = None) -> Version:
        layout = own_layout(self.listing)
        if "cards" in self.steps:
            layout = as_cards(self.listing, Random(self._seed))
        if "reorder" in self.steps:
            layout = redesigns.reorder_fields(layout, self.listing, self._seed)
        if without:
            layout = redesigns.remove_field(layout, without)
        return self._version(layout, self._new, self.steps)

    def field_to_remove(self, read: Collection[str]) -> str | None:
        """A field that every row had, if possible with a look-alike that could be taken for it."""
        fields = {n: f for n, f in self.listing.fields.items() if n != self.listing.lead}
        looks = [field.kind.look for field in fields.values()]
        usual = [name for name, field in fields.items() if name in read and field.share == 1]
        twins = [name for name in usual if looks.count(fields[name].kind.look) > 1]
        return Random(self._seed).choice(twins or usual) if usual else None

    def _version(self, layout: Node, rows: list[Row], steps: list[str]) -> Version:
        listing, pages = self.listing, {}
        size = ceil(len(rows) / listing.pages)
        popular = Random(self._site_seed).sample(rows, min(5, size // 2))
        for page in range(1, listing.pages + 1):
            body = build_body(listing, layout, page, popular, self._site_seed)
            if "wrappers" in steps:
                body = redesigns.add_wrappers(body, self._seed)
            if "tags" in steps:
                body = redesigns.change_tags(body, self._seed)
            if "classes" in steps:
                body = redesigns.rename_classes(body, self._seed)
            pages[page_path(page)] = (
                f'<!doctype html>\n<html lang="{listing.language}"><head><meta charset="utf-8">'
                f"<title>{escape(listing.heading)}</title></head>\n"
                f"{render(body, listing, rows[(page - 1) * size : page * size])}</html>\n"
            )
        return Version(layout, rows, pages)
