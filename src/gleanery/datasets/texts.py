"""The texts that stand for a frame's rows in a search."""

from collections.abc import Iterator

from gleanery.datasets.frames import Frame
from gleanery.datasets.roles import column_for

_UNSAID = ("entity_id", "updated_at", "source_count", "relevance", "mentions", "error")


def texts_to_embed(frame: Frame) -> Iterator[str]:
    """The title comes first, since only a text's start counts. A price may change for free."""
    return _texts(frame, ("string",))


def texts_to_match(frame: Frame) -> Iterator[str]:
    """A whole number may be a code. The digits of dates and fractions would match by chance."""
    return _texts(frame, ("string", "number"))


def _texts(frame: Frame, types: tuple[str, ...]) -> Iterator[str]:
    names = [f["name"] for f in frame.fields if f["type"] in types and f["name"] not in _UNSAID]
    title = column_for("title", frame.fields)
    columns = [frame.cells[name] for name in sorted(names, key=lambda name: name != title)]
    for place in range(len(frame)):
        cells = (cell if isinstance(cell := column[place], list) else [cell] for column in columns)
        values = (v for cell in cells for v in cell if v and not isinstance(v, float))
        yield ". ".join(dict.fromkeys(map(str, values)))
