"""Finds the entities that a page describes, with no language model. Start at `reader`.

Each method (`markup`, `events`, `venues`, `artists`, `custom_types`) reads a `TextPage` and gives
drafts in schema.org's terms, which `drafts` turns into entities of the wanted type.
"""

READER_VERSION = 5
"""Raised when a page would be read differently, so that stored pages are read again."""
