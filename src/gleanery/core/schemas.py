"""The base of the dicts that the Python API returns and the REST API sends as JSON.

Each feature describes its own in its `schemas.py`.
"""

from typing import Any

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict  # before Python 3.12, pydantic needs this one

JsonObject = dict[str, Any]
"""A dict whose keys depend on the data, such as a row."""


@with_config(ConfigDict(extra="allow"))
class Schema(TypedDict):
    """A later release may add keys."""
