"""Reads one page or file, given by its address or its path, as clean Markdown."""
