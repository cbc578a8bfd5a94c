"""A recipe as a TOML file: its form, and the way out of a workspace and back in."""
