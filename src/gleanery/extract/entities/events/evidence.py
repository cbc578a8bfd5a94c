"""Whether dated records are events, and not news, posts, jobs or offers."""

import re
from itertools import islice, pairwise
from statistics import fmean

from gleanery.extract.entities.events.records import EventRecord
from gleanery.extract.entities.events.wording import (
    ADVERTS,
    DEADLINE,
    HAPPENING,
    HOURS,
    POST,
    PRICE,
    PROFILE,
    SHOP,
    TOUR,
    WEATHER,
    heads_a_list,
)
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import EVENTS, NEWS, TICKETS, class_words, normalize
from gleanery.extract.weights import Features, LinearModel

EVENT_MODEL = LinearModel.load(__package__, "event_weights.toml")
_SAMPLE_SIZE = 8
_MAX_TEXT, _NEAR, _FAR = 1_500, 60, 500
_DATED_PATH = re.compile(r"/20\d\d/[01]?\d/")


def record_features(record: EventRecord) -> Features:
    """What tells the records of a group apart: how sure the title of each is."""
    return {
        "title_score": max(-1, min(record.score, 4)) / 4,
        "close_rival": max(0, 1 - max(record.lead, 0)),
    }


def group_features(
    page: TextPage, records: list[EventRecord], groups: list[list[EventRecord]]
) -> dict[str, float]:
    """What the records of one style have in common. A share of them counts as that fraction."""
    sample = records[:: max(1, len(records) // _SAMPLE_SIZE)]
    each = [_text_features(page, record) for record in sample]
    features = {name: fmean([one[name] for one in each]) for name in each[0]}
    days = [tuple(part or 1 for part in r.anchors[0].mention.first) for r in records]
    steps = [(a < b) - (a > b) for a, b in pairwise(days) if a != b]
    order = fmean(steps) if len(steps) > 1 else 0
    features["oldest_first"] = max(order, 0)
    features["newest_first"] = max(-order, 0) * (1 - features["run"])
    features["all_on_one_day"] = len(records) > 3 and not steps and not features["round_time"]
    features["weather_readings"] *= len(records) > 2  # one title may have a "98°"
    features["in_markup"] = any(record.title.features.get("in_markup") for record in records)
    features["repeats_a_day"] = _repeats_a_day(records, groups)
    features["site_banner"] = _is_site_banner(page, records, groups)
    features["period_of_a_list"] = _is_period_of_a_list(records[0], groups)
    for name, holds in _context_features(page, records[0]).items():
        # An artist's "News" lists exhibitions, and no post has a first and a last day.
        features[name] = holds * (1 - features["closed_run"] if name.startswith("news") else 1)
    return features | _size_features(page, records)


def _repeats_a_day(records: list[EventRecord], groups: list[list[EventRecord]]) -> bool:
    """Whether it is a lone text with no link, beside a day that a list has too."""
    first = records[0]
    if len(records) > 1 or first.title.is_heading or first.title.element.link:
        return False
    listed = (record for group in groups if len(group) > 2 for record in group)
    return any(one.anchors[0].mention.first == first.anchors[0].mention.first for one in listed)


def _is_site_banner(
    page: TextPage, records: list[EventRecord], groups: list[list[EventRecord]]
) -> bool:
    """Whether it is a lone line at the page's edge, and the page has other dates with a time."""
    first, lines = records[0], page.content_lines
    at = first.anchors[0].start
    if len(records) > 1 or page.clocks_in(at - _NEAR, at + _NEAR):
        return False
    is_at_edge = any(line.start <= at < line.end for line in (*lines[:2], *lines[-2:]))
    is_plain = not (first.title.features.get("heading") or first.title.element.link)
    is_plain = abs(at - first.title.start) > _FAR if first.title.is_heading else is_plain
    others = (group[0] for group in groups if group is not records)
    return is_at_edge and is_plain and any(page.clocks_in(*other.span) for other in others)


def _is_period_of_a_list(record: EventRecord, groups: list[list[EventRecord]]) -> bool:
    """Whether it is a heading such as "Leeds, 3–9 May" above the events of those days."""
    title, period = record.title, record.anchors[0].mention
    if not (period.last and title.is_heading and title.features.get("beside_date")):
        return False
    first, last = period.first.to_date(), period.last.to_date()
    days = ([r.anchors[0].mention.first.to_date() for r in group] for group in groups)
    return any(len(own) > 2 and first <= min(own) and max(own) <= last for own in days)


def _text_features(page: TextPage, record: EventRecord) -> dict[str, float]:
    anchor, (start, end) = record.anchors[0], record.span
    mention, written = anchor.mention, page.text[start : min(end, start + _MAX_TEXT)]
    text = normalize(written)
    clocks = [clock for clock in page.clocks_in(start, end) if clock.role != "other"]
    # Events start at round minutes, and posts appear at any. Clubs write 23:59 for midnight.
    is_midnight = bool(clocks) and str(clocks[0].at) == "23:59:00" and not mention.is_end
    is_round = bool(clocks) and (clocks[0].at.minute % 5 == 0 or is_midnight)
    is_ahead = bool(mention.first.day) and mention.first > page.today.timetuple()[:3]
    link = record.title.element.link
    return {
        # An assumed year is chosen to be near, so it says little about the future.
        "ahead": is_ahead * (0.5 if anchor.is_year_assumed else 1),
        "run": bool(mention.last or mention.is_end),
        "closed_run": bool(mention.last and mention.first.day),
        "weekday": mention.weekday is not None,
        "round_time": is_round,
        "odd_time": bool(clocks) and not is_round,
        "doors_or_end": any(clock.role or clock.until for clock in clocks),
        "labelled_date": anchor.is_labelled,
        "long_past_in_prose": anchor.is_prose and (mention.first.year or 0) < page.today.year - 1,
        "post_date": anchor.is_post_date,
        "dated_link": bool(link and _DATED_PATH.search(link.get("href"))),
        "ticket_words": bool(TICKETS.search(text)),
        "event_words": bool(HAPPENING.search(text[:400])),
        "post_words": bool(POST.search(text)),
        "shop_words": bool(SHOP.search(text)),
        "weather_readings": len(written) < 200 and bool(WEATHER.search(written)),
        "deadline_words": bool(DEADLINE.search(normalize(record.title.text))),
        "short_price": len(written) < 400 and bool(PRICE.search(written)),
    }


def _size_features(page: TextPage, records: list[EventRecord]) -> dict[str, float]:
    """One or two records need more evidence, since no repeated style confirms their titles."""
    if len(records) > 2:
        return {}
    first = records[0]
    mention = first.anchors[0].mention
    is_today = mention.first == page.today.timetuple()[:3] and not mention.last
    if is_today and not page.clocks_in(mention.start, mention.end + 30):
        return {"day_of_visit": 1}  # which sites print
    if first.title.is_heading:
        is_profile = bool(PROFILE.search(page.path)) and not EVENTS.search(page.path)
        is_list = heads_a_list(first.title.text) and not TOUR.fullmatch(normalize(first.title.text))
        return {"subject": 1, "subject_heads_a_list": is_list, "subject_is_profile": is_profile}
    return {"few": 1, "few_and_weak": max(0, 1.5 - max(record.score for record in records))}


def _context_features(page: TextPage, record: EventRecord) -> dict[str, float]:
    """What the page, the section and the record's own markup say they are about."""
    element = record.title.element
    near = [record.anchors[0].holder, element, *islice(element.ancestors(), 8)]
    classes = [" ".join(class_words(e)) for e in near if e.tag not in ("body", "html")]
    href = element.link.get("href") if element.link else ""
    section = page.section_heading(min(record.title.start, record.anchors[0].start))
    topics = {
        "topic": _topic_of(page.topic),
        "class": next(filter(None, map(_topic_of, classes)), ""),
        "link": _topic_of(normalize(href.split("//")[-1].partition("/")[2])[:40]),
        "section": _topic_of(section),
    }
    features: dict[str, float] = {
        f"{topic}_in_{place}": 1 for place, topic in topics.items() if topic
    }
    features["adverts_in_topic"] = bool(ADVERTS.search(page.topic))
    return features | {"hours_words": bool(HOURS.search(section)) and not record.title.is_heading}


def _topic_of(text: str) -> str:
    """`events` or `news`, or nothing if the text speaks of both or neither."""
    is_events, is_news = bool(EVENTS.search(text)), bool(NEWS.search(text))
    return "" if is_events == is_news else "events" if is_events else "news"
