"""Aligns a list's items: a slot gathers, from each item, the element that plays the same part."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from gleanery.core.values.dates.cells import is_age
from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.listing.price_wording import LONGEST_CAPTIONED, Caption, read_caption
from gleanery.extract.listing.table_rows import find_row_label, has_label
from gleanery.html.aria import column_index
from gleanery.html.css import quote
from gleanery.html.text import is_running_emphasis
from gleanery.html.tree import HEADINGS, Element, Item, split_words

Members = dict[int, list[Element]]
"""Elements by the number of their item."""
_Runs = list[tuple[int, list[Element]]]
"""Runs of siblings, each with the number of its item."""

_FORMER_WORDS = words_in(load_toml(__package__, "words.toml")["former_price"])
_MAX_DEPTH = 30
_MAX_CHILDREN = 100
_COUNT = re.compile(r"\(?\d[\d.,]*[kKM]?\s?([^\W\d]{2,}(?: [^\W\d]+)?)\)?")
_LABEL = re.compile(r"[^\W\d][^:：\d]{0,28}[:：]")
_HOOK_ATTRIBUTES = frozenset(
    f"data-{name}" for name in "ui cy e2e test-id auto-id automation automation-id".split()
)
_HOOK_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")
_MULTI_VALUE_NAME = re.compile(
    r"tag|categor|genre|author|chip|badge|keyword|topic|skill|label|pill", re.I
)


@dataclass(eq=False)
class Slot:
    members: Members
    parent: "Slot | None" = None
    selector: str | None = None
    """What tells these elements from their siblings, where no class does."""
    label: str = ""
    multiple: bool = False
    offset: int = 0
    """For a sibling that the item spans, how far it usually stands after the item's head."""

    def __post_init__(self) -> None:
        self.elements = [element for held in self.members.values() for element in held]
        self.lineage: list[Slot] = [self, *self.parent.lineage] if self.parent else [self]
        """This slot, then each that holds it."""
        self.depth = len(self.lineage) - 1
        self.tag = self.elements[0].tag
        self.marks = shared_marks(self.elements)
        if self.parent and (hooks := _hooks_of(self.elements[0])):
            self.marks += [h for h in hooks if all(h in _hooks_of(e) for e in self.elements)]
        self.own_text_share = self.share(lambda element: element.own_text)
        self.tail_share = self.share(lambda element: element.tail)

    @cached_property
    def is_emphasis(self) -> bool:
        """Whether most of its elements only stress some words of the text around them."""
        return self.share(lambda e: e.emphasis and is_running_emphasis(e.node)) > 0.5

    def share(self, test: Callable[[Element], object]) -> float:
        return sum(bool(test(element)) for element in self.elements) / len(self.elements)

    @cached_property
    def children(self) -> list["Slot"]:
        if self.depth >= _MAX_DEPTH:
            return []
        runs = [
            (item, element.children[:_MAX_CHILDREN])
            for item, held in self.members.items()
            for element in held
        ]
        return _SiblingAligner(self).align(runs)


def align_items(items: dict[int, Item]) -> list[Slot]:
    """The slot of the items' heads, and those of the siblings that they span."""
    heads = Slot({number: [item[0]] for number, item in items.items()})
    rest = [(number, list(item[1:])) for number, item in items.items()]
    siblings = _SiblingAligner(None, set(heads.elements)).align(rest)
    for slot in siblings:
        offsets = Counter(held[0].nth - items[n][0].nth for n, held in slot.members.items())
        slot.offset = offsets.most_common(1)[0][0]
    return [heads, *siblings]


def shared_marks(elements: list[Element]) -> list[str]:
    return [mark for mark in elements[0].marks if all(mark in e.marks for e in elements)]


def _hooks_of(element: Element) -> tuple[str, ...]:
    """More marks for an item's parts: the names that a site's own tests know them by."""
    if _HOOK_ATTRIBUTES.isdisjoint(element.attributes):
        return ()
    named = ((name, element.get(name)) for name in element.attributes if name in _HOOK_ATTRIBUTES)
    return tuple(f"[{name}={value}]" for name, value in named if _HOOK_NAME.fullmatch(value))


