"""What a name's own words say of it: a person, a group, or the title of something else."""

import re
import unicodedata
from functools import lru_cache

from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.entities.artists.dictionary import ordinariness
from gleanery.extract.entities.vocabulary import (
    NAME_PARTICLES,
    is_generic,
    is_genre,
    is_venue_word,
    normalize,
)
from gleanery.extract.weights import Features


def phrases(*path: str) -> frozenset[str]:
    """A list of this package's `words.toml`."""
    entry = load_toml(__package__, "words.toml")
    for step in path:
        entry = entry[step]
    return frozenset(word.replace("_", " ") for word in words_in(entry))


def _load_given_names() -> frozenset[str]:
    lists = load_toml("gleanery.core.entities", "given_names.toml")
    names = words_in({part: lists[part] for part in ("men", "women", "either", "forms")})
    return frozenset(name.strip(";") for name in names)


GROUPS, TRADES, ROLES = phrases("groups"), phrases("trades"), phrases("roles")
SIDEMEN = phrases("sidemen")
_OCCASIONS, _PLACES = phrases("occasions"), phrases("places")
_OCCASION_ENDINGS = tuple(phrases("occasion_endings"))
_FUNCTION_WORDS, STYLES = phrases("function_words"), phrases("styles")
_MUSIC_STYLES = STYLES & phrases("music")
_GROUP_ENDINGS = tuple(phrases("group_endings"))
_COMPOSERS = phrases("composers")
_GIVEN_NAMES = _load_given_names()
_NAME_WORD = re.compile(r"(?:[^\W\d_]\.-?){1,3}|[^\W\d_]+(?:[-'’][^\W\d_]+)*|[JS]r\.")
_EAST_ASIAN_NAME = re.compile(
    phrase_pattern(phrases("unspaced", "surnames")) + r" ?[\u3040-\u9fff\uac00-\ud7af]{1,3}"
)
_NOUN_ENDING = re.compile(r"\w{3}(?:ung|ungen|heit|keit|schaft|schaften|tions?|isms?|ities|ness)$")
_BACKED = re.compile(r"([^\Wa-z].*?) (?i:&|and|und|et|y) (\w+)")
_DOMAIN = re.compile(r"\w\w\.[a-z]{2,4}$")
_LONGEST_NAME_WORD = 14
_ARTICLES = frozenset(("the", "die", "los", "les", "las"))


@lru_cache(maxsize=8192)
def name_features(name: str, language: str) -> Features:
    """All callers share the result: do not change it."""
    if (backed := _BACKED.match(name)) and normalize(backed[2]) in SIDEMEN:
        return {**name_features(backed[1], language), "group_word": True}
    key = normalize(name)
    words, written = key.split() or [key], unicodedata.normalize("NFC", name).split()
    own = [word for word in written[1:] if word.lower() not in NAME_PARTICLES]
    own = [*written[:1], *own]
    has_form = 2 <= len(own) <= 4 and all(w[0].isupper() and _NAME_WORD.fullmatch(w) for w in own)
    has_form = has_form and words[0] not in _ARTICLES
    is_given = words[0] in _GIVEN_NAMES
    is_group = not GROUPS.isdisjoint(words) or key.endswith(_GROUP_ENDINGS)
    ordinary = [_ordinariness(word, language) for word in own[:4] if len(word) > 2] or [0.0]
    is_occasion = any(w in _OCCASIONS or w.endswith(_OCCASION_ENDINGS) for w in words)
    is_person = has_form and is_given and not is_occasion
    is_east_asian = bool(_EAST_ASIAN_NAME.fullmatch(name))
    return {
        "given_name": is_person,
        "unknown_words": has_form and not is_given and not is_occasion and max(ordinary) < 0.6,
        "ordinary_words": 0.0 if is_group else sum(ordinary) / len(ordinary),
        "one_word": len(written) == 1 and not is_east_asian,
        "east_asian_name": is_east_asian,
        "many_words": min(3, max(0, len(own) - 3)),
        "group_word": is_group and key not in GROUPS and key not in _GROUP_ENDINGS,
        "article": words[0] in _ARTICLES and len(words) < 5,
        "occasion_word": is_occasion,
        "genre": is_genre(name) or key in ROLES or key in TRADES or STYLES.issuperset(words),
        "style_word": not (is_person or is_group or _MUSIC_STYLES.isdisjoint(words)),
        "composer": words[-1] in _COMPOSERS,
        "label_word": not is_person and any(len(word) > 3 and is_generic(word) for word in words),
        "domain": bool(_DOMAIN.search(name)),
        "venue_word": not is_person and any(map(is_venue_word, words)),
        "place": key in _PLACES or (not is_person and not _PLACES.isdisjoint(words)),
        "function_word": not _FUNCTION_WORDS.isdisjoint(words) and not is_person,
        "number": any(word[0].isdigit() for word in words),
        "lower_case": sum(word.islower() and len(word) > 3 for word in own) / len(own),
        "punctuation": any(sign in name for sign in '?!"“”„«#@=*:€$£'),
    }


def personal(features: Features) -> float:
    """From 0 to 1, how much a name with these features looks like a person's or a group's."""
    if any(features[name] for name in ("occasion_word", "venue_word", "place", "genre")):
        return 0.0
    if features["given_name"] or features["group_word"]:
        return 1.0
    return 0.7 if features["unknown_words"] or features["east_asian_name"] else 0.0


@lru_cache(maxsize=16384)
def _ordinariness(word: str, language: str) -> float:
    key = normalize(word)
    if key in _GIVEN_NAMES:
        return 0.0
    if _NOUN_ENDING.search(key) or max(map(len, key.split()), default=0) > _LONGEST_NAME_WORD:
        return 1.0
    return ordinariness(word.lower().strip(".,!?'’\"“”"), language)
