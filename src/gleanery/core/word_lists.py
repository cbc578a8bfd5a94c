"""Loads the data files that ship with Gleanery, and turns their word lists into patterns."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

# Thai, Lao, Japanese and Chinese put no spaces between words, nor Korean before its particles.
UNSPACED_LETTER = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")


def read_text(package: str | None, name: str) -> str:
    """The text of a file in a package. Pass `__package__` for a file beside the calling module."""
    from importlib.resources import files  # slow to import, and every command loads this module

    assert package, "a data file belongs to a package"
    return files(package).joinpath(name).read_text("utf-8")


@cache
def load_toml(package: str | None, name: str) -> dict[str, Any]:
    """The contents of a TOML file in a package. All callers share the result: do not change it."""
    return tomllib.loads(read_text(package, name))


def words_in(entry: str | Iterable[str] | Mapping[str, Any]) -> frozenset[str]:
    """The words of a list, written as a spaced string, an array, or a table of them by language."""
    if isinstance(entry, Mapping):
        return frozenset().union(*map(words_in, entry.values()))
    return frozenset(entry.split() if isinstance(entry, str) else entry)


def phrase_pattern(
    phrases: Iterable[str],
    *,
    whole_words: bool = False,
    unspaced: re.Pattern[str] = UNSPACED_LETTER,
) -> str:
    """A regular expression that matches the longest of the phrases, each taken literally.

    With `whole_words` no match starts or ends inside a word, except in the `unspaced` scripts.
    """
    spaced, anywhere = [], []
    for phrase in sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase)):
        if whole_words and not unspaced.match(phrase):
            spaced.append(re.escape(phrase) + (r"(?!\w)" if phrase[-1].isalnum() else ""))
        else:
            anywhere.append(re.escape(phrase))
    options = [rf"(?<!\w)(?:{'|'.join(spaced)})", *anywhere] if spaced else anywhere
    return f"(?:{'|'.join(options)})" if options else "(?!)"
