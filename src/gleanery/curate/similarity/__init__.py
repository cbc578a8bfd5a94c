"""Finds and stores the pairs of entities that may be the same thing, for curators to decide."""
