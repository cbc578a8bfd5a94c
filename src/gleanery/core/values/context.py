"""What a page tells us about how to read its values."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Literal

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_territory_currencies

from gleanery.core.urls import origin

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]

# Country domains that are sold as words, and so say nothing of a site's country.
_GENERIC_DOMAINS = {"ai", "cc", "co", "fm", "gg", "io", "ly", "me", "sh", "so", "to", "tv", "ws"}


@dataclass(frozen=True, slots=True)
class Culture:
    """A language, a country and currencies, as far as they are known."""

    language: str = "en"
    territory: str | None = None
    currencies: tuple[str, ...] = ()
    """The ISO codes that the page's markup gives its prices."""

    @classmethod
    def of_page(cls, language_tag: str, url: str, currencies: tuple[str, ...] = ()) -> "Culture":
        language, *rest = language_tag.strip().replace("_", "-").split("-")
        domain = origin(url).host.rpartition(".")[2]
        territory = next((part.upper() for part in rest if len(part) == 2), None)
        if len(domain) == 2 and domain.isalpha() and domain not in _GENERIC_DOMAINS:
            territory = "GB" if domain == "uk" else domain.upper()
        if not language and territory:
            language = get_global("likely_subtags").get(f"und_{territory}", "en").split("_")[0]
        return cls(language.lower() or "en", territory, currencies)

    @property
    def decimal_mark(self) -> DecimalMark:
        return "," if _locale(self).number_symbols["latn"]["decimal"] == "," else "."

    @property
    def local_currency(self) -> str | None:
        return _local_currency(self.territory) if self.territory else None

    @property
    def date_order(self) -> DateOrder:
        pattern = _locale(self).date_formats["short"].pattern
        return "dmy" if pattern.find("d") < pattern.find("M") else "mdy"


@dataclass(frozen=True, slots=True)
class Context:
    """Where and when a value was read, and the order of day and month if the user has set it."""

    culture: Culture
    now: datetime
    date_order: DateOrder | None = None


@lru_cache(maxsize=256)
def _local_currency(territory: str) -> str | None:
    return next(iter(get_territory_currencies(territory)), None)


@lru_cache(maxsize=64)
def _locale(culture: Culture) -> Locale:
    abroad = "en_001" if culture.territory else "en"
    language = abroad if culture.language == "en" else culture.language
    for name in (f"{culture.language}_{culture.territory or 'XX'}", language):
        try:
            return Locale.parse(name, resolve_likely_subtags=False)
        except (ValueError, UnknownLocaleError):
            continue  # pages declare languages that do not exist
    return Locale("en")
