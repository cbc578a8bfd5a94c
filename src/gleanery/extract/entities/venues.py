"""Where an event takes place, as the text about it says."""

import re
from itertools import islice

from gleanery.extract.entities.cues import (
    NOWHERE,
    VENUES,
    is_address,
    is_kind,
    is_stock,
    name_words,
    plain,
    words,
)
from gleanery.extract.entities.draft import Props
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.titles import Title

_CLASSES = words("venue location place ort lieu lugar luogo locatie spielort spielstaette where")
_LABEL = re.compile(
    r"(?:venue|location|place|where|ort|wo|veranstaltungsort|spielort|spielstätte|lieu|où|lugar"
    r"|dónde|luogo|dove|local|onde|locatie|waar|plats|sted|paikka|miejsce|místo) ?(?:[:?] *|$)",
    re.I,
)
_AT = re.compile(r"(?:@|at|im|in der|au|en el|presso) +(?=[A-ZÀ-Þ]|the [A-Z])")
_BILLING = re.compile(r"(?:with|mit|avec|support|plus|featuring)\b|w/|\+", re.I)
_PART = re.compile(r" *[,|·•(\n] *| [–—-] ")


def venue_in(page: Page, span: tuple[int, int], title: Title) -> Props | None:
    """By a label, else by a class, else by a short line that names a kind of venue."""
    lines = [one for one in page.lines.within(*span)[:120] if not page.is_furniture(one.block)]
    texts = [page.text[line.start : line.end] for line in lines]
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        if (label := _LABEL.match(text)) and (place := _place(text[label.end() :] or following)):
            return place
    for run in page.lines.runs_in(*span)[:200]:
        for element in (run.holder, *islice(run.holder.ancestors(), 2)):
            is_named = element.length < 200 and _CLASSES.intersection(name_words(element))
            if is_named and not element.contains(title.element):
                text = page.lines.between(run.start, page.lines.span(element)[1])
                if not page.clocks_in(run.start, run.end) and (place := _place(text)):
                    return place
    for line, text in zip(lines, texts, strict=True):
        is_beside = abs(line.start - title.start) < 300 and not line.start <= title.start < line.end
        is_billing = _BILLING.match(text) or page.is_named(line.start + 1, "support")
        if (
            is_beside
            and not is_billing
            and len(text) < 80
            and not page.mentions_in(line.start, line.end)
        ):
            place = _place(text)
            if place and (_AT.match(text) or _is_called_a_venue(place["name"])):
                return place
    return None


def _is_called_a_venue(name: str) -> bool:
    words = name.split()
    is_proper = sum(word[0].isupper() for word in words) > len(words) / 2
    is_room = re.match(r"\d|(?i:gallery|galleries) ", name)
    return is_proper and not is_room and 1 < len(words) < 7 and bool(VENUES.search(plain(name)))


def _place(text: str) -> Props | None:
    text = text[label.end() :] if (label := _LABEL.match(text) or _AT.match(text)) else text
    name, *rest = _PART.split(text.strip(" \n@:|·•–-"), maxsplit=1)
    is_name = 2 < len(name) < 80 and not is_stock(name) and not is_kind(name)
    is_label = name.endswith(":") or re.search(r"\d[:.]\d\d", name)
    if not is_name or is_label or is_address(name) or NOWHERE.search(plain(name)):
        return None
    address = ", ".join(filter(is_address, rest[0].split("\n"))) if rest else ""
    return {"@type": ["Place"], "name": name, "address": address.strip("()")}
