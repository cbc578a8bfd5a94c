"""Language models: choosing one, calling it, and what a call costs."""
