"""The library functions that need no workspace."""
