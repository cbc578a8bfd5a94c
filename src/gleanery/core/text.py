"""Cleaning and wording of short texts."""

import re

# Controls would drive a terminal; NUL and lone surrogates cannot be stored.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ud800-\udfff]")


def clean(text: str) -> str:
    """The text on one line, with single spaces and no invisible characters."""
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def storable(text: str) -> str:
    """The text with its layout kept and invisible characters removed."""
    return _INVISIBLE.sub("", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
