"""Who is billed at an event, as its title and the text about it say."""

import re
from itertools import islice

from gleanery.extract.entities.cues import (
    EXHIBITIONS,
    MUSIC,
    VENUES,
    is_kind,
    is_stock,
    name_key,
    name_words,
    plain,
    words,
)
from gleanery.extract.entities.draft import Draft
from gleanery.extract.entities.names import is_personal
from gleanery.extract.entities.page import Page

_CLASSES = words(
    "artist artists performer performers headliner headliners support lineup kuenstler"
)
_LABEL = re.compile(
    r"(?:(?:artists?|artistes?|artistas?|artisti|künstler\S{0,7}|line-?up|speakers?|performers?"
    r"|(?:\+ ?)?support|special guests?) ?: *|(?:featuring|feat\.|ft\.|w/|\+(?! ?\d)) *"
    r"|(?P<soft>with|mit|avec|con"
    r"|met|(?:new )?(?:works?|paintings|photographs) by|by) +)",
    re.I,
)
_AND = re.compile(r" *(?:[,;•·|\n]|\+|//?| (?:and|und|et|y|e|en|&) ) *")
_BESIDE = re.compile(r" (?:\+|//?|w/|with|feat\.?|ft\.?|featuring|[|•]) |, ", re.I)
_HOST = re.compile(r".*\b(?:presents?|präsentiert|présente|presenta|an evening with)\b:? +", re.I)
_SUBTITLE = re.compile(r": | [–—|-] | [„“\"«]|(?<=\w\w\w)\. ")
_BY = re.compile(r" (?:by|of|von|par) (?=[^:–|]*$)")
_ASIDE = re.compile(r" *[(\[][^)\]]*[)\]]")
_NO_ACT = re.compile(
    r"\b(?:\w*party|night|nacht|\w*fest(?:ival)?|karaoke|quiz|trivia|open mic|jam|session|showcase"
    r"|tribute|brunch|market|markt|workshop|tour|guests?|support|more|friends|\w*konzert|concert"
    r"|series|show|20\d\d)\b"
)


def add_performers(page: Page, event: Draft) -> None:
    if not event.text("performer") and not event.text("performers"):
        span = event.about or event.span or (0, 0)
        at = event.span[0] if event.span else 0
        is_music = "MusicEvent" in event.kinds
        billing = event.text("headline")  # the text's title may go on to name more acts
        title = billing if billing.startswith(event.name) else event.name
        names = billed_in(page, title, span, at, is_run=event.is_run, is_music=is_music)
        venue = name_key(event.text("location"))
        event.props["performer"] = [name for name in names if name_key(name) != venue]


def billed_in(
    page: Page, title: str, span: tuple[int, int], at: int, *, is_run: bool, is_music: bool = False
) -> list[str]:
    """`at` is where the title stands within the `span` of text that is about the event."""
    start, end = max(span[0], at - 200), min(span[1], at + 500)
    setting = f"{page.topic} {plain(page.text[start : min(span[1], at + 1_500)])}"
    is_music = is_music or len({*MUSIC.findall(setting)}) > len({*EXHIBITIONS.findall(setting)})
    beside = _named_beside(page, start, end, is_music)
    named = _acts_in(title) if is_music else []
    if not is_music and is_run:
        named = _exhibitors_in(page, title)
        is_whole = bool(beside or _SUBTITLE.search(title))
        around = [] if is_whole else _next_to(page, start, end, at)
        # Where both the title and the line beside it look like names, capitals tell the artist.
        if around and (not named or around[0].isupper() > title.isupper()):
            named = around
    return list(dict.fromkeys([*named, *beside]))


def _acts_in(title: str) -> list[str]:
    billed = _SUBTITLE.split(_ASIDE.sub("", _HOST.sub("", title)))[0]
    return [act.strip() for act in _BESIDE.split(billed) if _is_an_act(act.strip())]


def _is_an_act(name: str) -> bool:
    is_brief = 1 < len(name) < 50 and name.count(" ") < 6
    return is_brief and not (is_kind(name) or is_stock(name) or _NO_ACT.search(plain(name)))


def _exhibitors_in(page: Page, title: str) -> list[str]:
    """As in "Ada Reyl: Salt", "Salt – Ada Reyl" or "Salt by Ada Reyl"."""
    parts = [part for half in _BY.split(title) for part in _SUBTITLE.split(half)]
    for part in (parts[-1],) if _BY.search(title) else (parts[0], parts[-1]):
        names = _AND.split(re.sub("['’]s$", "", _ASIDE.sub("", part).strip()))
        if all(is_personal(name, page.common_words) for name in names):
            return names
    return []


def _next_to(page: Page, start: int, end: int, at: int) -> list[str]:
    """A line just above or below the title that is nothing but names."""
    own = page.lines.number_at(at + 1)
    for line in (*page.lines.all[own + 1 : own + 2], *page.lines.all[max(0, own - 1) : own]):
        names = _AND.split(page.text[line.start : line.end][:300])
        is_inside = start <= line.start + 1 and line.start < end
        if is_inside and all(is_personal(name, page.common_words) for name in names):
            return names
    return []


def _named_beside(page: Page, start: int, end: int, is_music: bool) -> list[str]:
    names = []
    for line in page.lines.within(start, end):
        text = page.text[line.start : line.end]
        label = _LABEL.match(text)
        holder = page.lines.around(line.start + 1, line.end)
        near = [e for e in (holder, *islice(holder.ancestors(), 2)) if e.length < len(text) + 150]
        is_classed = any(_CLASSES.intersection(name_words(e)[-3:]) for e in near)
        if len(text) > 400 or not (label or is_classed) or page.is_furniture(holder):
            continue
        listed = _ASIDE.sub("", text[label.end() :] if label else text)
        for name in (_BESIDE if is_music else _AND).split(listed):
            name = name.strip(" .")
            is_sure = is_music or not (label and label["soft"])
            is_act = is_sure and _is_an_act(name) and not VENUES.search(plain(name))
            if (is_act and name[0].isupper()) or is_personal(name, page.common_words):
                names.append(name)
    return names
