"""An index of the documents handed to it, by their words and by their meaning."""
