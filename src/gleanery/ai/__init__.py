"""Language and embedding models: choosing one, calling it, and what a call costs."""
