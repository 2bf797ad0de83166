"""The user's config and its points table."""
