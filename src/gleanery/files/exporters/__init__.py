"""Writes a table in each export format, one module to a format. `formats` registers them."""