def link_prefix(element: Element) -> str:
    """How the path of a link starts, such as `/tag/` or `user?`."""
    found = re.match(r"(?:(?:https?:)?//[^/]+)?((?:\.*/)*[\w.-]+[/?])", element.get("href"))
    return found[1] if found else ""


class _Key(NamedTuple):
    """A selector that may tell an element from its siblings, and any label that it looks for."""

    selector: str
    label: str = ""

    @property
    def is_mark(self) -> bool:
        return self.selector[0] in ".["

    @property
    def trust(self) -> float:
        if self.label:
            return 3
        return 1 if self.is_mark else 0.9


_Keys = dict[Element, list[_Key]]


class _SiblingAligner:
    """Sorts runs of siblings into slots: by tag, then by class or label, and last by position."""

    def __init__(self, parent: Slot | None, heads: Collection[Element] = ()) -> None:
        """`heads` open their items. A `dt` that does so is the item's name, and no label."""
        self._parent = parent
        self._heads = heads
        self._min_runs = min(2, len(parent.elements)) if parent else 2

    def align(self, runs: _Runs) -> list[Slot]:
        slots = []
        for kind, group in _group_runs(runs, _kind_of).items():
            if kind == "td" and all(map(column_index, _elements(group))):
                slots += self._align_by_column_index(group)
            elif kind == "td" and _have_same_length(group, 0.8):
                slots += self._align_by_position(group)
            else:
                keys = self._find_keys(group)
                keyed, rest = self._align_by_keys(group, keys)
                slots += [*keyed, *self._align_rest(rest, keys)]
        return sorted(slots, key=lambda s: sum(e.nth for e in s.elements) / len(s.elements))

    def _align_by_keys(self, runs: _Runs, keys: _Keys) -> tuple[list[Slot], _Runs]:
        """A slot for each key that picks one sibling from a run, commonest first; and the rest."""
        slots = []
        is_labelled = sum(any(key.label for key in own) for own in keys.values()) >= 0.8 * len(keys)
        while runs and (is_labelled or _have_several(runs) or _have_unrelated_classes(runs)):
            usable = self._count_usable_keys(runs, keys, 1 if is_labelled else self._min_runs)
            if not usable or (not is_labelled and _are_values_of_one_field(runs)):
                break
            best = max(usable, key=lambda key: usable[key] * key.trust)
            picked = {element for element in _elements(runs) if best in keys[element]}
            parts = _group_runs(runs, picked.__contains__)
            selector = None if best.is_mark else best.selector
            slots.append(self._slot(parts[True], selector, best.label))
            runs = parts.get(False, [])
        return slots, runs

    def _count_usable_keys(self, runs: _Runs, keys: _Keys, least: int) -> dict[_Key, int]:
        """A label is always usable. Any other key must recur, and must leave some element out."""
        most = len(runs) if _have_several(runs) else len(runs) - 1
        counts = _count_unique_keys(runs, keys, least)
        return {key: n for key, n in counts.items() if key.label or self._min_runs <= n <= most}

    def _align_rest(self, runs: _Runs, keys: _Keys) -> list[Slot]:
        slots = []
        by_class = _have_several(runs)
        for group in _group_runs(runs, lambda e: e.marks[:1] if by_class else None).values():
            if not _have_several(group):
                shared = (key.selector for key in _count_unique_keys(group, keys, len(group)))
                slots.append(self._slot(group, next((s for s in shared if ":contains" in s), None)))
            elif _are_values_of_one_field(group):
                slots.append(self._slot(group, multiple=True))
            else:
                slots += self._align_by_position(group)
        return slots

    def _align_by_column_index(self, runs: _Runs) -> list[Slot]:
        """A grid may draw only some of its cells, so what they state is surer than their place."""
        columns = _group_runs(runs, column_index)
        return [self._slot(cells, f"[aria-colindex='{n}']") for n, cells in columns.items()]

    def _align_by_position(self, runs: _Runs) -> list[Slot]:
        columns: defaultdict[int, _Runs] = defaultdict(list)
        for item, elements in runs:
            for position, element in enumerate(elements):
                columns[position].append((item, [element]))
        return [self._slot(column) for column in columns.values()]

    def _slot(
        self, runs: _Runs, selector: str | None = None, label: str = "", multiple: bool = False
    ) -> Slot:
        members: Members = {}
        for item, elements in runs:
            members.setdefault(item, []).extend(elements)
        multiple |= bool(self._parent and self._parent.multiple)
        return Slot(members, self._parent, selector, label, multiple)

    def _find_keys(self, runs: _Runs) -> _Keys:
        """Each element's keys. One that a class already tells from its siblings needs no label."""
        keys = {element: self._keys_of(element) for element in _elements(runs)}
        if runs[0][1][0].tag == "tr" and len(runs) > 1:  # a first cell that never recurs is a value
            counts = Counter(key for own in keys.values() for key in own)
            if 2 * sum(n == 1 for key, n in counts.items() if key.label) >= len(runs):
                keys = {
                    e: [k for k in own if not k.label or counts[k] > 1] for e, own in keys.items()
                }
        marks = {key for key in _count_unique_keys(runs, keys, self._min_runs) if key.is_mark}
        for element, own in keys.items():
            if marks.intersection(own):
                keys[element] = [key for key in own if not key.label]
        return keys

    def _keys_of(self, element: Element) -> list[_Key]:
        keys = [_Key(mark) for mark in element.marks + _hooks_of(element)]
        if by_text := self._key_by_text(element):
            keys.append(by_text)
        if element.tag == "a" and (prefix := link_prefix(element)):
            keys.append(_Key(f"a[href*={quote(prefix)}]"))
        if not element.marks:
            for child in element.children[:2]:
                keys += [_Key(f"{element.tag}:has(> {mark})") for mark in child.marks[-1:]]
        elif len(element.children) == 1 and not element.own_text and _has_twin(element):
            keys += [_Key(f"{element.tag}:has(> {m})") for m in element.children[0].marks[-1:]]
        return list(dict.fromkeys(keys))

    def _key_by_text(self, element: Element) -> _Key | None:
        """By a label before or within the element, or by the noun that it counts."""
        tag = element.tag
        before = _find_label_before(element) if element.length else None
        if before and before not in self._heads:
            return _Key(f"{before.tag}:contains({quote(before.text)}) + {tag}", before.text)
        if label_cell := find_row_label(element):
            return _Key(f"tr{has_label(label_cell)}", label_cell)
        if not 0 < element.length < 200 or element.leaf_count > 6:
            return None
        label = _LABEL.match(element.text)
        if label and tag not in ("a", *HEADINGS) and len(_LABEL.findall(element.text)) == 1:
            return _Key(f"{tag}:contains({quote(label[0])})", label[0])
        if caption := _caption_of(element):
            return _Key(f"{tag}:contains({quote(caption.words)})")
        if count := _COUNT.fullmatch(element.text):
            # Today's "hours ago" will be "days ago".
            words = count[1].split()[-1] if is_age(element.text) else count[1]
            stem = re.sub(r"(?:ies|y|s)$", "", words)
            return _Key(f"{tag}:contains({quote(stem)})")
        return None


