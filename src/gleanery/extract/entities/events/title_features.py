"""The features by which a span of text is judged as an event's title."""

import re
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote, urlsplit

from gleanery.extract.entities.events.wording import FIELD, PRICE, heads_a_list
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import (
    ROOMS,
    class_words,
    is_address,
    is_genre,
    is_venue_word,
    links_to_a_venue,
    name_key,
    normalize,
    word_pattern,
    word_set,
)
from gleanery.extract.weights import Features
from gleanery.html.tree import HEADINGS, Element

TITLE_CLASSES = word_set("title_classes")
_COMPOUND_TITLE_CLASS = re.compile(
    r"(?:event|ev|show|film|movie|item|list|main|band|artist)(?:title|titel|name)"
)
_PROMINENT = re.compile(r"\.(?:(?:font|fw)-(?:\w*bold|black)|text-\d?(?:xl|lg)|h[1-5]|bold|big)")
_BILLING_CLASSES = word_set("billing_classes")
_NON_TITLE_CLASSES = word_set("non_title_classes")
_TITLE_COLUMN = word_pattern("title_column")
_BY_LINE = re.compile(
    r"(?:with|w|feat|featuring|by|mit|avec|con|von|support|special guests?|presented by|plus"
    r"|curated by|directed by|regie|hosted by|at|in|im) .*|.* (?:presents?|prasentiert|presente)"
)
FONT_SIZE = re.compile(r"font-size: ?([\d]{1,3}(?:\.\d+)?) ?(px|pt|r?em|%)")
_PIXELS = {"px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "%": 0.16}
_LARGE_FONT = 21
_BOLD_STYLE = re.compile(r"font-weight: ?(?:bold|[6-9]00)")
_AFTER_QUOTATION = re.compile(r"[»”“\"],? (?:at|in|is|will|opens|im|bei|à|en)\b")
_TOWN = re.compile(r"[^,\d]{3,25}, [A-Z]{2,3}")
_WEB_ADDRESS = re.compile(r"https?://|www\.|\w@\w+\.")


class PageNames:
    """The names that the page gives to itself and to its site, as keys."""

    def __init__(self, page: TextPage) -> None:
        address = urlsplit(page.document.url)
        self._host = name_key((address.hostname or "").removeprefix("www.").rpartition(".")[0])
        self._site = name_key(page.document.meta("og:site_name")[:200])
        self._slug = name_key(unquote(address.path.rstrip("/").rpartition("/")[2][:200]))
        parts = [name_key(part) for part in page.title_parts]
        self._parts = parts if len(parts) > 1 else []

    def is_site(self, key: str) -> bool:
        is_host = len(key) > 4 and key in self._host and 2 * len(key) > len(self._host)
        return is_host or key == self._site

    def features(self, key: str) -> dict[str, float]:
        is_site, is_long = self.is_site(key), len(key) > 4
        # As a rule, the site's name comes last in a `<title>`.
        opens = is_long and bool(self._parts) and self._parts[0].startswith(key)
        return {
            "site_name": is_site,
            "opens_page_title": opens and not is_site,
            "in_page_title": not (is_site or opens) and key in self._parts[:-1],
            "in_page_address": is_long and self._slug.startswith(key[:40]) and not is_site,
        }

    def is_subject(self, key: str) -> bool:
        """Whether both the `<title>` and the address say that the page is about this."""
        return key in self._parts and self._slug.startswith(key[:12]) and not self.is_site(key)


def markup_features(page: TextPage, element: Element, text: str) -> dict[str, float]:
    room = 1.5 * len(text) + 45
    wrappers = [element, *(e for e in islice(element.ancestors(), 5) if e.length < room)]
    tags = {e.tag for e in wrappers}
    styles = " ".join([e.get("style") for e in wrappers if "style" in e.attributes])
    features: dict[str, float] = {}
    if ranks := tags.intersection(HEADINGS):
        features = {"heading": 1, "heading_rank": int(min(ranks)[1]) / 6}
        features["main_heading"] = page.heading in wrappers
    elif tags & {"b", "strong", "dt", "th"} or _BOLD_STYLE.search(styles):
        features["bold"] = 1
    elif tags & {"em", "i", "cite"}:
        features["italic"] = 1
    if not ranks and (size := FONT_SIZE.search(styles)):
        features["large_font"] = float(size[1]) * _PIXELS[size[2]] >= _LARGE_FONT
    if tags & {"button", "label", "figcaption", "small"}:
        features["minor_tag"] = 1
    if kind := _kind_of_class(wrappers):
        features[kind] = 1
    if element.cell and (head := _column_head(element.cell)):
        features["title_column" if _TITLE_COLUMN.search(head) else "other_column"] = 1
    if link := element.link:
        url = page.document.link(link.get("href"))
        slug, key = name_key(unquote(link.get("href")[-200:])), name_key(text)[:20]
        features["link_to_home"] = bool(url) and urlsplit(url)[2:4] == ("/", "")
        features["link" if link.length < room else "part_of_link"] = 1
        features["link_to_venue"] = links_to_a_venue(element)
        features["in_link_address"] = len(key) > 3 and key in slug
    return features


@lru_cache(maxsize=4096)  # halls, prices and genres recur
def wording_features(text: str) -> Features:
    key, count = normalize(text), text.count(" ") + 1
    return {
        "genre": is_genre(text),
        "heads_a_list": count < 8 and heads_a_list(text),
        "field_name": count < 4
        and bool(FIELD.fullmatch(key if text.isascii() else normalize(text.partition("：")[0]))),
        "price": bool(PRICE.search(text)),
        "address": is_address(text) or bool(_WEB_ADDRESS.search(text)),
        "town": bool(_TOWN.fullmatch(text)),
        "room": count < 8 and bool(ROOMS.fullmatch(key)),
        "venue_name": count < 4 and is_venue_word(key.rpartition(" ")[2]),
        "by_line": bool((text[0].islower() or count < 7) and _BY_LINE.fullmatch(key)),
        "list_of_names": text.count(", ") > 1,
        "sentence": (count > 7 and (text[-1] in ".…" or ". " in text)) or "。" in text,
        "round_a_quotation": count > 7 and bool(_AFTER_QUOTATION.search(text)),
        "lower_case": text[0].islower(),
        "excess_length": max(0, len(text) - 90) / 50,
    }


def _column_head(cell: Element) -> str:
    """The words above the cell, if its table opens with a row of labels."""
    table = next((e for e in islice(cell.ancestors(), 3) if e.tag == "table"), None)
    first = table.children[0] if table and table.children else None
    first = first.children[0] if first and first.tag != "tr" and first.children else first
    if not first or first is cell.parent or first.length > 120 or len(first.children) < cell.nth:
        return ""
    has_digits = any(map(str.isdigit, first.text))
    is_labels = _TITLE_COLUMN.search(normalize(first.text)) and not has_digits
    return normalize(first.children[cell.nth - 1].text) if is_labels else ""


def _kind_of_class(wrappers: list[Element]) -> str:
    """The innermost element with a known class decides."""
    kinds = (_kind_of_marks(e.marks, class_words(e)) for e in wrappers if e.marks)
    return next(filter(None, kinds), "")


@lru_cache(maxsize=4096)
def _kind_of_marks(marks: tuple[str, ...], words: tuple[str, ...]) -> str:
    names = {*words}
    own = {word for mark in marks[:4] for word in re.split(r"[\W_]+", mark.lower())[-2:]}
    is_naming = TITLE_CLASSES & names or any(map(_COMPOUND_TITLE_CLASS.fullmatch, own))
    if _NON_TITLE_CLASSES & own or (_NON_TITLE_CLASSES & names and not is_naming):
        return "other_class"
    if is_naming:
        return "title_class"
    if any(map(_PROMINENT.fullmatch, marks)):
        return "prominent_class"
    return "billing_class" if _BILLING_CLASSES & own else ""
