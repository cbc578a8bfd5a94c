"""Reads a hub page or a feed: the links that it offers, and what kind of page it is."""
