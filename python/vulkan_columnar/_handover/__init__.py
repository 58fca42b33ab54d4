"""What the adapters for other engines share."""
