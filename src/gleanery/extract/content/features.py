"""Describes each block of a page: first by itself, then by the first scores of those around it."""

import re
from collections import Counter, defaultdict
from functools import cache
from math import log

from gleanery.core.word_lists import phrase_pattern, words_in
from gleanery.extract.content.blocks import SCALES, Block, BlockPage, Sums
from gleanery.extract.content.parts import FRAME_PARTS, PageParts
from gleanery.extract.content.wording import WORDS, compile_phrases
from gleanery.html.tree import HEADINGS, Element

BlockFeatures = dict[str, float]

_STOCK_PHRASE = compile_phrases("stock_phrases")
_SITE_TOPIC = re.compile(phrase_pattern(words_in(WORDS["site_topics"])))
_POLICY = compile_phrases("policies")
_SENTENCE_END = tuple('.!?。！？।:”"')
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?(?:[€円]|kr\b|zł)")
_PRODUCT_URL = re.compile(r"/(?:products?|produkte?|produits?|dp|itm|item)/[^/]")
_KIND_OF_TAG = {
    **dict.fromkeys(HEADINGS, "is_heading"),
    **dict.fromkeys(("li", "dt", "dd"), "is_list_item"),
    **dict.fromkeys(("td", "th"), "is_cell"),
    "p": "is_paragraph",
    "pre": "is_code",
}
_FULL_ARTICLE = 2500


def describe_blocks(page: BlockPage, parts: PageParts) -> list[BlockFeatures]:
    """What each block's text, markup and place say."""
    listed, list_share = _find_main_list(page, parts)
    is_policy = bool(page.heading and _POLICY.search(page.heading.text))
    is_product = _is_product(page)
    counts = Counter(block.text for block in page.blocks)
    prose_by_path: defaultdict[int, int] = defaultdict(int)
    for block in page.blocks:
        prose_by_path[block.element.path] += block.prose
    all_prose, heading = page.prose.total or 1, page.heading

    @cache
    def describe_surroundings(holders: tuple[Element, ...]) -> BlockFeatures:
        found = {}
        for scale, holder in zip(SCALES, holders, strict=True):
            found[f"{scale}_links"] = page.link_share(holder)
            found[f"{scale}_prose"] = page.prose.of(holder) / (page.lengths.of(holder) or 1)
        return found

    seen: set[str] = set()
    described = []
    for block in page.blocks:
        element = block.element
        features = _describe_text(block) | dict.fromkeys(parts.of(element), 1.0)
        is_listed = element.index in listed and not is_product
        features["in_main_list"] = is_listed * list_share
        features["beside_main_list"] = (not is_listed and not is_product) * list_share
        features["in_table"] = page.is_in_table(element)
        if is_product:
            features["other_product"] = "in_card" in features
            features["product_review"] = "named_reviews" in features
        if parts.is_thread:
            features["in_post"] = "named_body" in features or "named_text" in features
            features["beside_posts"] = not features["in_post"]
        features["is_about_site"] *= not is_policy
        features["is_repeated"] = counts[block.text] > 1
        features["was_seen"] = block.text in seen and block.length > 30
        seen.add(block.text)
        features["path_prose"] = (prose_by_path[element.path] / all_prose) ** 0.5
        if heading:
            features["is_title"] = element is heading
            features["before_title"] = element.end < heading.index
        features.update(describe_surroundings(page.surroundings[element.index]))
        described.append(features)
    return described


def _describe_text(block: Block) -> BlockFeatures:
    text, length = block.text, block.length
    # "Share prices fell" and "Previous studies show" only begin like stock phrases.
    is_running = text.endswith(".") and not block.linked and text.count(" ") > 3
    features: BlockFeatures = {
        "length": log(min(length, 600) / 50),
        "links": block.linked / length,
        "is_link_run": block.linked == length and len(block.pieces) > 3,
        "jump_links": block.jumps / length,
        "is_sentence": text.endswith(_SENTENCE_END),
        "is_cut_short": text.endswith(("…", "...", "…]")),
        "is_stock_phrase": not is_running and length < 200 and bool(_STOCK_PHRASE.match(text)),
        "is_about_site": length < 400 and bool(_SITE_TOPIC.search(text.lower())),
        "is_price": length < 40 and bool(_PRICE.search(text)),
        "is_hidden": block.element.hidden,
    }
    if kind := _KIND_OF_TAG.get(block.element.tag):
        features[kind] = 1
    return features


