"""The word lists of `words.toml`, as patterns."""

from gleanery.core.word_lists import load_toml, phrase_pattern, words_in


def any_word(name: str) -> str:
    return phrase_pattern(words_in(load_toml(__package__, "words.toml")[name]))
