"""Templates as trees, in a short notation, and their rendering as HTML.

    li.item.new[...]   an element with two classes
    price              a field's value; outside `each`, its label
    'Price: '          literal text
    ('by ' a[author])  a phrase, which stays together and in order
    a[title]           links where its field does, or else where the item does
    a.tag*[tags]       once for each value of a list; `*,` puts commas between
    span@title[stars]  the value goes in that attribute
    ins?old[price]     this element only in rows that have `old`; its content in any case

An element or phrase whose fields are all blank is left out, unless it is a table's cell.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from html import escape
from random import Random

from benchmarks.healing.listing import Listing
from benchmarks.healing.values import Row, Value

TOKEN = re.compile(
    r"'(?P<text>[^']*)'|(?P<close>[\])])|\(|"
    r"(?P<tag>\w+)(?P<classes>(?:\.[\w:/-]+)*)(?:@(?P<into>[\w-]+))?(?:\?(?P<only_with>\w+))?"
    r"(?P<repeat>\*,?)?(?P<open>\[)?"
)
SEPARATOR = re.compile(r" [·|/•] ")


@dataclass(frozen=True)
class Node:
    tag: str  # an element's name, "phrase", "each" (once for each row) or "slot" (a field)
    classes: tuple[str, ...] = ()
    children: tuple["Node | str", ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()
    field: str | None = None
    into: str | None = None
    only_with: str | None = None
    repeat: str | None = None
    cell: bool = False

    @property
    def is_element(self) -> bool:
        return self.tag not in ("phrase", "each", "slot")

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(node.field for node in self.walk() if node.field)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            if isinstance(child, Node):
                yield from child.walk()

    def holding(self, *children: "Node | str") -> "Node":
        return replace(self, children=children)


def parse(notation: str, parts: Mapping[str, Node | str] | None = None) -> Node:
    """The tree of one element. A name in `parts` stands for that part, and not for a field."""
    tokens, given = TOKEN.finditer(notation), parts or {}

    def children() -> Iterator[Node | str]:
        for token in tokens:
            if token["close"]:
                return
            if token["text"] is not None:
                yield token["text"]
            elif not token["tag"]:
                yield Node("phrase", children=tuple(children()))
            elif not token["open"]:
                yield given.get(token["tag"], Node("slot", field=token["tag"]))
            else:
                marks = {name: token[name] for name in ("into", "only_with", "repeat")}
                classes, cell = tuple(token["classes"].split(".")[1:]), token["tag"] == "td"
                yield Node(token["tag"], classes, tuple(children()), cell=cell, **marks)

    (root,) = children()
    return root


def render(page: Node, listing: Listing, rows: list[Row]) -> str:
    def html(node: Node, row: Row) -> str:
        if node.field:
            return escape(row[node.field].text) if node.field in row else ""
        if node.tag == "each":
            return "\n".join(content(node, each) for each in rows)
        values = [row[name] for name in node.fields if name in row]
        if node.fields and not values and not node.cell:
            return ""
        if node.repeat:
            one, between = replace(node, repeat=None), node.repeat[1:] + " "
            return between.join(html(one, row | {node.fields[0]: p}) for p in values[0].parts)
        if not node.is_element or (node.only_with and node.only_with not in row):
            return content(node, row)
        attributes = {"class": " ".join(node.classes), **dict(node.attributes)}
        if values:
            attributes |= _value_attributes(node, values, row[listing.lead])
        written = "".join(f' {name}="{escape(v)}"' for name, v in attributes.items() if v)
        if node.tag in ("img", "br", "hr", "input"):
            return f"<{node.tag}{written}>"
        return f"<{node.tag}{written}>{'' if node.into else content(node, row)}</{node.tag}>"

    def content(node: Node, row: Row) -> str:
        written, gap = "", ""
        for child in node.children:
            if isinstance(child, str) and SEPARATOR.fullmatch(child):
                gap = child if written else ""  # shown only between two things that are there
            elif isinstance(child, str):
                written, gap = written + escape(child), ""
            elif piece := html(child, row):
                written, gap = written + gap + piece, " "
        return written

    return html(page, {name: Value(field.label) for name, field in listing.fields.items()})


def _value_attributes(node: Node, values: list[Value], lead: Value) -> dict[str, str | None]:
    value = values[0]
    if node.into:
        return {node.into: value.text}
    if node.tag == "a":
        return {"href": (len(values) == 1 and value.link) or lead.link}
    if node.tag == "img":
        return {"src": value.image, "alt": lead.text}
    if node.tag == "time" and isinstance(value.meaning, date):
        return {"datetime": value.meaning.isoformat()}
    return {}


UTILITIES = "p px py m mt mb ml gap w h leading rounded order basis".split()


def map_nodes(node: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with every node changed, children first."""
    return change(
        node.holding(*(c if isinstance(c, str) else map_nodes(c, change) for c in node.children))
    )


def restyle(tree: Node, style: str, seed: str) -> Node:
    """Elements that shared a class still do, as they would under a new style sheet."""

    def names(old: str) -> list[str]:
        rng = Random(f"{seed}/{old}")
        code = "".join(rng.choices("abcdefghkmnpqrstuvwxyz0123456789", k=6))
        return {
            "semantic": [old],
            "none": [],
            "hashed": [f"css-{code}"],
            "modules": [f"View_{old.split('-')[-1].strip('_')}__{code[:5]}"],  # keeps a hint
            "utility": [f"{name}-{rng.randint(1, 12)}" for name in rng.sample(UTILITIES, 2)],
        }[style]

    return map_nodes(
        tree, lambda node: replace(node, classes=tuple(n for c in node.classes for n in names(c)))
    )
