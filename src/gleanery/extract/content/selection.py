"""Chooses the blocks that are a page's main content.

Each block is scored by itself, and again among its neighbours. A few rules then keep the text
whole, since a gap in it is worse than a stray line.
"""

from collections import defaultdict
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

from gleanery.extract.content.blocks import Block, BlockPage
from gleanery.extract.content.features import BlockFeatures, add_context, describe_blocks
from gleanery.extract.content.items import Items
from gleanery.extract.content.parts import APPENDED_PARTS, BOILERPLATE_PARTS, FRAME_PARTS, PageParts
from gleanery.extract.weights import LinearModel
from gleanery.html.sections import section_under
from gleanery.html.tree import HEADINGS, Element

_THRESHOLD = 0.35
_SIGNS_OF_BOILERPLATE = ("is_stock_phrase", "is_about_site", "was_seen", "is_hidden", "in_card")
_SHORT_PAGE = 1500
_LEAST_SHARE = 0.4
_LEAST_TEXT = 40
_MAX_LINK_SHARE = 0.5


class ContentModels(NamedTuple):
    alone: LinearModel
    in_context: LinearModel


@cache
def _load_models() -> ContentModels:
    files = ("block_weights.toml", "context_weights.toml")
    return ContentModels(*(LinearModel.load(__package__, name) for name in files))


def select_blocks(
    page: BlockPage, parts: PageParts, models: ContentModels | None = None
) -> list[Block]:
    """In the page's order. Empty only if the page has no text."""
    if not page.blocks:
        return []
    models = models or _load_models()
    described = describe_blocks(page, parts)
    add_context(page, described, list(map(models.alone.probability, described)))
    features = dict(zip(page.blocks, described, strict=True))
    scores = {block: models.in_context.probability(features[block]) for block in page.blocks}
    text = [block for block in page.blocks if block.element is not page.heading] or page.blocks
    central = [block for block in text if FRAME_PARTS.isdisjoint(features[block])]
    threshold = _find_threshold(central or text, scores)
    kept = {block for block in page.blocks if scores[block] >= threshold}
    kept = {block for block in kept if not _is_ruled_out(block, features[block])} or kept
    plain = [block for block in page.blocks if _is_plain(features[block])]
    if sum(block.length for block in central) < _SHORT_PAGE:
        kept.update(b for b in plain if b.linked < _MAX_LINK_SHARE * b.length)
    kept.update(_find_gaps(page, plain, kept, features))
    kept.update(_rest_of_tables_and_lists(page, kept, features))
    kept.update(_rest_of_cards(page, parts, kept, features))
    kept.update(Items(page, features).find_rest(kept))
    for section in _appended_sections(page, features):
        _keep_or_drop(section, kept, scores)
    if title := next((block for block in page.blocks if block.element is page.heading), None):
        kept = {b for b in kept if b.text != title.text or b.element.tag not in HEADINGS} | {title}
    return _with_fitting_headings(page, kept, set(plain))


def _find_threshold(central: list[Block], scores: dict[Block, float]) -> float:
    """It is lowered on a page with little that is sure, where the best that it has will do."""
    ranked = sorted(central, key=scores.__getitem__, reverse=True)
    wanted = min(sum(block.length for block in central) * _LEAST_SHARE, _SHORT_PAGE)
    lengths = accumulate(block.length for block in ranked)
    last = next(block for block, length in zip(ranked, lengths, strict=True) if length >= wanted)
    return min(_THRESHOLD, scores[ranked[0]] / 2, scores[last])


def _is_ruled_out(block: Block, features: BlockFeatures) -> bool:
    if features.get("beside_posts") and "named_byline" in features:  # a member's rank and counts
        return not (block.linked or block.prose)
    if "in_sign_up" in features and features["first_score"] < 0.8:
        return True
    is_logo = "in_header" in features and bool(features.get("before_title"))
    is_menu = (
        is_logo
        or "in_nav" in features
        or (bool(features["is_link_run"]) and not features["in_core"])
    )
    return is_menu and block.linked > 0


def _is_plain(features: BlockFeatures) -> bool:
    """Whether nothing in the block's words or markup speaks against it."""
    is_marked = any(map(features.get, _SIGNS_OF_BOILERPLATE)) or features["jump_links"] > 0.5
    return not is_marked and BOILERPLATE_PARTS.isdisjoint(features)


def _find_gaps(
    page: BlockPage, plain: list[Block], kept: set[Block], features: dict[Block, BlockFeatures]
) -> list[Block]:
    """The plain paragraphs, lists and tables that stand in the text, or beside what is kept."""
    prose = [block.element for block in page.blocks if block in kept and block.prose]
    texts = {element.parent for element in prose if element.tag == "p"}
    gaps = []
    for block in plain:
        unit = page.units[block.element.index] or block.element
        is_text = unit.tag in ("p", "pre", "ul", "ol", "dl", "table", "blockquote")
        is_beside = is_text and not texts.isdisjoint(_holders(unit))
        if features[block]["in_core"] and (is_beside or block.prose):
            gaps.append(block)
    return gaps