def _has_twin(element: Element) -> bool:
    """Whether a neighbour has the same classes, so that only what they hold tells them apart."""
    near = element.siblings[max(0, element.nth - 2) : element.nth + 1]
    return any(other is not element and other.marks == element.marks for other in near)


def _kind_of(element: Element) -> str:
    if element.tag in ("td", "th") or element.is_grid_cell:
        return "td"
    # Even one item's former price or postage must not take the place of the others' prices.
    if caption := _caption_of(element):
        return f"{caption.kind} {element.tag}"
    is_former = (
        0 < element.length < 60
        and _says_former(element.marks + _hooks_of(element))
        and any(map(str.isdigit, element.text))
    )
    return f"former {element.tag}" if is_former else element.tag


def _caption_of(element: Element) -> Caption | None:
    is_line = 3 < element.length <= LONGEST_CAPTIONED and element.leaf_count <= 3
    return read_caption(element.text) if is_line and element.tag not in HEADINGS else None


@lru_cache(maxsize=1024)
def _says_former(marks: tuple[str, ...]) -> bool:
    return not _FORMER_WORDS.isdisjoint(split_words(" ".join(marks)))


def _find_label_before(element: Element) -> Element | None:
    at = element.nth - 2
    before = element.siblings[at] if 0 <= at < len(element.siblings) else None
    if before is None or before.nth != element.nth - 1 or before.tail:
        return None
    if before.hidden and before.children:  # a block that a script fills and shows, with its label
        return None
    is_label = 0 < before.length <= 30 and (before.tag == "dt" or _LABEL.fullmatch(before.text))
    return before if is_label else None


