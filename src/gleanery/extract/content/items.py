"""Keeps a page's repeated items whole: the entries of a programme, products, the posts of a thread.

What is a byline or a repetition on an article is an item's own date, place or author.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from gleanery.extract.content.blocks import Block, BlockPage
from gleanery.extract.content.features import BlockFeatures
from gleanery.extract.content.parts import BOILERPLATE_PARTS, FRAME_PARTS
from gleanery.extract.content.wording import is_named_date
from gleanery.html.tree import HEADINGS, Element

_MAX_ITEM = 1500
_NO_VALUES = (BOILERPLATE_PARTS - {"named_byline", "in_header", "in_footer", "named_footer"}) | {
    "is_stock_phrase",
    "is_hidden",
    "is_about_site",
}


class Items:
    def __init__(self, page: BlockPage, features: dict[Block, BlockFeatures]) -> None:
        self._page, self._features = page, features
        self._blocks = sorted(page.blocks, key=lambda block: block.element.index)
        self._indexes = [block.element.index for block in self._blocks]

    def find_rest(self, kept: set[Block]) -> list[Block]:
        """What the items that are kept, or whose neighbours are, still lack."""
        if self._page.thread:
            return list(self._rest_of_posts(kept))
        return [*self._rest_of_items(kept), *self._dates_of_runs(kept), *self._repeats(kept)]

    def _within(self, element: Element) -> list[Block]:
        start = bisect_left(self._indexes, element.index)
        return self._blocks[start : bisect_right(self._indexes, element.end)]

    def _groups(self) -> Iterator[list[Element]]:
        """Like siblings of several texts each."""
        heading = self._page.heading
        for element in self._page.elements:
            if len(element.children) < 2:
                continue
            groups: defaultdict[object, list[Element]] = defaultdict(list)
            for child in element.children:
                if child.leaf_count > 1 and child.children and child.length < _MAX_ITEM:
                    if not (heading and child.contains(heading)):
                        groups[child.tag, child.marks[:1]].append(child)
            yield from (group for group in groups.values() if len(group) > 1)

    def _rest_of_items(self, kept: set[Block]) -> Iterator[Block]:
        for group in self._groups():
            items = [blocks for blocks in map(self._within, group) if len(blocks) > 1]
            # A copy for narrow screens is no second item.
            items = list({tuple(b.text for b in item): item for item in items[::-1]}.values())[::-1]
            shown = [blocks for blocks in items if _is_kept(blocks, kept)]
            if len(shown) < 2 or len(shown) * 2 <= len(items):
                continue
            # Items are built alike, which the rows of a page's layout are not.
            shapes = [{(b.element.path, b.element.marks[:1]) for b in blocks} for blocks in shown]
            if sum(len(shape & shapes[0]) > 1 for shape in shapes[1:]) * 2 < len(shown) - 1:
                continue
            if self._is_teaser(shown[0]):
                continue
            signs = ({s for b in kept.intersection(item) for s in self._signs(b)} for item in shown)
            usual = set.intersection(*signs)
            for blocks in shown:
                yield from (block for block in blocks if self._signs(block) <= usual)

    def _is_teaser(self, item: list[Block]) -> bool:
        """Whether it stands beside a long text, or leads away from a product's own page."""
        features = self._features[item[0]]
        is_by_product = "other_product" in features and any(block.linked for block in item)
        return is_by_product or features["outside_article"] > 0.5

    def _signs(self, block: Block) -> set[str]:
        """What says that it is a button or the like, and none of its item's values."""
        features = self._features[block]
        signs = {name for name in _NO_VALUES.intersection(features) if features[name]}
        if features["is_repeated"] and block.linked == block.length:
            signs.add("is_repeated")
        return signs

    def _dates_of_runs(self, kept: set[Block]) -> Iterator[Block]:
        """Dates that head items, or follow their titles, with no element round each item."""
        blocks = self._page.blocks
        alike: defaultdict[object, list[Block]] = defaultdict(list)
        for before, block, after in zip(blocks, blocks[1:], [*blocks[2:], None], strict=False):
            element = block.element
            if "named_byline" in self._features[block] and is_named_date(element):
                is_titled = before in kept and before.element.tag in HEADINGS
                if (after in kept or is_titled) and not self._signs(block):
                    alike[element.path, element.marks].append(block)
        for dates in alike.values():
            yield from dates if len(dates) > 1 else ()

    def _repeats(self, kept: set[Block]) -> Iterator[Block]:
        """A value that many items share, such as a hall, is kept for all if it is for most."""
        alike: defaultdict[object, list[Block]] = defaultdict(list)
        for block in self._blocks:
            if self._features[block]["is_repeated"] and not self._signs(block):
                alike[block.element.path, block.text].append(block)
        for blocks in alike.values():
            yield from blocks if len(kept.intersection(blocks)) * 3 > len(blocks) * 2 else ()

    def _rest_of_posts(self, kept: set[Block]) -> Iterator[Block]:
        """A text without its author's name would read as that of the post before it."""
        page, thread = self._page, self._page.thread
        assert thread is not None
        texts = {(b.element.path, b.element.marks[:1]) for b in kept if not b.linked}
        for post in thread.posts:
            for block in self._within(post):
                element = block.element
                is_text = (element.path, element.marks[:1]) in texts and not self._signs(block)
                is_text = is_text and block.linked * 2 < block.length
                if is_text and "named_byline" not in self._features[block]:
                    yield block
        in_posts = {block for post in thread.posts for block in self._within(post)}
        by_element = {block.element: block for block in page.blocks}
        for name in thread.authors:
            line = by_element.get(page.owners[name.index])
            if line and (line in in_posts or FRAME_PARTS.isdisjoint(self._features[line])):
                yield line


def _is_kept(item: list[Block], kept: set[Block]) -> bool:
    """Whether its title is kept, or much of its text."""
    shown = kept.intersection(item)
    is_much = sum(block.length for block in shown) * 4 > sum(block.length for block in item)
    return is_much or any(block.element.tag in HEADINGS for block in shown)
