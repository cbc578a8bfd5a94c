"""Joins the events of a page's structured data (`marked`) with those of its text (`shown`).

The markup names an event best. The text times it best, since templates often write the wrong zone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date

from gleanery.core.entities.events import ZONE
from gleanery.core.entities.found import as_list
from gleanery.extract.entities.drafts import Draft, Props, as_text, values_at
from gleanery.extract.entities.events.showings import TIME_PROPS, drop_wrong_offsets
from gleanery.extract.entities.events.titles import clean_title
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import is_placeholder, name_key

_MAX_COMPARED = 200


def merge_events(page: TextPage, marked: list[Draft], shown: list[Draft]) -> list[Draft]:
    cleaned = _clean_marked(page, marked)
    events, used = [], set()
    for event, near in _candidates(cleaned, shown):
        matches = [one for one in near if _is_same_event(page, event, one)]
        if len(marked) == 1:
            matches = matches or [one for one in shown if one.method == "page"][:1]
        matches.sort(key=lambda one: (id(one) in used, one.start[:16] != event.start[:16]))
        if not matches:
            events.append(event)
        elif id(matches[0]) not in used or matches[0].start[:16] == event.start[:16]:
            used.add(id(matches[0]))
            events.append(_merge(page, event, matches[0]))
        elif _day_number(matches[0]) != _day_number(event) or event.method == "json-ld":
            events.append(event)
    return events + [event for event in shown if id(event) not in used]


def _candidates(marked: list[Draft], shown: list[Draft]) -> Iterator[tuple[Draft, list[Draft]]]:
    """Each marked event, with the shown ones that start within a day of it."""
    by_day: defaultdict[int, list[Draft]] = defaultdict(list)
    by_name: defaultdict[str, list[Draft]] = defaultdict(list)
    for event in shown:
        by_day[_day_number(event)].append(event)
        by_name[name_key(event.name)].append(event)
    stated = {(name_key(event.name), event.day) for event in marked}
    for event in marked:
        key, day = name_key(event.name), _day_number(event)
        near = [*by_day[day], *by_day[day - 1], *by_day[day + 1]] if day else shown[:_MAX_COMPARED]
        if len(near) > _MAX_COMPARED:
            near = [one for one in by_name[key][:_MAX_COMPARED] if abs(_day_number(one) - day) < 2]
        # In a daily series, the day before is another event and not this one in the wrong zone.
        yield event, [one for one in near if one.day == event.day or (key, one.day) not in stated]


def _clean_marked(page: TextPage, marked: list[Draft]) -> list[Draft]:
    """Each event once, however many syntaxes state it, with its times in ISO 8601."""
    events: dict[tuple[str, str], Draft] = {}
    for event in marked:
        times = {
            name: page.parse_moment(event.text(name)) or event.text(name) for name in TIME_PROPS
        }
        start = times["startDate"]
        if start[10:16] == "T00:00" and times["endDate"][10:16] in ("", "T00:00", "T23:59"):
            times = {name: moment[:10] for name, moment in times.items()}  # a whole day
        if len(times["doorTime"]) <= 14 and times["doorTime"][2:3] == ":":
            times["doorTime"] = f"{start[:10]}T{times['doorTime']}"
        name, notice = clean_title(event.name)
        props, notices = event.props | times | {"name": name}, [notice] if notice else []
        props["performer"] = [
            one for one in as_list(props.get("performer")) if not is_placeholder(as_text(one))
        ]
        key = (name_key(props["name"]), times["startDate"][:16])
        if first := events.get(key) or _find_in_other_syntax(events.values(), event.method, props):
            props["name"] = first.props["name"] = min(first.name, props["name"], key=len)
            statuses = values_at(first.props, "eventStatus") + values_at(props, "eventStatus")
            first.props = props | {name: value for name, value in first.props.items() if value}
            first.props["eventStatus"], first.notices = statuses, first.notices + notices
        elif event.method != "opengraph" or not events:
            events[key] = replace(event, props=props, notices=notices)
    return list(events.values())


def _find_in_other_syntax(events: Collection[Draft], method: str, props: Props) -> Draft | None:
    """The same event in another syntax, where one name has the venue or the date added."""
    for event in events if len(events) < _MAX_COMPARED else ():
        short, long = sorted((name_key(event.name), name_key(props["name"])), key=len)
        is_same_day = event.day == props["startDate"][:10]
        if event.method != method and is_same_day and short and long.startswith(short):
            return event
    return None


def _is_same_event(page: TextPage, marked: Draft, shown: Draft) -> bool:
    if marked.span and shown.span and marked.span[0] <= shown.span[0] < marked.span[1]:
        return True
    url = page.document.link(marked.text("url"))
    if url and url == shown.text("url") and url != page.document.url:
        return True
    short, long = sorted((name_key(marked.name), name_key(shown.name)), key=len)
    return short == long or (marked.day == shown.day and len(short) > 3 and short in long)


def _merge(page: TextPage, marked: Draft, shown: Draft) -> Draft:
    props = shown.props | {name: value for name, value in marked.props.items() if value}
    if marked.is_in_series and shown.is_run:  # the text gives the whole series' last day
        props["endDate"] = marked.text("endDate")
    props["headline"] = shown.name[max(0, shown.name.find(marked.name)) :]
    if not marked.text("location.name") and shown.text("location.name"):
        props["location"] = shown.props["location"]
    is_longer = name_key(marked.name).startswith(name_key(shown.name))
    if is_longer and shown.method == "page":  # the markup has added the venue, or the date
        props["name"] = shown.name
    flags = marked.flags + _merge_times(page, props, marked, shown)
    notices = marked.notices + shown.notices
    return replace(
        marked, props=props, flags=flags, span=shown.span, about=shown.about, notices=notices
    )


def _merge_times(page: TextPage, props: Props, marked: Draft, shown: Draft) -> list[str]:
    """Put the text's times and zone into `props` where they differ, and return any doubts."""
    stated, seen, flags = marked.start, shown.start, []
    is_doors = seen == shown.text("doorTime") and seen[:10] == stated[:10] and seen[:16] < stated
    if not stated:
        flags += shown.flags
    elif seen and not stated.startswith(seen[:16]) and not is_doors:
        props |= {name: shown.props.get(name) for name in TIME_PROPS}
        if not seen.startswith(stated) and stated[:16] != shown.text("doorTime")[:16]:
            flags.append(f"The page's markup gives the start as {stated}, and its text as {seen}.")
        elif not props["endDate"]:
            props["endDate"] = marked.text("endDate")
    if zone := shown.text(ZONE):
        if not marked.text(ZONE) or not stated.startswith(seen[:16]):
            props["eventSchedule"] = shown.props["eventSchedule"]
        if stated.startswith(seen[:16]):
            drop_wrong_offsets(page, props, zone)
    return flags


def _day_number(event: Draft) -> int:
    try:
        return date.fromisoformat(event.day).toordinal()
    except ValueError:
        return 0  # there is no day to compare by
