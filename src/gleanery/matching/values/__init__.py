"""Parses cells into values that compare equal however they were written."""
