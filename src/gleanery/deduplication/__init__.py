"""Finds the duplicates in tables that were read from files, as `gleanery dedupe` does."""
