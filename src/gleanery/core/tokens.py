"""Estimates how many tokens a language model makes of a text, with no tokenizer."""

import math
import string
from bisect import bisect_right

_ASCII = bytes(range(128))
_IN_WORDS = (string.ascii_letters + " ").encode()
_DIGITS = string.digits.encode()

# Tokens for each byte. Small models split numbers into digits, and other scripts into bytes.
_WORD_BYTE, _DIGIT, _SIGN, _OTHER_BYTE = 0.25, 1.0, 0.75, 0.6
# For a large vocabulary: its share of the ASCII tokens above, and its tokens per other character.
_LEAST_ASCII_SHARE, _LEAST_OTHER_CHARACTER = 0.6, 0.2


def estimate_tokens(text: str) -> int:
    """About what a model with a small vocabulary counts, so that a prompt sized by it fits."""
    ascii_bytes, other = _split(text)
    return math.ceil(_ascii_tokens(ascii_bytes) + _OTHER_BYTE * len(other))


def fewest_tokens(text: str) -> int:
    """A low estimate. If a model reports fewer tokens, the text was probably truncated."""
    ascii_bytes, _ = _split(text)
    others = len(text) - len(ascii_bytes)
    return int(_LEAST_ASCII_SHARE * _ascii_tokens(ascii_bytes) + _LEAST_OTHER_CHARACTER * others)


def first_tokens(text: str, limit: int) -> str:
    """As much of the start of the text as fits in `limit` tokens."""
    most = min(len(text), int(max(limit, 0) / _WORD_BYTE))
    return text[: bisect_right(range(1, most + 1), limit, key=lambda n: estimate_tokens(text[:n]))]


def last_tokens(text: str, limit: int) -> str:
    return first_tokens(text[::-1], limit)[::-1]


def _split(text: str) -> tuple[bytes, bytes]:
    """The text's ASCII, and the UTF-8 of the rest."""
    whole = text.encode(errors="surrogatepass")
    return text.encode("ascii", "ignore"), whole.translate(None, _ASCII)


def _ascii_tokens(ascii_bytes: bytes) -> float:
    between_words = ascii_bytes.translate(None, _IN_WORDS)
    signs = len(between_words.translate(None, _DIGITS))
    digits = len(between_words) - signs
    return _WORD_BYTE * (len(ascii_bytes) - len(between_words)) + _DIGIT * digits + _SIGN * signs
