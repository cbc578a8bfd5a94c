"""Names for columns: from table headers, labels, the markup, and the kind of their values."""

import re
import unicodedata
from collections import Counter

from gleanery.core.text import WORD
from gleanery.extract.listing.columns import Column
from gleanery.extract.listing.slots import link_shape
from gleanery.html.regions import words_of
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import Element

VOCABULARY = {
    "author": "author authors byline by user username hnuser poster creator writer autor auteur",
    "description": "description desc summary snippet excerpt abstract teaser intro blurb",
    "price": "price prix preis precio prezzo prijs cena preco цена",
    "date": "date datum fecha published pubdate posted timestamp дата 日期",
    "company": "company employer organization organisation",
    "location": "location locality city place",
    "category": "category categories cat",
    "comments": "comments comment",
    "replies": "replies reply",
    "rating": "rating stars",
    "reviews": "reviews",
    "availability": "availability stock",
    "tags": "tags tag",
    **{name: name for name in "artist venue brand address phone email salary sku year".split()},
    **{
        name: name for name in "badge views votes points rank status time duration subtitle".split()
    },
}
MEANINGS = {word: name for name, words in VOCABULARY.items() for word in words.split()}
FORMER_WORDS = frozenset(
    """old was original strike strikethrough before compare rrp msrp former alter uvp statt
    ancien antes""".split()
)
# Words that speak of layout, and so make no name.
LAYOUT_WORDS = frozenset(
    """item items card row col cell column field value text txt content inner outer wrap
    wrapper container box block body left right top bottom center small large big medium
    xs sm md lg xl bold muted pull flex grid inline hidden visible d m p mt mb ml mr ms
    me mx my pt pb pl pr px py w h font color gray grey primary secondary span div link
    js css a b c s u l info meta data itemprop testid test qa hook list entry post
    product result search views details base size normal light dark nowrap truncate
    align justify semibold is td section children ellipsis offscreen spacing mini icon
    icons fa""".split()
)
_MAX_NAME_WORDS = 5


def name_columns(columns: list[Column], title: Column | None, link: Column | None) -> None:
    """Give each column a distinct name. Among rivals the fullest column gets the plain one."""
    taken: Counter[str] = Counter(["title", "link", "currency"])
    for column, name in ((title, "title"), (link, "link")):
        if column is not None:
            column.name = name
    others = [column for column in columns if column not in (title, link)]
    guesses = {column: _guess(column) for column in others if column.attribute != "href"}
    for column, names in guesses.items():
        if _is_beside_current_price(column, others):
            names[:] = [f"old_{names[0]}"]
    ranked = sorted(guesses, key=lambda c: (not c.header, -round(len(c.values) ** 0.5)))
    for column in ranked:
        column.name = _free(guesses[column], taken)
    for kind, test in (("price", _is_price), ("date", _is_date)):
        unheaded = (c for c in ranked if test(c) and not c.header)
        if not taken[kind] and (first := next(unheaded, None)):
            first.name = _free([kind], taken)
    for column in others:
        if column.attribute == "href":
            texts = (c for c in columns if c.name and c.slot in column.slot.lineage()[:2])
            stem = next((c.name for c in texts if not c.is_url), _slug(column.header) or "other")
            column.name = _free([f"{stem}_link"], taken)


def name_in_markup(column: Column, depth: int = 3) -> str | None:
    """The common field that the element's classes, or those of a near holder, speak of."""
    for words in column.words[: max(1, min(depth, column.slot.depth))]:
        if words[:2] == ("views", "field"):  # Drupal's prefix for every field
            words = words[2:]
        if name := next((MEANINGS[word] for word in reversed(words) if word in MEANINGS), None):
            return name
    return None


def is_former_price(column: Column) -> bool:
    said = [*column.words[:3], words_of(column.label)]
    is_struck = column.within(*STRUCK_TAGS) or column.slot.share(_is_lined_through) == 1
    return is_struck or any(map(FORMER_WORDS.intersection, said))


