"""Conditions on typed fields, as people write them: `price < 100 and artist contains brel`."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from gleanery.core.errors import UsageError

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
CONTAINS, IS_EMPTY, IS_FILLED = "contains", "is empty", "is not empty"
_MAX_CONDITIONS, _MAX_LENGTH = 20, 2_000

_CONDITION = re.compile(
    r"""\s*(?P<field>"[^"]+"|[^\s<>=!~"]+)
    (?:\s+is\s+(?P<negated>not\s+)?(?:empty|null)\b
    |(?:\s*(?P<sign><=|>=|!=|<>|==|=|<|>|~)\s*|\s+contains\s+)
    (?P<value>"(?:[^"]|"")*"|'[^']*'|[^\s"'<>=].*?))
    \s*(?:$|\sand\s(?=\s*\S+(?:\s*[<>=!~]|\s+(?:is|contains)\s)|\s*"))""",
    re.VERBOSE | re.IGNORECASE,
)
_SPELLINGS = {"==": "=", "<>": "!=", "~": CONTAINS, None: CONTAINS}
_SYNTAX_HELP = (
    "Write a field, one of = != < <= > >= contains, and a value, as in `price < 100`; "
    "or `price is empty`. Join conditions with `and`."
)


class Condition(NamedTuple):
    field: str
    sign: str
    value: str = ""


def parse_conditions(texts: Sequence[str]) -> list[Condition]:
    """The conditions in these filters, all of which must hold."""
    found = [condition for text in texts for condition in _parse_text(text)]
    if len(found) > _MAX_CONDITIONS:
        raise UsageError(f"A filter has at most {_MAX_CONDITIONS} conditions.")
    return found


def format_condition(condition: Condition) -> str:
    """The text that reads back as this condition."""
    field, sign, value = condition
    name = field if re.fullmatch(r"\w+", field) else f'"{field}"'
    if sign in (IS_EMPTY, IS_FILLED):
        return f"{name} {sign}"
    quoted = '"{}"'.format(value.replace('"', '""'))
    return f"{name} {sign} " + (value if re.fullmatch(r"[\w.:-]+", value) else quoted)


def _parse_text(text: str) -> Iterator[Condition]:
    if not isinstance(text, str) or len(text) > _MAX_LENGTH:
        raise UsageError(
            f"A filter is a text of at most {_MAX_LENGTH:,} characters. {_SYNTAX_HELP}"
        )
    rest = text.strip()
    while rest:
        if (found := _CONDITION.match(rest)) is None:
            raise UsageError(f"The filter {rest!r} cannot be read. {_SYNTAX_HELP}")
        field, value, rest = found["field"].strip('"'), found["value"], rest[found.end() :]
        if value is None:
            yield Condition(field, IS_FILLED if found["negated"] else IS_EMPTY)
            continue
        if value[0] in "\"'":
            value = value[1:-1].replace('""', '"')
        elif re.search(r"(?i)\sor\s+\w+\s*(?:[<>=~]|!=|contains\s)", value):
            raise UsageError(
                f"A filter has no `or`. Put a value that holds it in quotes. {_SYNTAX_HELP}"
            )
        yield Condition(field, _SPELLINGS.get(found["sign"], found["sign"]), value)
