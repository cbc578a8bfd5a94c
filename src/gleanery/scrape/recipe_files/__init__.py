"""A recipe as a TOML file: its schema, and the way out of a workspace and back in."""
