"""Reads the entities of a crawl's stored pages, with or without a language model."""
