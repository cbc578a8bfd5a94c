"""Says which parts of a page each element is in: a menu, comments, a teaser, the text itself."""

import re
from collections import defaultdict
from functools import lru_cache

from gleanery.core.word_lists import words_in
from gleanery.extract.content.blocks import BlockPage, Sums
from gleanery.extract.content.wording import WORDS, compile_phrases
from gleanery.html.sections import RELATED_HEADING, section_under
from gleanery.html.tree import HEADINGS, Element, split_words

_PART_OF_WORD = {word: part for part, words in WORDS["names"].items() for word in words_in(words)}
_WORK, _BODY, _MODIFIERS = (words_in(WORDS["markup"][k]) for k in ("work", "body", "modifiers"))
_CLOSING_HEADING = compile_phrases("closing_headings")
_PART_OF_TAG = {
    **{tag: f"in_{tag}" for tag in ("nav", "footer", "header", "aside", "form", "blockquote")},
    **dict.fromkeys(("button", "label"), "in_button"),
    "dialog": "named_overlay",
    "figcaption": "named_caption",
    "details": "named_text",
}
FRAME_PARTS = frozenset(
    """outside_main in_nav in_footer in_aside in_closing_section named_menu named_footer
    named_consent named_overlay named_comments""".split()
)
"""The parts that surround a page's content."""
BOILERPLATE_PARTS = FRAME_PARTS | frozenset(
    """in_header in_form in_button in_sign_up named_sidebar named_related named_reviews named_share
    named_promotion named_byline named_contents named_control""".split()
)
"""Those, and the parts that are strewn through it."""
APPENDED_PARTS = frozenset(("named_comments", "named_reviews", "named_related"))
"""The sections that follow a text, and would be taken for more of it without their headings."""
_TEXT_PARTS = frozenset(("named_body", "named_text", "in_blockquote"))
_SMALL_PARTS = frozenset(("named_byline", "named_control", "named_caption", "named_share"))
_UTILITY_CLASS = re.compile(r"[:\[/]")
_WRAPPER_SHARE = 0.7
"""An element with this share of the page's running text is a wrapper, whatever it is called."""
_MAX_SMALL_PART = 1200
_MAX_SIGN_UP = 600
_MAX_SECTIONS = 200
_MAX_CARD_LENGTH = 900
_MIN_CARDS = 3


class PageParts:
    def __init__(self, page: BlockPage) -> None:
        self._page = page
        self.is_thread = page.thread is not None
        self._mains = [e for e in page.elements if _is_main(e) and e.length > 100]
        self._marks: defaultdict[Element, set[str]] = defaultdict(set)
        self.lists = _find_lists(page)
        """The groups of cards."""
        marked = {
            "in_closing_section": _find_closing_sections(page),
            "in_sign_up": _find_sign_ups(page),
            "in_card": {card for cards in self.lists for card in cards},
        }
        for part, elements in marked.items():
            for element in elements:
                self._marks[element].add(part)
        self._parts = [frozenset({"outside_main"} if self._mains else ())]
        for element in page.elements[1:]:
            assert element.parent is not None
            outer = self._parts[element.parent.index]
            self._parts.append(self._inherit(element, outer) if element.length else outer)

    def of(self, element: Element) -> frozenset[str]:
        """The parts that it is in, as names of features."""
        return self._parts[element.index]

    def _inherit(self, element: Element, outer: frozenset[str]) -> frozenset[str]:
        page, get = self._page, element.attributes.get
        own = _named_parts(element.tag, get("class"), get("id"), get("role"), get("itemprop"))
        if element.tag == "section" and get("id"):
            by_id = _named_parts("div", "", get("id"), "", "") & APPENDED_PARTS
            own |= by_id if by_id and _is_appended(page, element) else set()
        if page.heading and element.contains(page.heading):
            own &= _TEXT_PARTS
        else:
            own = self._credible(element, own, outer) if own else own
            own = own.union(self._marks[element]) if element in self._marks else own
        if _is_main(element):
            outer -= {"outside_main"}
        if "named_body" in own and self.is_thread:  # a post's wrappers are named for its author
            outer -= _SMALL_PARTS
        return outer | own if own else outer

    def _fills(self, element: Element, main: Element) -> bool:
        return main.contains(element) and element.length > _WRAPPER_SHARE * main.length

    def _credible(
        self, element: Element, named: frozenset[str], outer: frozenset[str]
    ) -> frozenset[str]:
        """Those of the parts that it is named as which fit what it holds."""
        page = self._page
        if "named_comments" not in named and any(self._fills(element, m) for m in self._mains[:3]):
            return named & _TEXT_PARTS
        if element.length > _MAX_SMALL_PART:
            is_most = page.prose.of(element) > _WRAPPER_SHARE * page.prose.total
            is_most = is_most and element.length > 0.3 * page.lengths.total
            is_apart = "outside_main" in outer and not any(map(element.contains, self._mains))
            is_foreign = "named_consent" in named or ("named_comments" in named and page.heading)
            if is_most and not (is_apart or is_foreign):
                named &= _TEXT_PARTS
            named -= _SMALL_PARTS
        if "named_menu" in named and not page.links.of(element) and element.leaf_count > 2:
            named -= {"named_menu"}  # with no links, it may be a restaurant's
        if "in_button" in named and element.text.endswith(("?", "？")):  # it unfolds an answer
            return frozenset({"named_text"})
        if self.is_thread and "named_comments" in named:
            return named - {"named_comments"}
        return named


