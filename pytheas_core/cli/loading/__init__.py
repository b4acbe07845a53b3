"""The commands that load files, say how they stand, and take them out again."""
