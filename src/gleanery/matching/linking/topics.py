"""What a header says that its column is about."""

from functools import lru_cache

from gleanery.core.text import fold_key
from gleanery.matching.columns.headers import hints

# A header with several hints is about the first of them: "company phone" is a phone.
_TOPICS = """email url phone latitude longitude postcode house city region country sex life age
upkeep given middle family suffix price amount article id code duration year address brand
model variant employer person parent venue thing label start when prose""".split()
NAME_PARTS = frozenset({"given", "middle", "family"})
NAMES = frozenset({"label", "thing", "person", "employer"})
PLACES = frozenset({"house", "postcode", "city", "region", "country"})
_RELATED = [
    *({"label", other} for other in ("thing", "person", "employer", "venue")),
    *({"when", other} for other in ("start", "year")),
    {"thing", "employer"},
    {"model", "article"},
]


@lru_cache(maxsize=4096)
def topic_of(header: str) -> str | None:
    hinted = hints(header)
    if "thing" in hinted and "prose" in hinted:
        return "prose"
    return next((topic for topic in _TOPICS if topic in hinted), None)


def header_likeness(first: str, second: str) -> float:
    """1 for the same header, less for one of the same meaning, and least for a part of it."""
    a, b = fold_key(first), fold_key(second)
    if _is_placeholder(a) or _is_placeholder(b):
        return 0
    if a == b:
        return 1
    topics = topic_of(first), topic_of(second)
    is_within = min(len(a), len(b)) >= 3 and (a in b or b in a)
    if topics[0] and topics[0] == topics[1]:
        return 0.8 if is_within else 0.7
    if set(topics) in _RELATED:
        return 0.6
    if set(topics) & {"given", "family"} and set(topics) & {"label", "person"}:
        return 0.5
    return 0.5 if is_within and not all(topics) else 0


def _is_placeholder(header: str) -> bool:
    stem = header.rstrip("0123456789")
    return stem != header and stem in ("", "c", "f", "v", "x", "col", "column", "field", "unnamed")