def _is_lined_through(element: Element) -> bool:
    return "line-through" in element.get("style") + element.get("class")


def _is_price(column: Column) -> bool:
    return column.holds_prices and not is_former_price(column)


def _is_beside_current_price(column: Column, columns: list[Column]) -> bool:
    """Whether it is a former price in a table, whose header names the price that is asked now."""
    if not (column.header and _holds_amounts(column) and is_former_price(column)):
        return False
    says_price = MEANINGS.get(_slug(column.header)) == "price"
    beside = (c for c in columns if c.header == column.header or (says_price and c.holds_prices))
    return any(_holds_amounts(other) and not is_former_price(other) for other in beside)


def _holds_amounts(column: Column) -> bool:
    """A table may state its currency once, and leave it out of the cells."""
    return column.holds_prices or column.format.type == "number"


def _is_date(column: Column) -> bool:
    return column.format.type == "date"


def _guess(column: Column) -> list[str]:
    """Names that would suit the column, best first."""
    kind = column.format
    if column.attribute == "src":
        return ["images" if column.multiple else "image", *_from_markup(column)]
    names = [_slug(column.header), _slug(column.label)]
    if column.label and not column.header:
        words = names[1].split("_")
        if words[-1] in ("by", "von", "par", "por", "door"):
            names[1] = "author"
        elif names[1] in ("at", "in", "on", "from"):
            names[1] = ""
        names.insert(0, MEANINGS.get(names[1], ""))
    if kind.type == "number" and not column.header and name_in_markup(column, 1) == "rating":
        names.insert(0, "rating")
    if column.holds_prices:
        names.insert(1 if column.header else 0, "old_price" if is_former_price(column) else "price")
    elif re.search("star|ster|étoi|estr|stel|rate", kind.unit or ""):
        names.append("rating")
    elif kind.type == "date":
        names.append("date")
    elif kind.unit:
        units = Counter(_slug(re.sub(r"[\d.,]+[kKM]?", "", text)) for text in column.texts)
        names.append(max(units, key=lambda unit: (unit.endswith("s"), units[unit])))
    spoken = name_in_markup(column)
    counts = spoken in ("comments", "replies", "reviews", "views", "votes", "points")
    if (
        spoken
        and (not counts or kind.type == "number")
        and (spoken != "price" or column.length < 25)
    ):
        names.append(spoken)
    if kind.type == "string" and not column.multiple:
        if all(re.match(r"https?://|www\.", text) for text in column.texts):
            names.append("display_url")
        elif column.length >= 60:
            names.append("description")
    if link := column.slot.elements[0].link:  # an address such as /category/oils says what it is
        names += [MEANINGS.get(word, "") for word in words_of(link_shape(link))]
    names += _from_markup(column)
    fallback = "tags" if column.multiple else "text" if kind.type == "string" else kind.type
    return [*filter(None, names), fallback]


def _from_markup(column: Column) -> list[str]:
    names = []
    for slot in column.slot.lineage()[: max(1, min(3, column.slot.depth))]:
        for mark in sorted(slot.marks, key=lambda mark: mark[0] != "[") if slot.depth else ():
            words = [
                word for word in words_of(mark.rpartition("__")[2]) if word not in LAYOUT_WORDS
            ]
            if words and not re.search(r"\d", mark) and all(len(word) > 1 for word in words):
                names.append("_".join(words[-2:]))
    return names


def _slug(text: str) -> str:
    words = WORD.findall(unicodedata.normalize("NFKC", text.replace("%", " percent ")))
    return "_".join(words[:_MAX_NAME_WORDS]).lower()


def _free(names: list[str], taken: Counter[str]) -> str:
    specific = names[:-1] or names
    name = next((name for name in specific if not taken[name]), specific[0])
    taken[name] += 1
    return name if taken[name] == 1 else _free([f"{name}_{taken[name]}"], taken)
