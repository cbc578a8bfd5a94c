"""What every floor shares: errors, settings, URLs, field types and protocols."""
