"""From hub pages to a ranked reading list: sources, their links, and candidates."""