def _find_main_list(page: BlockPage, parts: PageParts) -> tuple[set[int], float]:
    """The indexes of the elements in the largest list of cards, and how much of the page it is."""

    def is_central(element: Element) -> bool:
        return FRAME_PARTS.isdisjoint(parts.of(element))

    # A grid may be cut into rows, or by advertisements.
    alike: defaultdict[object, list[Element]] = defaultdict(list)
    for cards in parts.lists:
        if is_central(cards[0]):
            alike[cards[0].path, cards[0].marks[:1]] += cards
    cards = max(alike.values(), key=lambda cards: sum(c.length for c in cards), default=[])
    central = sum(block.length for block in page.blocks if is_central(block.element))
    share = sum(map(page.lengths.of, cards)) / (central or 1)
    return {at for card in cards for at in range(card.index, card.end + 1)}, min(share, 1)


def _is_product(page: BlockPage) -> bool:
    """Whether the page is about one thing for sale."""
    document = page.document
    is_stated = document.meta("og:type").lower() in ("product", "og:product", "product.item")
    return is_stated or _PRODUCT_URL.search(document.url) is not None


def add_context(page: BlockPage, described: list[BlockFeatures], scores: list[float]) -> None:
    """Add what the first `scores`, which are probabilities, say of each block's neighbourhood."""
    blocks = page.blocks
    good = Sums(page, [score * block.length for block, score in zip(blocks, scores, strict=True)])
    core, container = _best_container(page, good, 0.25), _best_container(page, good, 2)
    prose = sum(score * block.prose for block, score in zip(blocks, scores, strict=True))
    is_article = min(prose / _FULL_ARTICLE, 1)
    best = max(scores)
    before, after = _running_means(blocks, scores), _running_means(blocks[::-1], scores[::-1])[::-1]

    @cache
    def score_surroundings(holders: tuple[Element, ...]) -> BlockFeatures:
        scaled = zip(SCALES, holders, strict=True)
        return {f"{scale}_score": good.of(e) / (page.lengths.of(e) or 1) for scale, e in scaled}

    for at, (block, features) in enumerate(zip(blocks, described, strict=True)):
        element = block.element
        features["first_score"] = scores[at]
        features["best_score"] = best
        features["in_core"] = core.contains(element)
        features["in_container"] = container.contains(element)
        features["text_before"], features["text_after"] = before[at], after[at]
        features["text_on_both_sides"] = min(before[at], after[at])
        if "is_heading" in features:
            features["heads_text"] = after[at]
        features.update(score_surroundings(page.surroundings[element.index]))
        features["page_is_article"] = is_article
        features["outside_article"] = is_article * (not core.contains(element))
        features["card_by_article"] = is_article * features.get("in_card", 0)


def _best_container(page: BlockPage, good: Sums, recall_weight: float) -> Element:
    """The element with the most of the likely text and the least else, by a weighted F-score."""

    def score(element: Element) -> float:
        return good.of(element) / (recall_weight * good.total + page.lengths.of(element) + 1e-9)

    least = good.total / 5
    holders = (e for e in reversed(page.elements) if e.length >= least and e.tag != "p")
    return max(holders, key=score, default=page.elements[0])


def _running_means(blocks: list[Block], scores: list[float]) -> list[float]:
    """For each block, the mean score of the text before it, in which the nearest counts most."""
    means, mean = [], 0.0
    for block, score in zip(blocks, scores, strict=True):
        means.append(mean)
        mean += (score - mean) * (block.length + 15) / (block.length + 150)
    return means
