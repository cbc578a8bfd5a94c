"""Tells by its words what a text is: a label, a genre, a venue, an address, a person's name.

The word lists are in `words.toml`.
"""

import re
from collections.abc import Collection, Iterable, Set
from functools import lru_cache

from gleanery.core.text import WORD, fold_words
from gleanery.core.word_lists import load_toml, words_in
from gleanery.html.tree import Element, split_words

ROOMS = re.compile(
    r"(?:(?:the|main|great|grand|grande|gran|small|little|large|big|upper|lower|east|west|north"
    r"|south|front|back|lecture|concert|recital|meeting|community|reading|gro(?:ss|t)e[rs]?"
    r"|kleine?[rs]?|petite?|im) )*"
    r"(?:\w*(?:saal|zaal|buhne|raum|foyer|halle|keller|garten|salen)|auditori\w+|stage|hall|house"
    r"|studio|lobby|club|bar|cafe|lounge|garden|courtyard|terrace|rooftop|basement|atrium|wiese"
    r"|galler(?:y|ies)|theat(?:er|re)|cinema|kino|screen|scene|salle|sala|upstairs|downstairs"
    r"|library|museum|haus|space|shop)(?: \w{1,2}| one| two| three| principale?| grande)?"
    r"|.*\b(?:room|floor|level|etage|stock|og|eg)\b.{0,12}|(?:sala|salle|saal|zaal|raum) .*"
)
_STREET = re.compile(
    r"\b\d{1,5}[a-z]?,? (?:[\w.'’-]+ ){1,4}(?:st|street|ave|avenue|rd|road|blvd|boulevard|lane"
    r"|drive|way|place|square|plaza|broadway)\b|\b\d{1,4},? (?:rue|avenue|boulevard|place"
    r"|quai|chemin) "
    r"|(?:stra(?:ß|ss)e|str\.|platz|weg|allee|gasse|damm|ufer|straat|gracht|laan|plein|kade|gatan"
    r"|gade|gate|katu) ?\d|\b(?:calle|carrer|via|viale|piazza|corso|rua|av\.|avenida|ul\.|plaza) "
    r"[^\d\n]{3,40}\d",
    re.I,
)
_DIGIT = re.compile(r"\d")
_NAME_WORD = re.compile(r"(?:[^\W\d_]\.){1,3}|[^\W\d_]+(?:[-'’][^\W\d_]+)*,?|Jr\.|Sr\.")
_NO_NAME = re.compile(
    r"(?:\w{3,}(?:tions?|ments?|ness|isms?|ities|ity|ures?|ings|ified|ized|ated|ungen|ung|heit|keit|scapes?)"
    r"|works?|paintings?|prints?|art|artists?|american|modern|contemporary|group|solo|studio"
    r"|city|street|york|angeles|francisco|london|paris|berlin|kong|united|summer|winter|spring)"
)


@lru_cache(maxsize=16384)
def normalize(text: str) -> str:
    """The text's words in lower case, without accents or punctuation, as the lists have them."""
    if text.isascii() or " " not in text:
        return " ".join(fold_words(text))
    # Accents are slow to fold, so only the words that have any are, and each of them once.
    parts = (part.lower() if part.isascii() else normalize(part) for part in text.split(" "))
    return " ".join(WORD.findall(" ".join(parts)))


@lru_cache(maxsize=16384)
def name_key(text: str) -> str:
    """Equal for names that differ only in case, accents, punctuation or a leading "The"."""
    return normalize(text).removeprefix("the ").replace(" ", "") or text


def word_set(name: str) -> frozenset[str]:
    return words_in(load_toml(__package__, "words.toml")["sets"][name])


def word_pattern(name: str) -> re.Pattern[str]:
    """A pattern that matches any entry of the list as whole words, in a normalized text."""
    patterns = load_toml(__package__, "words.toml")["patterns"][name].split()
    # The endings of compounds share one `\w*`, so that a word is gone through once for them all.
    endings = [pattern.removeprefix(r"\w*") for pattern in patterns if pattern.startswith(r"\w*")]
    options = [pattern for pattern in patterns if not pattern.startswith(r"\w*")]
    options += [rf"\w*(?:{'|'.join(endings)})"] if endings else []
    return re.compile(rf"\b(?=\w)(?:{'|'.join(options).replace('_', ' ')})\b")


