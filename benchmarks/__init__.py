"""Measurements of Gleanery that need no network. Each runs as `python -m benchmarks.NAME`."""
