"""The commands that look at files. They need no catalog, and load nothing."""
