"""Chooses the column that is the items' title."""

import re
from collections.abc import Callable, Collection
from functools import cache
from itertools import chain, islice
from statistics import fmean

from gleanery.core.text import fold_key, fold_words
from gleanery.core.values.dates.words import vocabularies
from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.listing.choices import Choice, is_close, log_of
from gleanery.extract.listing.columns import ListColumn
from gleanery.extract.listing.item_links import is_action, is_side_link, match_slugs
from gleanery.extract.listing.slots import Slot
from gleanery.extract.weights import Features, LinearModel
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS

_MODEL = LinearModel.load(__package__, "title_weights.toml")
_WORDS = load_toml(__package__, "words.toml")
_TITLE_WORDS = words_in(_WORDS["title"])
_NAME_WORDS = words_in(_WORDS["name"])
_SUBJECT_WORDS = words_in(_WORDS["subject"])
_NOT_TITLE_WORDS = words_in(_WORDS["not_title"])
_ORGANISATION_WORDS = words_in(_WORDS["organisation"])
_ADDRESS_WORDS = words_in(_WORDS["address"])
_PROSE_WORDS = words_in(_WORDS["prose"])
_TELLING_WORDS = _TITLE_WORDS | _NOT_TITLE_WORDS | _ORGANISATION_WORDS
_JOB_WORDS = words_in(_WORDS["job_board"])
_OCCUPATIONS = words_in(_WORDS["occupation"])
_URL_TEXT = re.compile(r"(?:https?://|www\.)\S+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:/\S*)?|\S+@\S+")
_CODE = re.compile(r"(?:[^\W\d]{1,10}[.:#]{0,2} ){0,2}#?(?=\S*\d\S*\d)[A-Z\d][A-Za-z\d_./:()-]*")
_COUNT = re.compile(r"\(?\d[\d.,]*[kKM]? (?:[^\W\d]+ ){0,2}([^\W\d]+)\)?")
_LARGE_TYPE = re.compile(
    r"\.(?:(?:text|fs|size)-(?:lg|\d?xl|large|[1-5])|(?:\w+-)?h[1-6]|display-\d|(?:font|fw)-\w*(?:bold|medium))$"
)
_SMALL_TYPE = re.compile(
    r"\.(?:small|text-(?:xs|sm|small|muted|secondary|muted-foreground|\w+-[345]00)|uppercase|\w+-(?:overline|caption))$"
)
_ANY_GENDER = re.compile(r"\b(?:[mwfdx]/){2}[mwfdx]\b|\b(?:h/f|f/h|m/f|m/v)\b|all genders", re.I)
_NAME = r"[A-ZÀ-Þ][\w.'’-]*(?: [A-ZÀ-Þ][\w.'’-]*){1,2}"
_PEOPLE = re.compile(rf"{_NAME}, {_NAME}(?:,| and | & |$)")
_HOUR = re.compile(r"\d[:h]\d\d|\d ?[ap]m\b", re.I)
_LOGO = re.compile("logo|avatar", re.I)
_NAMING_ATTRIBUTES = ("alt", "title", "aria-label", "data-name", "data-title")
_SAMPLE_SIZE = 8
_INSPECTED_SLOTS = 80


def choose_title(
    document: Document,
    columns: list[ListColumn],
    item_count: int,
    known_titles: Collection[str] = (),
) -> Choice[ListColumn] | None:
    """`known_titles` are those that the page's structured data lists."""
    described = describe_titles(document, columns, item_count, known_titles)
    odds = {column: _MODEL.log_odds(features) for column, features in described.items()}
    best, *others = sorted(odds, key=odds.__getitem__, reverse=True)
    if best is None:
        return None
    close = (column for column in others if column and is_close("title", odds[best], odds[column]))
    return Choice(best, next((column for column in close if are_different(best, column)), None))


def describe_titles(
    document: Document,
    columns: list[ListColumn],
    item_count: int,
    known_titles: Collection[str] = (),
) -> dict[ListColumn | None, Features]:
    """The features of each column that could be the title. None stands for having no title."""
    texts = [
        column for column in columns if column.variety and not (column.is_url or column.stated)
    ]
    links = [column for column in columns if column.attribute == "href" and not column.multiple]
    own_links = [link for link in links if link.variety >= 0.8 and not is_side_link(link, links)]
    side_links = {link.slot for link in links if is_side_link(link, links)}
    headed = (column for column in texts if column.variety > 0.5 and column.format.type == "string")
    top_level = min(chain(*map(_heading_levels, headed)), default=0)
    has_name = any(_NAME_WORDS.intersection(column.class_words[0]) for column in texts)
    stated = _read_stated_names(texts[0]) if texts else {}
    is_job_board = _is_job_board(document, links)
    described: dict[ListColumn | None, Features] = {None: {"no_title": 1}}
    for position, column in enumerate(texts):
        is_text = column.format.type == "string"
        near_slots = (*column.slot.lineage, *column.slot.children)
        is_beside = not side_links.isdisjoint(near_slots) or column.multiple
        occupations = is_text and column.length < 80 and _share(column, _names_occupation) > 0.3
        described[column] = {
            "occupations_on_job_board": (occupations and is_job_board)
            or _share(column, _ANY_GENDER.search) > 0.5,
            "occupations_beside_name": occupations and has_name and not is_job_board,
            "other_text_with_prefix": any(_adds_prefix(column, other) for other in texts),
            "position": log_of(1 + 0.06 * position),
            "filled": log_of(len(column.values) / item_count),
            "linked": 0 if is_beside else _own_link_share(column),
            "leads_to_side_page": is_beside and _own_link_share(column) > 0,
            "in_slug": max((match_slugs(column, link) for link in own_links), default=0) * is_text,
            "in_attribute": is_text and column.attribute != "alt" and _stated_share(column, stated),
            "in_structured_data": _share(column, known_titles.__contains__),
            **_describe_values(column),
            **_describe_markup(column, top_level, is_job_board=is_job_board),
        }
    return described


