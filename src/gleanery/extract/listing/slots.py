"""Aligns the items: a slot gathers, from each item, the element that plays one part."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial

from gleanery.core.values.ages import is_age
from gleanery.html.css import quote
from gleanery.html.text import flows
from gleanery.html.tree import HEADINGS, Element, Item, Tree

Members = dict[int, list[Element]]
"""Elements by the number of their item."""

_MAX_DEPTH = 30
_MAX_CHILDREN = 100
_COUNTED = re.compile(r"\(?\d[\d.,]*[kKM]?\s?([^\W\d]{2,}(?: [^\W\d]+)?)\)?")
_LABEL = re.compile(r"[^\W\d][^:：\d]{0,28}[:：]")
_SEVERAL = re.compile(r"tag|categor|genre|author|chip|badge|keyword|topic|skill|label|pill", re.I)


@dataclass(eq=False)
class Slot:
    tree: Tree
    members: Members
    parent: "Slot | None" = None
    step: str | None = None
    """A selector that tells these elements from their siblings, where no class does."""
    label: str = ""
    multiple: bool = False
    offset: int = 0
    """For a sibling that the item spans, how far it usually stands after the item's start."""
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = self.parent.depth + 1 if self.parent else 0

    @cached_property
    def elements(self) -> list[Element]:
        return [element for held in self.members.values() for element in held]

    @property
    def is_head(self) -> bool:
        return self.parent is None and not self.offset

    @property
    def tag(self) -> str:
        return self.elements[0].tag

    @cached_property
    def marks(self) -> list[str]:
        """The marks that all its elements bear."""
        return [m for m in self.elements[0].marks if all(m in e.marks for e in self.elements)]

    @cached_property
    def tags(self) -> frozenset[str]:
        """Its own tag, and those of the slots that hold it."""
        return frozenset((self.tag, *(self.parent.tags if self.parent else ())))

    def share(self, test: Callable[[Element], object]) -> float:
        return sum(bool(test(element)) for element in self.elements) / len(self.elements)

    def lineage(self) -> list["Slot"]:
        """This slot, then each that holds it."""
        return [self, *self.parent.lineage()] if self.parent else [self]

    @cached_property
    def children(self) -> list["Slot"]:
        if self.depth >= _MAX_DEPTH:
            return []
        families = [
            (item, element.children[:_MAX_CHILDREN])
            for item, held in self.members.items()
            for element in held
        ]
        return _Splitter(self.tree, self).split(families)


Families = list[tuple[int, list[Element]]]
"""Runs of siblings, each with the number of its item."""
Key = tuple[str, str]
"""A selector that might mark an element's part, and the label that it rests on, if any."""


def align(tree: Tree, items: dict[int, Item]) -> list[Slot]:
    """The slot of the items' first elements, and those of the siblings that they span."""
    heads = Slot(tree, {number: [item[0]] for number, item in items.items()})
    rest = [(number, list(item[1:])) for number, item in items.items()]
    siblings = _Splitter(tree, None, set(heads.elements)).split(rest)
    for slot in siblings:
        offsets = Counter(held[0].nth - items[n][0].nth for n, held in slot.members.items())
        slot.offset = offsets.most_common(1)[0][0]
    return [heads, *siblings]


def link_shape(element: Element) -> str:
    """How a link's address starts, such as `/tag/` or `user?`."""
    found = re.match(r"(?:(?:https?:)?//[^/]+)?((?:\.*/)*[\w.-]+[/?])", element.get("href"))
    return found[1] if found else ""


