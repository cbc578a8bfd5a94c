import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.properties import CHECKS, urls


@pytest.mark.parametrize("check", CHECKS)
@settings(max_examples=400)
@given(st.data())
def test_any_input_gives_a_sound_result_or_a_message(check, data):
    piece = st.sampled_from(CHECKS[check])
    pieces = data.draw(st.lists(st.one_of(piece, piece, piece, st.binary(max_size=2)), min_size=2))
    check(data.draw(st.binary(max_size=1)) + b"".join(pieces))


FOUND_BY_FUZZING = [
    (urls, b"https://https://??"),
    (urls, b";%@arxiv.org/pdf/2401.00001v2\x04"),
    (urls, b";sid=14d1/"),
]


@pytest.mark.parametrize(("check", "found"), FOUND_BY_FUZZING)
def test_what_fuzzing_found_gives_a_sound_result_or_a_message(check, found):
    check(found)
