import re

import pytest

from gleanery.core.word_lists import phrase_pattern, words_in


@pytest.mark.parametrize("entry", ["a b", ["a", "b"], {"en": "a", "de": ["b", "a"]}])
def test_a_list_is_a_string_an_array_or_a_table_by_language(entry):
    assert words_in(entry) == {"a", "b"}


def test_the_longest_phrase_matches_and_is_taken_literally():
    assert re.findall(phrase_pattern(["kr", "kr."]), "kr. krx") == ["kr.", "kr"]


def test_whole_words_are_asked_only_of_scripts_with_spaces():
    pattern = phrase_pattern(["off", "中止"], whole_words=True)
    assert re.findall(pattern, "office kickoff off 公演中止です") == ["off", "中止"]


def test_an_empty_list_matches_nothing():
    assert re.search(phrase_pattern([]), "anything") is None
