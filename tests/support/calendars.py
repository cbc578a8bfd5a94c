"""Made-up iCalendar feeds, with dates that are counted from today."""

from datetime import timedelta

from gleanery.core.records import utc_now

from .site import Reply


def day(ahead):
    return (utc_now().date() + timedelta(ahead)).isoformat()


def stamp(ahead, clock="1930"):
    return f"{day(ahead).replace('-', '')}T{clock}00"


def vevent(uid, title, start, *lines):
    begins = f"DTSTART:{stamp(start)}" if isinstance(start, int) else start
    own = [f"UID:{uid}", f"SUMMARY:{title}", begins, *lines]
    return "\r\n".join(["BEGIN:VEVENT", *own, "END:VEVENT"])


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""])


def served(*parts):
    return Reply(calendar(*parts), headers={"Content-Type": "text/calendar"})
