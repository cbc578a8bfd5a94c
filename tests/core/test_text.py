from gleanery.core.text import fold, fold_key, fold_words


def test_folding_drops_accents_but_no_vowel():
    assert fold_key("Tomás Brel!") == fold_key("tomas brel")
    assert fold_key("राम") != fold_key("रोम")


def test_every_form_of_folding_reads_letters_with_strokes_as_plain_ones():
    assert fold("Søren Łuk!") == "soren luk!"
    assert fold_words("Søren Łuk!") == ["soren", "luk"]
    assert fold_key("Søren Łuk!") == fold_key("Soren Luk")


def test_optional_points_neither_count_nor_split_a_word():
    assert fold_words("أَحْمَد") == ["احمد"]


def test_names_without_letters_stay_apart():
    assert fold_key("!!!") != fold_key("+/-")
