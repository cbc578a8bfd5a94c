"""Moved."""

from gleanery.extract.links.hub import TokenStats as TokenStats
from gleanery.extract.links.hub import page_token_stats as page_token_stats
from gleanery.extract.links.hub import token_stats as token_stats