@lru_cache(maxsize=8192)
def _named_parts(tag: str, *attributes: str | None) -> frozenset[str]:
    parts = {_PART_OF_TAG[tag]} if tag in _PART_OF_TAG else set()
    classes, identifier, role, itemprop = (value or "" for value in attributes)
    # The id of a section or a heading is often its title, which says nothing of its role.
    is_title = tag in HEADINGS or len(split_words(identifier[:200])) > 3
    is_title = is_title or (tag == "section" and not classes) or classes == "section"
    for name in f"{classes[:400]} {'' if is_title else identifier} {role} {itemprop}".split():
        words = split_words(name)
        if not words or words[0] in _MODIFIERS or _UTILITY_CLASS.search(name):
            continue
        if "with" in words or "has" in words or "no" in words:
            continue
        named = {_PART_OF_WORD[word] for word in words if word in _PART_OF_WORD}
        if not named and not _WORK.isdisjoint(words) and not _BODY.isdisjoint(words):
            named = {"named_body"}
        if named == {"named_footer"} and words[0] in ("post", "entry", "article", "node"):
            named = {"named_byline"}
        parts |= named
    return frozenset(parts)


def _is_main(element: Element) -> bool:
    return element.tag == "main" or element.attributes.get("role") == "main"


def _is_appended(page: BlockPage, section: Element) -> bool:
    """Whether a section's id says its role, where in a manual it would only repeat its heading."""
    around = page.heading.ancestors() if page.heading else ()
    article = next((e for e in around if e.tag == "article"), None)
    if article and not article.contains(section):
        return True
    within = page.elements[section.index : min(section.end, section.index + 5) + 1]
    title = next((e.text for e in within if e.tag in HEADINGS), "")
    is_counted = re.search(r"^\d+ |\(\d+\)", title) is not None
    return is_counted or not set(split_words(section.get("id"))) <= set(split_words(title))


def _find_closing_sections(page: BlockPage) -> set[Element]:
    """What stands under headings such as "Related posts" and "Leave a comment"."""
    found: set[Element] = set()
    headings = [b for b in page.blocks if b.element.tag in HEADINGS and b.length < 80]
    for block in headings[:_MAX_SECTIONS]:
        text = block.text.lstrip("0123456789 ")
        is_closing = _CLOSING_HEADING.match(text) or RELATED_HEADING.search(text)
        if is_closing and block.element is not page.heading:
            section = section_under(block.element)
            # Paragraphs are the page's own, as under "Related work" or after a box of contents.
            paragraphs = (e for e in section if e.tag in ("p", "pre") and page.link_share(e) < 0.5)
            is_text = sum(e.length for e in paragraphs) * 3 > sum(e.length for e in section)
            is_endless = sum(map(page.prose.of, section)) > max(page.prose.total / 2, 1000)
            if not is_text:
                found.update(section[:1] if is_endless else section)
    return found


def _find_sign_ups(page: BlockPage) -> set[Element]:
    """The boxes round fields that ask for an e-mail address."""
    found = set()
    for element in page.elements:
        if element.tag == "input" and "email" in f"{element.get('type')} {element.get('name')}":
            while element.parent and element.parent.length < _MAX_SIGN_UP:
                if page.heading and element.parent.contains(page.heading):
                    break
                element = element.parent
            if element.parent:
                found.add(element)
    return found


def _find_lists(page: BlockPage) -> list[list[Element]]:
    """Groups of like siblings that each hold a link and little else, as teasers and products do."""
    blocks = Sums(page, [1] * len(page.blocks))
    titles = Sums(page, [b.linked > 0.8 * b.length and not b.jumps for b in page.blocks])
    lists = []
    for element in page.elements:
        if len(element.children) < _MIN_CARDS or titles.of(element) < _MIN_CARDS:
            continue
        groups: defaultdict[object, list[Element]] = defaultdict(list)
        for child in element.children:
            is_small = child.length < _MAX_CARD_LENGTH and not page.is_in_table(child)
            if is_small and titles.of(child) and (blocks.of(child) > 1 or child.tag == "a"):
                groups[child.tag, child.marks[:1]].append(child)
        lists += [cards for cards in groups.values() if len(cards) >= _MIN_CARDS]
    return lists
