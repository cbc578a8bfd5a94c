"""An item's own page: its main content and its fields."""
