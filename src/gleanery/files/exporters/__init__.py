"""Writes a table in each export format. `formats` registers them."""
