"""Asking at the terminal whether two records are the same thing."""

import sys
from collections.abc import Iterable, Sequence
from typing import Literal

from rich.table import Table
from rich.text import Text

from gleanery.cli import screen
from gleanery.core.text import clean

Reply = Literal["yes", "no", "skip", "finish"]

_WORDS: tuple[Reply, ...] = ("yes", "no", "skip", "finish")
_REPLIES: dict[str, Reply] = {word[:n]: word for word in _WORDS for n in (1, None)}
_REPLIES |= {"q": "finish", "quit": "finish"}
_LONGEST_SHOWN = 300


def show_pair(
    titles: tuple[str, str], fields: Iterable[tuple[str, str, str]], reasons: Sequence[str] = ()
) -> None:
    """Print two records side by side. Each field is its name, the left value and the right."""
    shown = Table(box=None, pad_edge=False, header_style="bold")
    shown.add_column(style="dim", overflow="fold")
    for title in titles:
        shown.add_column(Text(clean(title)), overflow="fold")
    for name, left, right in fields:
        a, b = clean(left), clean(right)
        if a or b:
            cut = (t if len(t) <= _LONGEST_SHOWN else f"{t[:_LONGEST_SHOWN]}…" for t in (a, b))
            shown.add_row(Text(clean(name)), *(Text(text, "yellow" * (a != b)) for text in cut))
    screen.messages().print("", shown, sep="\n")
    if reasons:
        screen.say(clean("; ".join(reasons)), lead="Evidence: ")


def read_reply(number: int, most: int) -> Reply:
    """Ask until the reply is understood. Ctrl-C and the end of input mean finish."""
    prompt = f"Question {number} of up to {most}. The same? [y]es [n]o [s]kip [f]inish: "
    while True:
        print(prompt, end="", file=sys.stderr, flush=True)
        try:
            line = sys.stdin.readline()
        except KeyboardInterrupt:
            line = ""
        if not line or not sys.stdin.isatty():
            print(file=sys.stderr)
        if not line:
            return "finish"
        if reply := _REPLIES.get(line.strip().lower()):
            return reply
