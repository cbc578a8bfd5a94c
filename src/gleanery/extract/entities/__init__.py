"""Finds the entities that a page describes, with no model."""
