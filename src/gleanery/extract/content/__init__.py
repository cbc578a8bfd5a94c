"""Reads a page or a PDF as one text: its main content, title, authors and date.

Start at `reader`. A page is cut into `blocks`, each is described by `features` and kept or dropped
in `selection`, and `rendering` writes those that are kept as Markdown.
"""
