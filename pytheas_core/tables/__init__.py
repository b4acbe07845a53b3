"""A layout and its grid to a typed table."""
