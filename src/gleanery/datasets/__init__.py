"""Datasets and their items: storing, reading and filtering them, and comparing two runs."""
