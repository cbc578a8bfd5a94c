"""The word lists of `words.toml`, as patterns."""

import re
import tomllib
from importlib.resources import files

_LISTS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))


def any_word(name: str) -> str:
    """A regular expression that matches any word of that list, in any language."""
    words = {word for language in _LISTS[name].values() for word in language}
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=lambda w: (-len(w), w))))})"
