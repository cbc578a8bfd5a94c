"""Gives lists that have their own columns a shared set of them, for the matcher."""
