"""Tells by its words what a text beside a date is. The word lists are in `words.toml`."""

import re

from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.entities.vocabulary import is_section_heading, normalize


def _any_of(name: str) -> str:
    lists = load_toml(__package__, "words.toml")[name]
    entries = sorted(words_in({key: one for key, one in lists.items() if key != "unspaced"}))
    whole = [rf"\b(?:{'|'.join(entries).replace('_', ' ')})\b"] if entries else []
    return f"(?:{'|'.join([*whole, *lists.get('unspaced', '').split()])})"


def _label(name: str) -> re.Pattern[str]:
    """One of the words at the end of a text, or no more than two words from it."""
    return re.compile(_any_of(name) + r"(?: \w+){0,2}$")


OTHER_DATE_LABEL = _label("other_dates")
OPENING_LABEL = _label("openings")
WHEN_LABEL = _label("when")
OPENING = re.compile(_any_of("openings"))
OPENING_NIGHT = re.compile(f"(?:{OPENING.pattern} ?)+")
FIELD = re.compile(_any_of("fields"))
TOUR = re.compile(_any_of("tours") + r"(?: \d+)*")
GROUP_SHOW = re.compile(_any_of("group_shows"))
PERFORMANCES = re.compile(_any_of("performances"))
HAPPENING = re.compile(_any_of("happenings"))
POST = re.compile(_any_of("posts"))
SHOP = re.compile(_any_of("shops"))
WEATHER = re.compile(r"(?<!\d)\d\d? ?°(?: ?[CF]\b| ?/|$| -?\d)|\d ?(?:mph|km/h|hPa)\b", re.M)
HOURS = re.compile(_any_of("hours"))
DEADLINE = re.compile(_any_of("deadlines"))
PROFILE = re.compile(_any_of("profiles"))
FESTIVAL = re.compile(_any_of("festivals"))
ADVERTS = re.compile(_any_of("adverts"))
RECURRING = re.compile(_any_of("recurring"))
NOTHING_ON = re.compile(
    _any_of("nothing_on") + r"(?:$| (?:for|por|pour|per|wegen|gesellschaft|found)\b)"
)
PRICE = re.compile(r"[$€£] ?\d|\d ?(?:[$€£]|eur\b|euros?\b|chf|kr\b|min\b|,-)|\b\d\d ?\+", re.I)
_ASIAN_LIST = re.compile(_any_of("list_headings"))
_LIST_WORDS = re.compile(_any_of("list_words"))


def heads_a_list(text: str) -> bool:
    """Whether it only heads a programme, as "Upcoming concerts" and "Artist line-up" do."""
    if is_section_heading(text) or _ASIAN_LIST.fullmatch(text):
        return True
    rest = _LIST_WORDS.sub("", key := normalize(text))
    # In the singular, "Summer concert" and "Group exhibition" name one event.
    return rest != key and is_section_heading(rest) and key.endswith(("s", "up", "en", "ule"))
