"""An iCalendar file as a table of its events, or of their venues."""

from gleanery.core.records import utc_now
from gleanery.extract.event_feeds.events import FeedError, FeedPage
from gleanery.files.readers.sheet import Cell, ReadOptions, Sheet, UnreadableError

_EVENT_HEADERS = "title,start,end,time zone,venue,address,url,description,status".split(",")


def read_calendar_sheet(text: str, options: ReadOptions) -> Sheet:
    """A row's number is that of its event in the file, which the dates of a series share."""
    # These are slow to import, and most files are no calendars.
    from gleanery.extract.event_feeds.reader import read_whole_feed
    from gleanery.extract.event_feeds.venues import list_venues

    try:
        feed = read_whole_feed([FeedPage("about:blank", text)], utc_now().date())
    except FeedError as error:
        raise UnreadableError(f"{error}.") from error
    events = sorted(feed.events, key=lambda event: event.number)
    rows: list[list[Cell]]
    if options.wants_venues:
        rows = [[venue.name, venue.address] for venue in list_venues(events).values()]
        first = {event.venue.name: event.number for event in reversed(events)}
        sheet = Sheet(["name", "address"], rows, [first[str(name)] for name, _ in rows])
    else:
        rows = [
            [
                *(event.title, event.start_text, event.end_text, event.zone),
                *(event.venue.name or event.venue.address, event.venue.address),
                *(event.url, event.description, event.status),
            ]
            for event in events
        ]
        sheet = Sheet(_EVENT_HEADERS, rows, [event.number for event in events], feed.notes)
        sheet.keys = [event.key for event in events]
    sheet.unreadable = {problem.number: f"{problem.reason}." for problem in feed.problems}
    return sheet
