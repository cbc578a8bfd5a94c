"""The questions of `gleanery pairs ask`."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from gleanery.cli import curating, interview, screen
from gleanery.cli.curating import Json
from gleanery.core.errors import ConflictError

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

# Learning rescores every waiting pair of the type, which is too long a wait for each answer.
_ANSWERS_A_LESSON = 5


def go_through(workspace: "Workspace", find: Callable[..., list[Json]], most: int) -> Counter[str]:
    """Returns how often each reply was given. `find` takes a limit, and gives the next pairs."""
    replies: Counter[str] = Counter()
    passed: set[str] = set()
    unlearned: list[str] = []
    for number in range(1, most + 1):
        waiting = (pair for pair in find(limit=len(passed) + 1) if pair["link_id"] not in passed)
        if (pair := next(waiting, None)) is None:
            screen.say("No such pair is left.")
            break
        _show(pair)
        if (reply := interview.read_reply(number, most)) == "finish":
            break
        if reply == "skip" or not _record(workspace, pair["link_id"], same=reply == "yes"):
            passed.add(pair["link_id"])
            replies["skip"] += 1
            continue
        replies[reply] += 1
        unlearned.append(pair["entity_type"])
        if len(unlearned) == _ANSWERS_A_LESSON:
            _learn(workspace, unlearned)
    _learn(workspace, unlearned)
    return replies


def _show(pair: Json) -> None:
    a, b = pair["source_a"], pair["source_b"]
    left, right = curating.fields_of(a), curating.fields_of(b)
    fields = [(name, curating.as_text(left[name]), curating.as_text(right[name])) for name in left]
    score = pair["similarity_score"]  # a pair that a person proposed has none
    interview.show_pair(
        (a["id"], b["id"]),
        [*fields, ("page", a["page_url"], b["page_url"])],
        ([] if score is None else [f"score {score:.2f}"]) + pair["reasons"],
    )


def _record(workspace: "Workspace", link: str, *, same: bool) -> bool:
    try:
        (workspace.merge if same else workspace.dismiss)(link)
    except ConflictError as error:  # someone else decided while the question was open
        screen.warn(str(error))
        return False
    return True


def _learn(workspace: "Workspace", types: list[str]) -> None:
    if types:
        with screen.messages().status("Learning from your answers"):
            comparison = workspace.find_duplicates(sorted(set(types)))
        for warning in comparison.warnings:
            screen.warn(warning)
        types.clear()
