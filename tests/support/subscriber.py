"""Reads iCalendar by RFC 5545's own rules, and so without the library that wrote it."""

import re


def read_events(data):
    """Each event's properties, without their parameters."""
    lines = data.split(b"\r\n")
    assert (lines[0], lines[-2:]) == (b"BEGIN:VCALENDAR", [b"END:VCALENDAR", b""])
    assert not [line for line in lines if len(line) > 75 or re.search(rb"[\0-\x08\n-\x1f]", line)]
    events, event = [], None
    for line in re.sub(rb"\r\n[ \t]", b"", data).decode().split("\r\n"):
        name, _, value = line.partition(":")
        if line == "BEGIN:VEVENT":
            events.append(event := {})
        elif line == "END:VEVENT":
            event = None
        elif event is not None:
            text = re.sub(r"\\(.)", lambda mark: "\n" if mark[1] in "nN" else mark[1], value)
            event[name.partition(";")[0]] = text
    return events
