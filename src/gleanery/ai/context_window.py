"""Fitting a question into a small model's context, and seeing that a server has cut it."""

from gleanery.ai.exchange import Question
from gleanery.core.tokens import estimate_tokens, fewest_tokens

# Of Ollama's usual window of 4,096 tokens, a quarter is left for the answer.
_SMALL_PROMPT = 3_072
_LEAST_DATA = 400
# A server cuts to its window or to half of it, give or take the few tokens that it always keeps.
_WINDOW_STEP, _BELOW_STEP, _ABOVE_STEP = 256, 1, 4


def room_in_small_window(question: Question) -> int:
    """How many more tokens of data the question has room for."""
    return max(_SMALL_PROMPT - estimate_tokens(question.text), _LEAST_DATA)


def may_be_cut(question: Question, counted: int) -> bool:
    """Whether the server's count of the prompt's tokens is too low, or is a window's size."""
    if counted < _WINDOW_STEP - _BELOW_STEP:  # no window is so small: the server does not count
        return False
    is_at_edge = (counted + _BELOW_STEP) % _WINDOW_STEP <= _BELOW_STEP + _ABOVE_STEP
    return is_at_edge or counted < fewest_tokens(question.text)
