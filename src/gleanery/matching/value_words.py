"""The lists of value_words.toml, with their languages put together."""

from gleanery.matching.words import word_lists, words_in

VALUE_WORDS = {name: words_in(lists) for name, lists in word_lists("value_words.toml").items()}
