"""Searches datasets, golden records and crawled pages, by keywords and by meaning."""
