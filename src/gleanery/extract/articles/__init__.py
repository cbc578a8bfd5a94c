"""Reads what a link leads to, as a page or a PDF: its title, authors, date, kind and summary."""
