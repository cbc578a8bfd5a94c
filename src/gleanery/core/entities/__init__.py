"""Entity types as data: their fields, how values are cleaned, and what identifies an entity."""
