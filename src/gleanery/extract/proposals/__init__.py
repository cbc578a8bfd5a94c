"""Checks the selectors and fields that a language model proposes, by running them on the page."""
