"""Finds the pairs of rows worth comparing, and compares them column by column."""