def _holders(element: Element) -> list[Element]:
    """Its parent, and the parents of the wrappers that hold nothing else."""
    holders = []
    for holder in element.with_ancestors(4)[1:]:
        holders.append(holder)
        if holder.length > element.length:
            break
    return holders


def _rest_of_tables_and_lists(
    page: BlockPage, kept: set[Block], features: dict[Block, BlockFeatures]
) -> list[Block]:
    """A table or a list of which much is kept loses no row, unless markup sets that apart."""
    members: defaultdict[Element, list[Block]] = defaultdict(list)
    for block in page.blocks:
        if unit := page.units[block.element.index]:
            members[unit].append(block)
    rest = []
    for unit, blocks in members.items():
        shown = [block for block in blocks if block in kept]
        if sum(block.length for block in shown) * 3 > page.lengths.of(unit):
            usual = {name for block in shown for name in features[block]}
            apart = BOILERPLATE_PARTS - usual
            for block in blocks:
                is_item = block.element.tag in ("li", "dt", "dd", "p")
                if unit.tag == "table" or (is_item and apart.isdisjoint(features[block])):
                    rest.append(block)
    return rest


def _rest_of_cards(
    page: BlockPage, parts: PageParts, kept: set[Block], features: dict[Block, BlockFeatures]
) -> list[Block]:
    """If most of a list's cards are kept, each keeps its title and its price."""
    by_element = {block.element: block for block in page.blocks}
    rest = []
    for cards in parts.lists:
        within = (page.document.tree.within(card) for card in cards)
        blocks = [[by_element[e] for e in elements if e in by_element] for elements in within]
        if sum(not kept.isdisjoint(own) for own in blocks) * 2 > len(cards):
            for own in blocks:
                linked = [block for block in own if block.linked]
                rest += sorted(linked, key=lambda block: block.linked)[-1:]
                rest += [block for block in own if features[block]["is_price"]][:1]
    return rest


def _appended_sections(page: BlockPage, features: dict[Block, BlockFeatures]) -> list[list[Block]]:
    """The runs of comments, reviews or teasers that have a heading, each from that heading on."""
    sections, before = [], None
    runs = groupby(page.blocks, lambda block: not APPENDED_PARTS.isdisjoint(features[block]))
    for is_appended, run in runs:
        blocks = list(run)
        if is_appended and before and blocks[0].element.tag not in HEADINGS:
            is_heading = before.element.tag in HEADINGS and before.element is not page.heading
            if is_heading and not before.linked:
                if section_under(before.element)[-1].end <= blocks[-1].element.end + 5:
                    blocks.insert(0, before)
        if is_appended and blocks[0].element.tag in HEADINGS and len(blocks) > 1:
            sections.append(blocks)
        before = blocks[-1]
    return sections


def _keep_or_drop(section: list[Block], kept: set[Block], scores: dict[Block, float]) -> None:
    """It stays with its heading if it scores as content or is all there is. Else all of it goes."""
    if kept.isdisjoint(section[1:]):
        return
    sure = sum(block.length for block in section if scores[block] >= _THRESHOLD)
    own = set(section)
    others = (b.length for b in kept if b not in own and b.element.tag not in HEADINGS)
    is_all = all(length < _LEAST_TEXT for length in accumulate(others))
    if is_all or sure * 2 > sum(block.length for block in section):
        kept.add(section[0])
    else:
        kept.difference_update(section)


def _with_fitting_headings(page: BlockPage, kept: set[Block], plain: set[Block]) -> list[Block]:
    """A heading stays with its section, and goes if that had text and all of it has gone."""
    chosen: list[Block] = []
    # By rank, whether any text stands in the section that such a heading would open here.
    has_text, has_kept = dict.fromkeys(HEADINGS, False), dict.fromkeys(HEADINGS, False)
    is_next_kept, title = False, page.heading and page.heading.text
    for block in reversed(page.blocks):
        tag, is_kept = block.element.tag, block in kept
        if tag in HEADINGS and not block.linked and block.element is not page.heading:
            if is_next_kept and (block in plain or _heads(block.element, chosen[-1].element)):
                is_kept = is_kept or block.text != title
            elif has_text[tag] and not has_kept[tag] and block not in plain:
                is_kept = False
            elif not chosen and block.length < 60:
                is_kept = is_kept and not has_text[tag]
        for rank in HEADINGS:
            is_within = tag not in HEADINGS or rank < tag
            has_text[rank], has_kept[rank] = is_within, is_within and (has_kept[rank] or is_kept)
        if is_next_kept := is_kept:
            chosen.append(block)
    return chosen[::-1] or [block for block in page.blocks if block in kept]


def _heads(heading: Element, text: Element) -> bool:
    """Whether the heading opens a box of its own, in which the text stands."""
    box = heading.parent
    return box is not None and box.first_leaf == heading.first_leaf and box.contains(text)
