"""The text that a page gives under headings such as "Requirements"."""

from collections.abc import Iterator
from itertools import islice

from gleanery.extract.details.facts import Fact, cell_of, label_key, name_for
from gleanery.extract.details.pairs import Pairs, in_prose
from gleanery.html.boilerplate import Zone, Zones
from gleanery.html.headings import section_under
from gleanery.html.tree import HEADINGS, is_small

_MAX_HEADINGS = 60
_MAX_LENGTH = 10_000
_MAX_PARTS = 1000


def section_facts(zones: Zones, pairs: Pairs) -> Iterator[Fact]:
    headings = (e for e in zones.readable if e.tag in HEADINGS and e is not zones.title)
    for heading in islice(headings, _MAX_HEADINGS):
        if not is_small(heading, 50) or heading in pairs.taken or heading.text.count(" ") > 4:
            continue
        parts = [
            part for part in section_under(heading)[1:] if part.length and zones.is_readable(part)
        ]
        if not parts or parts[-1].end - parts[0].index > _MAX_PARTS:
            continue
        inner = [element for part in parts for element in zones.tree.within(part)]
        length = sum(part.length for part in parts)
        labelled = sum(e.length for e in inner if e in pairs.taken and e.parent not in pairs.taken)

        if length > _MAX_LENGTH or labelled * 3 > length or any(e is zones.title for e in inner):
            continue
        points = [e for e in inner if e.tag == "li" and zones.is_readable(e)]
        is_list = sum(point.length for point in points) == length
        texts = [zones.text_of(part) for part in (points if is_list else parts)]
        value = cell_of(texts) if is_list else " ".join(filter(None, texts))
        name = name_for(heading.text)
        if value and name and not name[0].isdigit():
            is_plain = name.count("_") < 3 and zones.of(heading) is Zone.CONTENT
            trusted = is_plain and not in_prose(heading)
            name = "description" if name.endswith("_description") else name
            yield Fact(f"heading:{label_key(heading.text)}", name, value, trusted=trusted)
