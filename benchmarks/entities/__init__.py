"""The entity reader's benchmark. README.md, beside this file, has the method."""