def class_words(element: Element) -> tuple[str, ...]:
    """The words of the element's own classes and properties."""
    return _class_words(element.marks) if element.marks else ()


def has_class(elements: Iterable[Element], words: Collection[str]) -> bool:
    return any(word in words for element in elements for word in class_words(element))


@lru_cache(maxsize=4096)
def _class_words(marks: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for mark in marks[:12] for word in split_words(mark.rpartition("=")[2][:80]))


EVENTS = word_pattern("events")
NEWS = word_pattern("news")
TICKETS = word_pattern("tickets")
EXHIBITIONS = word_pattern("exhibitions")
VENUES = word_pattern("venues")
CULTURE = word_pattern("culture")
NOWHERE = word_pattern("nowhere")
_GENERIC_WORDS = word_set("generic_words")
_FILLERS = word_set("fillers")
_GENRES = word_set("genres")
NAME_PARTICLES = word_set("name_particles")
VENUE_CLASSES, VENUE_SECTIONS = word_set("venue_classes"), word_set("venue_sections")
_ARTICLES = word_set("articles")
_PLACEHOLDERS = ("organization", "person", "admin", "various artists")


@lru_cache(maxsize=16384)
def is_generic(text: str) -> bool:
    """Whether it is a label, a button or a section's heading, which any page might have."""
    return all(word in _GENERIC_WORDS or word.isdigit() for word in normalize(text).split())


def links_to_a_venue(element: Element) -> bool:
    """Whether it is in a link to a page such as /venues/weir-hall."""
    return element.link is not None and _is_venue_path(element.link.get("href")[:300])


@lru_cache(maxsize=4096)
def _is_venue_path(href: str) -> bool:
    steps = href.lower().partition("?")[0].removesuffix("index.html").rstrip("/").split("/")
    return len(steps) > 1 and (steps[-2] in VENUE_SECTIONS or steps[-2] in VENUE_CLASSES)


def is_section_heading(text: str) -> bool:
    """Whether it only heads a programme, as "Upcoming concerts" does."""
    key = normalize(text)
    return bool(EVENTS.search(key)) and all(
        word in _GENERIC_WORDS or word in _FILLERS or word.isdigit() or EVENTS.fullmatch(word)
        for word in key.split()
    )


def is_placeholder(name: str) -> bool:
    """Whether it is what a template writes where it has no name."""
    return is_generic(name) or normalize(name) in _PLACEHOLDERS


def _has_generic_word(key: str) -> bool:
    """Whether a normalized text has one. Short words do not count: Al and Di are names too."""
    generic = (word for word in key.split() if word in _GENERIC_WORDS or word in _GENRES)
    return any(len(word) > 3 or word == "the" for word in generic)


@lru_cache(maxsize=4096)
def is_address(text: str) -> bool:
    return len(text) < 200 and bool(_DIGIT.search(text) and _STREET.search(text))


def is_genre(text: str) -> bool:
    """Whether it only says what sort of event this is."""
    return all(word in _GENRES or word in _GENERIC_WORDS for word in normalize(text).split())


@lru_cache(maxsize=16384)
def is_venue_word(word: str) -> bool:
    return bool(VENUES.fullmatch(word))


def is_person_name(name: str, common: Set[str] = frozenset()) -> bool:
    """Judge by form alone. `common` are words that the page also writes in lower case."""
    parts = name.split()
    own = [part for part in parts if part.lower() not in NAME_PARTICLES or part is parts[0]]
    if not 2 <= len(own) <= 4 or not all(_NAME_WORD.fullmatch(p) and p[0].isupper() for p in own):
        return False
    key = normalize(" ".join(part for part in own if len(part.strip(".")) > 1))
    if not key or parts[0].lower() in _ARTICLES or _has_generic_word(key):
        return False
    if VENUES.search(key) or EVENTS.search(key) or any(map(_NO_NAME.fullmatch, key.split())):
        return False
    first = key.split()[0]
    return first not in common and not re.fullmatch(r"\w{4,}ing", first)
