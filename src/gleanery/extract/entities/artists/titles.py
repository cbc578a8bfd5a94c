"""Candidates among the performers that an event's markup gives, and in its title."""

import re
from collections.abc import Iterator

from gleanery.core.word_lists import phrase_pattern
from gleanery.extract.entities.artists.billing import NO_FORMATION, WITH, split_billing
from gleanery.extract.entities.artists.names import name_features, personal, phrases
from gleanery.extract.entities.artists.setting import NameMention, Setting, Show
from gleanery.extract.entities.drafts import as_text, values_at
from gleanery.extract.entities.page import Span, TextPage
from gleanery.extract.entities.vocabulary import is_person_name, is_placeholder, name_key

_PRESENTS = re.compile(
    r"\b(?:presents?|pres\.|präsentiert|présente|presenta|presenteert|presenterar)(?::| |$) *", re.I
)
_BRACKETED = re.compile(r"\([^()]*\)")
_SUBTITLE = re.compile(
    rf" ?: |：| [–—|~-]+ {NO_FORMATION}|(?<=\w)[–—] | ?(?=[„“«「《])| (?=[\"‘'][^\W\d])"
    r"|(?<=[a-zß-ÿ]{4})(?<!feat)\. | (?=@ |at the |in der |im )"
)
_CUE = re.compile(
    rf"(?:^| )(?:(?P<with>(?i:{WITH}|invites?):?)|(?P<by>[Bb]y|BY|von|par|door|av)"
    r"|(?P<homage>(?i:tribute to|music of|songs of|plays|sings|spielt|singt|joue|chante"
    r"|sjunger|canta|hommage (?:à|an)|homenaje a|celebrating|curated by|hosted by|presented by"
    r"|directed by|kuratiert von|a cura di))|(?P<of>of|de|di)) (?=[^a-z])"
)
_POSSESSIVE = re.compile(r"(.{4,40}?)['’][sS](?: |$)")
_TOUR = re.compile(r" (?:world |european |on )?tour(?:nee|née)?(?: 20\d\d)?$", re.I)
_SOLO_SHOW = re.compile(
    rf" ?(?:{phrase_pattern(phrases('unspaced', 'solo_show'))}|solo (?:show|exhibition)"
    r"|retrospective|einzelausstellung|retrospektive).*",
    re.I,
)
_MORE_ACTS = re.compile(r" (?:\+|w/|with|feat\.) .*?(?= \d| ?$)")
_NUMBERED = re.compile(r"(?i)#\d|\b(?:vol\.?|no\.|nr\.|part) ?\d|\b\d+(?:st|nd|rd|th)\b|edition")
_MAX_TITLE = 300


def find_in_markup(show: Show) -> Iterator[NameMention]:
    """The performers that the event already has, from its markup or its reader."""
    event = show.events[0]
    for one in (*values_at(event.props, "performer"), *values_at(event.props, "performers")):
        if is_placeholder(name := as_text(one)):
            continue
        if event.method in ("list", "page") and not isinstance(one, dict):
            for billed in split_billing(name):
                yield NameMention.of(billed, {"listed_at_event": True}, event.source, show)
            continue
        props = one if isinstance(one, dict) else {}
        # Templates often fill in the event's title, whatever that is.
        is_title = name_key(name) == name_key(event.name)
        if not (is_title and (_SUBTITLE.search(name) or len(split_billing(name)) > 1)):
            features: dict[str, float] = {"marked": True, "marked_as_title": is_title}
            yield NameMention(name, features, event.source, show, event.method, props)


def find_in_titles(setting: Setting) -> list[NameMention]:
    found: list[NameMention] = []
    for show in setting.shows:
        event = show.events[0]
        if event.is_run and setting.is_site(name_key(event.name)):
            continue  # a festival, on its own site
        headline = event.text("headline")  # the text's title may go on to name more acts
        title = headline if headline.startswith(event.name) else event.name
        if show.title_line is not None:
            rest = setting.page.lines.all[show.title_line].text.partition(title or "\n")[2]
            title += more[0] if (more := _MORE_ACTS.match(rest)) else ""
        found += _read_title(title[:_MAX_TITLE], event.source, show)
    # Where most titles begin with people, so do the rest.
    leading = {
        m.name: m for m in found if "title_whole" in m.features or "title_start" in m.features
    }
    scores = {name: personal(name_features(name, setting.language)) for name in leading}
    total = sum(scores.values())
    for mention in found:
        if mention.name in scores:
            mention.features["peers_personal"] = (total - scores[mention.name]) / (len(scores) + 1)
    return found


def find_performers(page: TextPage, title: str, span: Span, at: int, *, is_run: bool) -> list[str]:
    """The people that a title or the line below it plainly names. `at` is where the title stands.

    This is a quick test for telling an exhibition from another heading.
    """
    names = [mention.name for mention in _read_title(title[:_MAX_TITLE], "", None)]
    below = page.lines.within(at + 1, span[1])[1:2] if is_run else []
    names += [one.name for line in below for one in split_billing(line.text[:_MAX_TITLE])]
    return [name for name in names if is_person_name(name, page.common_words)]


def _read_title(title: str, source: str, show: Show | None) -> Iterator[NameMention]:
    *presenters, title = _PRESENTS.split(title)
    parts = [(presenter, "presenter") for presenter in presenters]
    # A subtitle in brackets is not cut, or its halves would pass for names.
    title = _BRACKETED.sub(lambda found: _SUBTITLE.sub(" ", found[0]), title)
    segments = [segment for segment in _SUBTITLE.split(title) if segment.strip()]
    for number, segment in enumerate(segments):
        place = "title_later" if number else "title_start" if segments[1:] else "title_whole"
        parts += _read_segment(segment, place)
    is_first_personal, is_numbered = False, bool(_NUMBERED.search(title))
    for text, place in parts:
        names = split_billing(text)
        for billed in names:
            features = {"title": True, place: True, "among_names": len(names) > 1}
            features["title_list"] = len(names) > 2
            features["title_numbered"] = is_numbered and place in ("title_whole", "title_start")
            features["quoted"] = text[0] in "„“«「《\"‘'"
            features["after_person"] = is_first_personal and place == "title_later"
            yield NameMention.of(billed, features, source, show)
        if place == "title_start" and names:
            is_first_personal = personal(name_features(names[0].name, "en")) > 0


def _read_segment(text: str, place: str) -> list[tuple[str, str]]:
    """The stretches of one part of a title that may be names, each with how it is introduced."""
    if (solo := _SOLO_SHOW.search(text)) and solo.start() and not _CUE.search(solo[0]):
        return [(text[: solo.start()], "title_solo")]
    if tour := _TOUR.search(text):  # after an act's name, this is the tour's
        text = "" if place == "title_later" else text[: tour.start()]
    parts = [(owner[1], "title_owner")] if (owner := _POSSESSIVE.match(text)) else []
    if owner and not text[owner.end() :]:
        return parts
    start = 0
    for cue in _CUE.finditer(text):
        before, kind = text[start : cue.start()], cue.lastgroup
        is_particle = cue[0].strip() in ("von", "de", "di") and " " not in before.strip()
        if is_particle:
            continue
        if kind == "of":  # as often a part of the name
            parts.append((text[cue.end() :], "title_of"))
            continue
        parts.append((before, "title_work" if kind == "by" else place))
        start, place = cue.end(), f"title_{kind}"
    return [*parts, (text[start:], place)]
