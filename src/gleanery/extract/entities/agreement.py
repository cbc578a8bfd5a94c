"""Joins the events of a page's structured data with those that its text shows.

The markup names an event best. The text times it best, since templates often write the wrong zone.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import date

from gleanery.core.entities.events import ZONE
from gleanery.extract.entities.cues import is_placeholder, name_key
from gleanery.extract.entities.draft import Draft, Props, as_text, several
from gleanery.extract.entities.moments import drop_wrong_offsets, iso_moment
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.titles import tidied_title

_FEW = 200
_TIMES = ("startDate", "endDate", "doorTime")


def agreed_events(page: Page, marked: list[Draft], shown: list[Draft]) -> list[Draft]:
    by_day: defaultdict[int, list[Draft]] = defaultdict(list)
    by_name: defaultdict[str, list[Draft]] = defaultdict(list)
    for event in shown:
        by_day[_day_number(event.text("startDate"))].append(event)
        by_name[name_key(event.name)].append(event)
    events, used = [], set()
    tidied = _tidied(page, marked)
    stated = {(name_key(event.name), event.text("startDate")[:10]) for event in tidied}
    for event in tidied:
        start = event.text("startDate")
        day = _day_number(start)
        near = [*by_day[day], *by_day[day - 1], *by_day[day + 1]] if day else shown[:_FEW]
        if len(near) > _FEW:
            near = by_name[name_key(event.name)][:_FEW]
            near = [one for one in near if abs(_day_number(one.text("startDate")) - day) < 2]
        days = ((one, one.text("startDate")[:10]) for one in near)
        # In a daily series, the day before is another event and not this one in the wrong zone.
        near = [
            one for one, on in days if on == start[:10] or (name_key(event.name), on) not in stated
        ]
        twins = [one for one in near if _is_twin(page, event, one)]
        if len(marked) == 1:
            twins = twins or [one for one in shown if one.method == "page"][:1]
        twins.sort(key=lambda one: (id(one) in used, one.text("startDate")[:16] != start[:16]))
        if not twins:
            events.append(event)
        elif id(twins[0]) not in used or twins[0].text("startDate")[:16] == start[:16]:
            used.add(id(twins[0]))
            events.append(_joined(page, event, twins[0]))
        elif _day_number(twins[0].text("startDate")) != day or event.method == "json-ld":
            events.append(event)
    return events + [event for event in shown if id(event) not in used]


def _tidied(page: Page, marked: list[Draft]) -> list[Draft]:
    """Each once, however many syntaxes state it, with its moments in ISO 8601."""
    events: dict[tuple[str, str], Draft] = {}
    for event in marked:
        times = {name: iso_moment(page, event.text(name)) or event.text(name) for name in _TIMES}
        start = times["startDate"]
        if start[10:16] == "T00:00" and times["endDate"][10:16] in ("", "T00:00", "T23:59"):
            times = {name: moment[:10] for name, moment in times.items()}  # a whole day
        if len(times["doorTime"]) <= 14 and times["doorTime"][2:3] == ":":
            times["doorTime"] = f"{start[:10]}T{times['doorTime']}"
        name, notice = tidied_title(event.name)
        props, notices = event.props | times | {"name": name}, [notice] if notice else []
        props["performer"] = [
            one for one in several(props.get("performer")) if not is_placeholder(as_text(one))
        ]
        key = (name_key(props["name"]), times["startDate"][:16])
        if first := events.get(key) or _stated_otherwise(events.values(), event.method, props):
            props["name"] = first.props["name"] = min(first.name, props["name"], key=len)
            statuses = [
                *several(first.props.get("eventStatus")),
                *several(props.get("eventStatus")),
            ]
            first.props = props | {name: value for name, value in first.props.items() if value}
            first.props["eventStatus"], first.notices = statuses, first.notices + notices
        elif event.method != "opengraph" or not events:
            events[key] = replace(event, props=props, notices=notices)
    return list(events.values())


def _stated_otherwise(events: Collection[Draft], method: str, props: Props) -> Draft | None:
    """The same event in another syntax, where one name has the venue or the date added."""
    for event in events if len(events) < _FEW else ():
        short, long = sorted((name_key(event.name), name_key(props["name"])), key=len)
        is_same_day = event.text("startDate")[:10] == props["startDate"][:10]
        if event.method != method and is_same_day and short and long.startswith(short):
            return event
    return None


def _is_twin(page: Page, marked: Draft, shown: Draft) -> bool:
    if marked.span and shown.span and marked.span[0] <= shown.span[0] < marked.span[1]:
        return True
    url = page.document.link(marked.text("url"))
    if url and url == shown.text("url") and url != page.document.url:
        return True
    short, long = sorted((name_key(marked.name), name_key(shown.name)), key=len)
    is_same_day = marked.text("startDate")[:10] == shown.text("startDate")[:10]
    return short == long or (is_same_day and len(short) > 3 and short in long)


def _joined(page: Page, marked: Draft, shown: Draft) -> Draft:
    stated, seen = marked.text("startDate"), shown.text("startDate")
    props = shown.props | {name: value for name, value in marked.props.items() if value}
    flags = list(marked.flags)
    if marked.is_in_series and shown.is_run:  # the text gives the whole series' last day
        props["endDate"] = marked.text("endDate")
    props["headline"] = shown.name[max(0, shown.name.find(marked.name)) :]
    if not marked.text("location.name") and shown.text("location.name"):
        props["location"] = shown.props["location"]
    is_longer = name_key(marked.name).startswith(name_key(shown.name))
    if is_longer and shown.method == "page":  # the markup has added the venue, or the date
        props["name"] = shown.name
    is_doors = seen == shown.text("doorTime") and seen[:10] == stated[:10] and seen[:16] < stated
    if not stated:
        flags += shown.flags
    elif seen and not stated.startswith(seen[:16]) and not is_doors:
        props |= {name: shown.props.get(name) for name in _TIMES}
        if not seen.startswith(stated) and stated[:16] != shown.text("doorTime")[:16]:
            flags.append(f"The page's markup gives the start as {stated}, and its text as {seen}.")
        elif not props["endDate"]:
            props["endDate"] = marked.text("endDate")
    if zone := shown.text(ZONE):
        if not marked.text(ZONE) or not stated.startswith(seen[:16]):
            props["eventSchedule"] = shown.props["eventSchedule"]
        if stated.startswith(seen[:16]):
            drop_wrong_offsets(page, props, zone)
    notices = marked.notices + shown.notices
    return replace(
        marked, props=props, flags=flags, span=shown.span, about=shown.about, notices=notices
    )


def _day_number(moment: str) -> int:
    try:
        return date.fromisoformat(moment[:10]).toordinal()
    except ValueError:
        return 0  # there is no day to compare by
