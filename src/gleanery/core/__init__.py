"""What every layer shares: errors, settings, text, URLs, typed values and entity types."""
