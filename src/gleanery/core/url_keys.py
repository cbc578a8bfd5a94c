"""Moved."""

from gleanery.core.urls.secrets import Redactions as Replacements  # noqa: F401 moved
from gleanery.core.urls.secrets import find_secrets as keys_in  # noqa: F401 moved
from gleanery.core.urls.secrets import redact as hide_keys  # noqa: F401 moved