def _describe_values(column: ListColumn) -> dict[str, float]:
    is_text = column.format.type == "string"
    joined = "".join(column.texts[: 2 * _SAMPLE_SIZE])
    letters = sum(map(str.isalpha, joined)) / len(joined)
    return {
        "varied": log_of(0.3 + 0.7 * column.variety),
        "too_short": -log_of(min(1.0, 0.25 + column.length / 30)),
        "too_long": -log_of(min(1.0, 150 / column.length)),
        "few_letters": -log_of(max(0.15, letters)) if is_text and letters < 0.5 else 0,
        "sentences": _share(column, lambda text: len(text) > 60 and text[-1] in ".…。"),
        "urls": _share(column, _URL_TEXT.fullmatch) > 0.5,
        "codes": is_text and _are_codes(column),
        "counts": is_text and _are_counts(column),
        "days": is_text and column.length <= 60 and _share(column, _is_day_or_time) > 0.7,
        "prices": is_text and column.holds_prices,
        "actions": _share(column, is_action) > 0.7,
        "lists_people": _share(column, _PEOPLE.match) > 0.6,
        "multiple": column.multiple,
        "alt_text": column.attribute == "alt",
    }


def _heading_levels(column: ListColumn) -> list[int]:
    return [HEADINGS.index(slot.tag) for slot in column.slot.lineage if slot.tag in HEADINGS]


def _describe_markup(column: ListColumn, top_level: int, *, is_job_board: bool) -> dict[str, float]:
    """`top_level` is that of the highest heading in the items."""
    slots = column.slot.lineage[: max(1, min(3, column.slot.depth))]
    marks = [mark for slot in slots for mark in slot.marks]
    levels = _heading_levels(column)
    near = [set(words) for words in column.near_class_words()]
    in_classes = _TITLE_WORDS.intersection(chain(*near))
    # A holder of many texts is not named for any one of them.
    own = (
        words
        for words, slot in zip(near, slots, strict=True)
        if slot is slots[0] or _holds_one_text(slot)
    )
    nearest = next((words for words in own if words & _TELLING_WORDS), set())
    caption = set(re.findall(r"\w+", f"{column.header} {column.label}".lower()))
    # In a list of `.company` items, `.company-name` is the title.
    of_item = set(column.class_words[-1]) if column.slot.depth and nearest & _TITLE_WORDS else set()
    said = nearest - of_item | caption
    is_organisation = bool(said & _ORGANISATION_WORDS)
    is_other = bool(said & _NOT_TITLE_WORDS) or (is_organisation and is_job_board)
    is_prose = bool(near[0].union(caption) & _PROSE_WORDS)
    is_captioned = bool(caption & _TITLE_WORDS) and not caption & _ORGANISATION_WORDS
    is_subject = (
        bool(caption & (_SUBJECT_WORDS | _ORGANISATION_WORDS)) and not is_other and not is_captioned
    )
    is_typed = column.format.type != "string"
    return {
        "heading": bool(levels),
        "heading_level": levels[0] if levels else 0,
        "lower_heading": bool(levels) and levels[0] > top_level,
        "bold": column.is_within("b", "strong", "th", "dt"),
        "large_type": any(map(_LARGE_TYPE.match, marks)),
        "small_type": column.is_within("small") or any(map(_SMALL_TYPE.match, slots[0].marks)),
        "hidden": column.slot.share(lambda element: element.hidden) > 0.5,
        "class_says_title": bool(in_classes - _NAME_WORDS),
        "class_says_only_name": bool(in_classes) and in_classes <= _NAME_WORDS,
        "caption_names_title": is_captioned,
        "caption_is_title": bool(caption & _TITLE_WORDS - _NAME_WORDS),
        "caption_names_subject": is_subject,
        "labelled_as_other": bool(column.label) and not (is_captioned or is_subject),
        "named_as_other_title": is_other and "title" in nearest,
        "named_as_other_field": is_other and "title" not in nearest,
        "named_as_organisation": is_organisation and not is_other,
        "named_as_address": bool(near[0].union(caption) & _ADDRESS_WORDS) and not levels,
        "named_as_prose": min(1.0, column.length / 80)
        * (is_prose and not (is_other or levels or column.is_within("a"))),
        "typed_but_named": is_typed and (is_captioned or bool(levels)),
        "typed": is_typed and not (is_captioned or levels),
    }


