"""The commands that serve the review app, and decide on held tables without it."""