class _Splitter:
    def __init__(self, tree: Tree, parent: Slot | None, heads: Collection[Element] = ()) -> None:
        """`heads` open their items. A `dt` that does so is the item's name, and no label."""
        self.heads = heads
        self.tree = tree
        self.parent = parent

    def split(self, families: Families) -> list[Slot]:
        slots = []
        for group in _grouped(families, _tag_key).values():
            is_cells = group[0][1][0].tag in ("td", "th") and _same_count(group, 0.8)
            slots += self._by_position(group) if is_cells else self._by_marks(group)
        return sorted(slots, key=lambda s: sum(e.nth for e in s.elements) / len(s.elements))

    def _slot(
        self, families: Families, step: str | None = None, label: str = "", multiple: bool = False
    ) -> Slot:
        members: Members = {}
        for item, elements in families:
            members.setdefault(item, []).extend(elements)
        multiple |= bool(self.parent and self.parent.multiple)
        return Slot(self.tree, members, self.parent, step, label, multiple)

    def _by_marks(self, families: Families) -> list[Slot]:
        """Peel off, widest first, each class or label that marks one sibling in a family."""
        slots = []
        keys = {e.index: self._keys(e) for e in _elements(families)}
        enough = min(2, len(self.parent.elements)) if self.parent else 2
        # An element that a class already tells from its siblings needs no label to.
        telling = {key for key in _once_each(families, keys, enough) if _is_mark(key)}
        for index, held in keys.items():
            if telling.intersection(held):
                keys[index] = [key for key in held if not key[1]]
        labelled = sum(any(key[1] for key in held) for held in keys.values()) >= 0.8 * len(keys)
        while families and (labelled or _repeats(families) or _unrelated(families)):
            usable = _once_each(families, keys, 1 if labelled else enough)
            if not _repeats(families):
                usable = {key: n for key, n in usable.items() if n < len(families) or key[1]}
            usable = {key: n for key, n in usable.items() if n >= enough or key[1]}
            if not usable or (not labelled and _are_values(families)):
                break
            best = max(usable, key=lambda key: usable[key] * _trust(key))
            parts = _grouped(families, partial(_bears, best, keys))
            slots.append(self._slot(parts[True], None if _is_mark(best) else best[0], best[1]))
            families = parts.get(False, [])
        for group in _grouped(
            families, lambda e: e.marks[:1] if _repeats(families) else 0
        ).values():
            if not _repeats(group):
                shared = _once_each(group, keys, len(group))
                step = next((key[0] for key in shared if ":contains" in key[0]), None)
                slots.append(self._slot(group, step))
            elif _are_values(group):
                slots.append(self._slot(group, multiple=True))
            else:
                slots += self._by_position(group)
        return slots

    def _by_position(self, families: Families) -> list[Slot]:
        columns: defaultdict[int, Families] = defaultdict(list)
        for item, elements in families:
            for position, element in enumerate(elements):
                columns[position].append((item, [element]))
        return [self._slot(column) for column in columns.values()]

    def _keys(self, element: Element) -> list[Key]:
        tag = element.tag
        keys = [(mark, "") for mark in element.marks]
        if element.length and (before := self._label_before(element)) and before not in self.heads:
            keys.append((f"{before.tag}:contains({quote(before.text)}) + {tag}", before.text))
        elif 0 < element.length < 200 and element.last_leaf - element.first_leaf <= 6:
            label = _LABEL.match(element.text)
            if label and tag not in ("a", *HEADINGS) and len(_LABEL.findall(element.text)) == 1:
                keys.append((f"{tag}:contains({quote(label[0])})", label[0]))
            elif counted := _COUNTED.fullmatch(element.text):
                # Today's "hours ago" will be "days ago".
                words = counted[1].split()[-1] if is_age(element.text) else counted[1]
                stem = re.sub(r"(?:ies|y|s)$", "", words)
                keys.append((f"{tag}:contains({quote(stem)})", ""))
        if tag == "a" and (shape := link_shape(element)):
            keys.append((f"a[href*={quote(shape)}]", ""))
        for child in element.children[:2] if not element.marks else ():
            keys += [(f"{tag}:has(> {mark})", "") for mark in child.marks[-1:]]
        return list(dict.fromkeys(keys))

    @staticmethod
    def _label_before(element: Element) -> Element | None:
        siblings = element.parent.children if element.parent else []
        at = element.nth - 2
        before = siblings[at] if 0 <= at < len(siblings) else None
        if before is None or before.nth != element.nth - 1 or before.tail:
            return None
        if 0 < before.length <= 30 and (before.tag == "dt" or _LABEL.fullmatch(before.text)):
            return before
        return None


def is_flowing(element: Element) -> bool:
    return element.emphasis and flows(element.node)


def _bears(key: Key, keys: dict[int, list[Key]], element: Element) -> bool:
    return key in keys[element.index]


def _is_mark(key: Key) -> bool:
    return key[0][0] in ".["


def _trust(key: Key) -> float:
    """A label outranks a class, which outranks the other signs."""
    return 3 if key[1] else 1 if _is_mark(key) else 0.9


def _once_each(families: Families, keys: dict[int, list[Key]], enough: int) -> dict[Key, int]:
    """The keys that mark one sibling at a time, with the number of families that have each."""
    present: Counter[Key] = Counter()
    doubled: Counter[Key] = Counter()
    for _, elements in families:
        counts = Counter(key for element in elements for key in keys[element.index])
        present.update(counts.keys())
        doubled.update(key for key, count in counts.items() if count > 1)
    return {key: n for key, n in present.items() if n >= enough and doubled[key] <= n // 10}


def _tag_key(element: Element) -> str:
    return "td" if element.tag == "th" else element.tag


def _grouped(families: Families, key: Callable[[Element], object]) -> dict[object, Families]:
    groups: defaultdict[object, Families] = defaultdict(list)
    for item, elements in families:
        parts: defaultdict[object, list[Element]] = defaultdict(list)
        for element in elements:
            parts[key(element)].append(element)
        for name, part in parts.items():
            groups[name].append((item, part))
    return dict(groups)


def _elements(families: Families) -> Iterable[Element]:
    return (element for _, elements in families for element in elements)


def _repeats(families: Families) -> bool:
    return any(len(elements) > 1 for _, elements in families)


def _unrelated(families: Families) -> bool:
    """Whether lone elements bear classes that have nothing in common."""
    marks = [set(element.marks) for element in _elements(families)]
    return all(marks) and not set.intersection(*marks)


def _same_count(families: Families, share: float) -> bool:
    return max(Counter(len(held) for _, held in families).values()) >= share * len(families)


def _are_values(families: Families) -> bool:
    """Whether repeated siblings are several values of one field, such as tags."""
    elements = list(_elements(families))
    first = elements[0]
    if not _repeats(families) or any(e.last_leaf - e.first_leaf > 2 for e in elements):
        return False
    if len({element.marks[:1] for element in elements}) > 1 or first.tag == "br":
        return False
    if sum(bool(_COUNTED.fullmatch(e.text) or _LABEL.match(e.text)) for e in elements) * 3 > len(
        elements
    ):
        return False
    shapes = Counter(link_shape(element) for element in elements)
    if first.tag == "a" and max(shapes.values()) < 0.9 * len(elements):
        return False
    pools = [{held[n].text for _, held in families if len(held) > n} for n in (0, 1)]
    named = _SEVERAL.search(f"{first.names} {first.parent.names if first.parent else ''}")
    if named or (pools[0] & pools[1]) - {""} or first.tag == "img":
        return True
    listlike = first.tag == "li" or bool(link_shape(first))
    return listlike and not _same_count(families, 0.9)
