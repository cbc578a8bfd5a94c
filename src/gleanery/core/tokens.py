"""Estimates how many tokens a language model makes of a text, with no tokenizer."""

import math
import string
from bisect import bisect_right

_ASCII = bytes(range(128))
_IN_WORDS = (string.ascii_letters + " ").encode()
_DIGITS = string.digits.encode()

# Tokens for each byte. Small models split numbers into digits, and other scripts into bytes.
_WORD_BYTE, _DIGIT, _SIGN, _OTHER_BYTE = 0.25, 1.0, 0.75, 0.6
# What a large vocabulary makes of the same: a share of the above, and tokens for a character.
_LEAST_ASCII_SHARE, _LEAST_OTHER_CHARACTER = 0.6, 0.2


def estimate_tokens(text: str) -> int:
    """About what a model with a small vocabulary counts, so that a prompt sized by it fits."""
    plain, other = _split(text)
    return math.ceil(_ascii_tokens(plain) + _OTHER_BYTE * len(other))


def fewest_tokens(text: str) -> int:
    """On the low side: a model that counts fewer has likely not been shown all of the text."""
    plain, _ = _split(text)
    others = len(text) - len(plain)
    return int(_LEAST_ASCII_SHARE * _ascii_tokens(plain) + _LEAST_OTHER_CHARACTER * others)


def first_tokens(text: str, room: int) -> str:
    """As much of the start of the text as fits in `room` tokens."""
    most = min(len(text), int(max(room, 0) / _WORD_BYTE))
    return text[: bisect_right(range(1, most + 1), room, key=lambda n: estimate_tokens(text[:n]))]


def last_tokens(text: str, room: int) -> str:
    return first_tokens(text[::-1], room)[::-1]


def _split(text: str) -> tuple[bytes, bytes]:
    """The text's ASCII, and the UTF-8 of the rest."""
    whole = text.encode(errors="surrogatepass")
    return text.encode("ascii", "ignore"), whole.translate(None, _ASCII)


def _ascii_tokens(plain: bytes) -> float:
    between_words = plain.translate(None, _IN_WORDS)
    signs = len(between_words.translate(None, _DIGITS))
    digits = len(between_words) - signs
    return _WORD_BYTE * (len(plain) - len(between_words)) + _DIGIT * digits + _SIGN * signs
