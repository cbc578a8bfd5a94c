"""Searches datasets and golden records, by keywords and by meaning."""
