"""The template of a listing's items: as it is described, as a table, or as cards."""

from random import Random

from benchmarks.healing.listing import Listing
from benchmarks.healing.markup import Node, parse

# A card, and one fact on it.
CARDS = [
    ("div.cards[each[article.card[h3.card-title[{}] dl.facts[{}]]]]", "(dt['{}'] dd[{}])"),
    ("ul.tiles[each[li.tile[div.tile-head[{}] div.tile-body[{}]]]]", "p['{}: ' {}]"),
    ("div.deck[each[div.panel[h2[{}] {}]]]", "div.stat[span.stat-key['{}'] span.stat-value[{}]]"),
    ("section.grid[each[div.box[header[strong[{}]] ul[{}]]]]", "li[b['{}:'] {}]"),
]


def own_layout(listing: Listing) -> Node:
    return parse(f"{listing.box}[each[{listing.item}]]") if listing.item else as_table(listing)


def as_table(listing: Listing) -> Node:
    box = "table.listing" if listing.item else listing.box
    named = listing.classes == "semantic" and "." in box
    heads = " ".join(f"th[{name}]" for name in listing.fields)
    cells = " ".join(
        f"td{f'.col-{name}' if named else ''}[{_value(listing, name)}]" for name in listing.fields
    )
    return parse(f"{box}[thead[tr[{heads}]] tbody[each[tr[{cells}]]]]")


def as_cards(listing: Listing, rng: Random) -> Node:
    if listing.item and not listing.box.startswith("table"):
        return own_layout(listing)
    card, fact = rng.choice(CARDS)
    facts = " ".join(
        fact.format(field.label, _value(listing, name))
        for name, field in listing.fields.items()
        if name != listing.lead
    )
    return parse(card.format(_value(listing, listing.lead), facts))


def _value(listing: Listing, name: str) -> str:
    field = listing.fields[name]
    if field.kind.look == "image":
        return f"img[{name}]"
    if field.kind.look == "list":
        return f"{'a' if field.link else 'span'}*,[{name}]"
    return f"a[{name}]" if field.link else name
