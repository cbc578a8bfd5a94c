"""Moved."""

from gleanery.fetch.errors import ActionsRefusedError  # noqa: F401 moved
from gleanery.fetch.errors import FirecrawlAccountError as AccountError  # noqa: F401 moved
from gleanery.fetch.firecrawl.reply import Capture  # noqa: F401 moved
from gleanery.fetch.firecrawl.reply import ScriptRequest as Exchange  # noqa: F401 moved
from gleanery.fetch.firecrawl.reply import StepReport as Report  # noqa: F401 moved
# mypy: implicit-reexport