def _count_unique_keys(runs: _Runs, keys: _Keys, least: int) -> dict[_Key, int]:
    """The keys that pick one sibling at a time, with the number of runs that have each."""
    present: Counter[_Key] = Counter()
    doubled: Counter[_Key] = Counter()
    for _, elements in runs:
        counts = Counter(key for element in elements for key in keys[element])
        present.update(counts.keys())
        doubled.update(key for key, count in counts.items() if count > 1)
    return {key: n for key, n in present.items() if n >= least and doubled[key] <= n // 10}


def _group_runs(runs: _Runs, key: Callable[[Element], object]) -> dict[object, _Runs]:
    groups: defaultdict[object, _Runs] = defaultdict(list)
    for item, elements in runs:
        parts: defaultdict[object, list[Element]] = defaultdict(list)
        for element in elements:
            parts[key(element)].append(element)
        for name, part in parts.items():
            groups[name].append((item, part))
    return dict(groups)


def _elements(runs: _Runs) -> Iterable[Element]:
    return (element for _, elements in runs for element in elements)


def _have_several(runs: _Runs) -> bool:
    return any(len(elements) > 1 for _, elements in runs)


def _have_unrelated_classes(runs: _Runs) -> bool:
    marks = [{*element.marks, *_hooks_of(element)} for element in _elements(runs)]
    return all(marks) and not set.intersection(*marks)


def _have_same_length(runs: _Runs, share: float) -> bool:
    return max(Counter(len(held) for _, held in runs).values()) >= share * len(runs)


def _are_values_of_one_field(runs: _Runs) -> bool:
    """Whether repeated siblings are several values of one field, such as tags."""
    elements = list(_elements(runs))
    if not _have_several(runs) or not _are_short_and_alike(elements):
        return False
    first = elements[0]
    firsts, seconds = ({held[n].text for _, held in runs if len(held) > n} for n in (0, 1))
    names = " ".join(element.names for element in first.with_ancestors(1))
    if _MULTI_VALUE_NAME.search(names) or (firsts & seconds) - {""} or first.tag == "img":
        return True
    is_list_entry = first.tag == "li" or bool(link_prefix(first)) or _are_links_in_cell(elements)
    return is_list_entry and not _have_same_length(runs, 0.9)


def _are_links_in_cell(elements: list[Element]) -> bool:
    """Whether each only wraps a link into the same folder, as several names in one cell do."""
    if elements[0].tag != "span" or not elements[0].parent or elements[0].parent.tag != "td":
        return False
    prefixes: Counter[str] = Counter()
    for element in elements:
        while len(element.children) == 1 and not (element.own_text or element.link):
            element = element.children[0]
        prefixes[link_prefix(element)] += 1
    prefix, count = prefixes.most_common(1)[0]
    return bool(prefix) and count >= 0.9 * len(elements)


def _are_short_and_alike(elements: list[Element]) -> bool:
    first = elements[0]
    if first.tag == "br" or any(e.leaf_count > 2 for e in elements):
        return False
    if len({element.marks[:1] for element in elements}) > 1:
        return False
    labelled = sum(bool(_COUNT.fullmatch(e.text) or _LABEL.match(e.text)) for e in elements)
    prefixes = Counter(map(link_prefix, elements))
    has_mixed_links = first.tag == "a" and max(prefixes.values()) < 0.9 * len(elements)
    return labelled * 3 <= len(elements) and not has_mixed_links
