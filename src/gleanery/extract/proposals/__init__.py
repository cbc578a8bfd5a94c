"""Judges what a language model proposes, by running it against the page."""
