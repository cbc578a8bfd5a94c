from gleanery.core.text import folded


def test_folding_drops_accents_but_no_vowel():
    assert folded("Tomás Brel!") == folded("tomas brel")
    assert folded("राम") != folded("रोम")