def _holds_one_text(slot: Slot) -> bool:
    """Perhaps with a label or an icon."""
    return slot.elements[0].leaf_count <= 2


def _share(column: ListColumn, test: Callable[[str], object]) -> float:
    sample = column.texts[:_SAMPLE_SIZE]
    return sum(bool(test(text)) for text in sample) / len(sample)


def _is_job_board(document: Document, links: list[ListColumn]) -> bool:
    heading = document.parser.css_first("h1")
    names = (document.url, document.title, heading.text() if heading else "")
    said = (*names, *(link.texts[0] for link in links))
    return any(_JOB_WORDS.intersection(fold_words(text[:300])) for text in said)


def _adds_prefix(column: ListColumn, other: ListColumn) -> bool:
    """Whether each value is the other column's after the same words, as "Meet Luna" is."""
    prefixes = set()
    for item, (text, *_) in islice(column.values.items(), _SAMPLE_SIZE):
        end = other.values.get(item, [text])[0]
        if end == text or not text.endswith(end):
            return False
        prefixes.add(text.removesuffix(end))
    return len(prefixes) == 1


def _are_codes(column: ListColumn) -> bool:
    """Whether they are made as references are, or differ only in their numbers."""
    wordings = {re.sub(r"\d+", "", text) for text in column.texts}
    return len(wordings) == 1 < len(column.texts) - 1 or _share(column, _CODE.fullmatch) > 0.7


def _are_counts(column: ListColumn) -> bool:
    """Whether they count the same thing, as "(1,204 reader reviews)" does."""
    counts = [_COUNT.fullmatch(text) for text in column.texts[:_SAMPLE_SIZE]]
    nouns = {count[1].lower().rstrip("s") for count in counts if count}
    return all(counts) and len(nouns) == 1 < len(counts) - 1


def _names_occupation(text: str) -> bool:
    return not _OCCUPATIONS.isdisjoint(re.findall(r"\w+", text.lower()))


def _is_day_or_time(text: str) -> bool:
    """Whether it is mostly a day or an hour, though no date can be read from it."""
    words = re.findall(r"\d[\d:.]*\w{0,2}|\w+", text.lower())
    named = sum(word in _calendar_words() for word in words)
    numbers = sum(word[0].isdigit() for word in words)
    is_dated = named or _HOUR.search(text)
    return bool(is_dated) and named + numbers >= (0.6 if numbers else 1) * len(words)


@cache
def _calendar_words() -> frozenset[str]:
    return frozenset(word for one in vocabularies("en") for word in (*one.months, *one.weekdays))


def _own_link_share(column: ListColumn) -> float:
    """The share of the values that have a link of their own."""
    slot = column.slot
    links = [element.link for element in slot.elements if element.link]
    links = links or [e for child in slot.children if child.tag == "a" for e in child.elements]
    return min(1.0, len({link.get("href") for link in links}) / len(slot.elements))


def _read_stated_names(column: ListColumn) -> dict[int, set[str]]:
    """By item, what attributes call it: an image's `alt`, or a link's label."""
    slots = [column.slot.lineage[-1]]
    for slot in slots:
        slots += slot.children[: max(0, _INSPECTED_SLOTS - len(slots))]
    stated: dict[int, set[str]] = {item: set() for item in islice(slots[0].members, _SAMPLE_SIZE)}
    for item, names in stated.items():
        for element in (e for slot in slots for e in slot.members.get(item, ())[:1]):
            if element.tag == "img" and _LOGO.search(element.names + element.get("src")[:300]):
                continue
            # A tooltip that only repeats its own text says nothing of the item.
            given = filter(None, map(element.attributes.get, _NAMING_ATTRIBUTES))
            names.update(fold_key(name[:300]) for name in given if name != element.text)
    return stated


def _stated_share(column: ListColumn, stated: dict[int, set[str]]) -> float:
    """The share of the values that make up much of what an attribute calls their item."""

    def is_in(text: str, names: set[str]) -> bool:
        key = fold_key(text[:300]) if names else ""
        return any(key in name and len(key) >= 0.4 * len(name) for name in names)

    found = [is_in(column.values[n][0], names) for n, names in stated.items() if n in column.values]
    return fmean(found) if found else 0.0


def are_different(a: ListColumn, b: ListColumn) -> bool:
    """Whether they are two titles, and not one that the items show twice, whole or in part."""
    items = list(a.values.keys() & b.values.keys())[: 2 * _SAMPLE_SIZE]
    pairs = [(fold_key(a.values[item][0]), fold_key(b.values[item][0])) for item in items]
    return 2 * sum(x in y or y in x for x, y in pairs) < len(pairs)
