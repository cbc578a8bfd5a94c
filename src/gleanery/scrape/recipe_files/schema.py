"""Moved."""

from gleanery.scrape.recipes.file_format import read_recipe as read_recipe
